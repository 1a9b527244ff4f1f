"""The picture under an annotation: a fresh render or an image file, as display-ready RGBA."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.camera.panorama import Panorama
from ...core.screen.painting import Coverage
from ...core.screen.positions import Shot
from ...errors import OctaviewError
from .. import compat
from ..arrays import read_pixels
from ..gpu.context import require_context
from ..gpu.errors import Unsupported
from ..handlers import has_frame_handlers
from ..materials.rig import rigged_for_light
from ..properties import copy_settings
from ..scene.elsewhere.worker_renders import has_built_in_engine
from ..scene.instances import read_instances
from ..scene.materials import FrameMaterials
from ..scene.members import rendered_layers
from ..scene.opening import require_file
from ..scene.reader import EvaluatedFrame, SceneReader
from ..scratch import Scratch
from ..silence import quiet
from ..typed import original, present, untyped
from .shot_scene import ShotScene

_PREVIEW_SAMPLES = 8
MOST_PIXELS = 8192 * 8192
# The compositor's output nodes would write files, and the rest would make more than one picture or keep data.
_NOT_COPIED = (
    *("use_compositing", "use_sequencer", "use_multiview", "use_single_layer", "use_persistent_data"),
    *(
        "engine",
        "filepath",
        "use_overwrite",
        "use_placeholder",
        "use_file_extension",
        "use_render_cache",
        "use_lock_interface",
    ),
)


def require_drawable(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise OctaviewError(
            f"{width} x {height} pixels is more than the {MOST_PIXELS:,} that Octaview draws. "
            "Lower the resolution percentage."
        )


class Pictures:
    def __init__(self, scratch: Scratch, reader: SceneReader, *, final: bool) -> None:
        self._reader, self._final = reader, final
        self._frame_data = scratch.enter_context(Scratch())
        self._shots = ShotScene(scratch, reader)
        self._copy = copy = self._shots.replica.scene
        with quiet():  # Blender warns of choices that this build has not got
            _copy_look(scratch, reader, copy)
        compat.set_file_format(copy.render.image_settings, "PNG")
        png = copy.render.image_settings
        png.color_mode, png.color_depth, png.compression = "RGBA", "8", 0
        if not final and hasattr(copy, "cycles"):
            copy.cycles.samples = min(copy.cycles.samples, _PREVIEW_SAMPLES)
            copy.cycles.use_denoising = False
            copy.cycles.max_bounces = min(copy.cycles.max_bounces, 3)
        if not final:
            eevee = present(copy.eevee)
            eevee.taa_render_samples = min(eevee.taa_render_samples, _PREVIEW_SAMPLES)

    def match_labels(self, *, depth_of_field: bool) -> None:
        """Leave out the `unmatched_effects`, give hair its true width, and keep cut-outs clear."""
        render = self._copy.render
        render.use_motion_blur = render.use_stamp = render.use_freestyle = False
        render.hair_type, self._copy.view_layers[0].material_override = "STRIP", None
        self._shots.sharp = not depth_of_field
        if hasattr(self._copy, "cycles"):  # or the gaps between many cut-out leaves come out black
            self._copy.cycles.transparent_max_bounces = 1024

    def render(self, frame: int, shot: Shot) -> Coverage:
        self.rehearse(frame)
        self._reader.at(frame, lambda evaluated: self.load(evaluated, shot))
        picture = self.develop()
        if not shot.in_unreal:
            return picture
        window = np.zeros((shot.size[1], shot.size[0], 4), np.float32)
        window[..., 3] = 1
        left, top, right, bottom = map(int, shot.view.rect.corners)
        window[top:bottom, left:right] = picture
        return window

    def rehearse(self, frame: int) -> None:
        """The first step of a `render`. Then `load` while the reader is at that frame, then `develop`."""
        self._frame_data.clear()
        owners = [obj for obj, role in self._reader.roles.items() if role != "indirect"]
        self._shots.replica.rehearse(frame, owners)

    def load(self, evaluated: EvaluatedFrame, shot: Shot) -> None:
        require_drawable(*shot.size)
        reader, materials = self._reader, FrameMaterials(self._frame_data, self._reader.engine)
        # Only Cycles renders panoramas, and without a window the others need minutes of software GL.
        needs_cycles = isinstance(shot.view, Panorama) or (bpy.app.background and not self._final)
        self._engine = "CYCLES" if needs_cycles and hasattr(self._copy, "cycles") else reader.engine
        self._shots.aim(evaluated, shot)
        view = present(present(evaluated.depsgraph.scene_eval).view_settings)
        own_view = present(self._copy.view_settings)
        own_view.exposure, own_view.gamma = view.exposure, view.gamma
        instances = read_instances(evaluated.depsgraph, reader.roles, with_looks=True)
        drawn = {drawable.owner for drawable in instances.rows}
        # Lamps and what only casts shadows. The reader knows what is hidden at this frame.
        rendered = (original(obj) for obj in evaluated.depsgraph.objects)
        others = [obj for obj in rendered if obj in reader.roles and obj not in drawn]
        worn = {m for d in instances.rows for m in d.materials if m and not m.is_grease_pencil}
        self._objects = [*self._shots.replica.adopt(instances), *others]
        self._foreign = [materials.read(m) for m in worn if self._engine == "CYCLES" != reader.engine]

    def develop(self) -> Coverage:
        replica = self._shots.replica
        untyped(self._copy.render).engine = self._engine
        if self._engine.startswith("BLENDER_"):
            _require_graphics()
        replica.show(self._objects, self._reader.roles)
        # Cycles knows no culling, and draws some of EEVEE's shaders black.
        unlike = [each for m in self._foreign if m.culls or m.shader is None for each in replica.as_worn(m)]
        with (
            Scratch() as scratch,
            _temporary_png() as path,
            rigged_for_light(unlike, {m.source for m in unlike if m.culls}, scratch),
        ):
            self._copy.render.filepath = str(path)
            replica.renders.render(self._copy)
            if has_frame_handlers() and not has_built_in_engine(self._copy):
                # They undo what this frame had them do.
                self._reader.at(self._reader.own_frame, lambda _: None)
            return read_picture(path, self._copy)

    def read_for(self, path: Path, shot: Shot) -> Coverage:
        """An image of the shot, at any resolution."""
        picture = read_picture(path, self._copy)
        (height, width), (across, down) = picture.shape[:2], shot.size
        if abs(width * down - height * across) > max(width, height) + max(across, down):
            raise OctaviewError(
                f"'{path}' is {width} x {height}, which is not the shape of the camera's {across} x {down}. "
                "Use a matching image, or set the scene's resolution."
            )
        return picture


def read_picture(path: Path, scene: Scene) -> Coverage:
    """(height, width, 4), top row first. Linear files go through the scene's view transform."""
    require_file(path)
    image = bpy.data.images.load(str(path.resolve()))
    try:
        width, height = untyped(image).size
        if not width:
            raise OctaviewError(f"Blender cannot read '{path}' as an image. Use PNG, JPEG, TIFF or EXR.")
        require_drawable(width, height)
        if image.file_format in ("OPEN_EXR", "HDR"):
            with _temporary_png() as shown, quiet():
                image.save_render(str(shown), scene=scene)
                return read_picture(shown, scene)
        if image.is_float:  # 16 bits: keep Blender from making it linear
            present(image.colorspace_settings).is_data = True
            image.alpha_mode = "CHANNEL_PACKED"
        return read_pixels(image)[::-1]
    finally:
        bpy.data.images.remove(image)


def unmatched_effects(scene: Scene, layer: ViewLayer) -> list[str]:
    """Those of the scene that would move or cover pixels, and that images for labels are without."""
    render = scene.render
    effects = {
        "motion blur": render.use_motion_blur,
        "the compositor": render.use_compositing and compat.has_compositor(scene),
        "Freestyle": render.use_freestyle,
        "the material override": rendered_layers(scene, layer)[0].material_override,
        "burnt-in metadata": render.use_stamp,
    }
    return [name for name, is_used in effects.items() if is_used]


def _copy_look(scratch: Scratch, reader: SceneReader, copy: Scene) -> None:
    scene = reader.scene
    layer, own_layer = rendered_layers(scene, reader.view_layer)[0], copy.view_layers[0]
    copy.world, own_layer.material_override = scene.world, layer.material_override
    own_layer.world_override = layer.world_override
    copy_settings(scene.render, copy.render, *_NOT_COPIED)
    copy_settings(layer, own_layer, "use")
    paths = (
        "display_settings",
        "view_settings",
        "eevee",
        "eevee.ray_tracing_options",
        "display",
        "display.shading",
    )
    cycles_paths = ("cycles", "cycles_curves") if hasattr(scene, "cycles") else ()
    for path in (*paths, *cycles_paths):
        copy_settings(attrgetter(path)(scene), attrgetter(path)(copy))
    for lines in layer.freestyle_settings.linesets if scene.render.use_freestyle else ():
        own = own_layer.freestyle_settings.linesets.new(lines.name)
        scratch.own(own.linestyle)
        own.linestyle, own.collection = lines.linestyle, lines.collection
        copy_settings(lines, own)


def _require_graphics() -> None:
    """Without any, EEVEE and Workbench take Blender down."""
    try:
        require_context()
    except Unsupported as error:
        raise OctaviewError(f"The scene's engine cannot render: {error}. Use a preview render.") from error


@contextmanager
def _temporary_png() -> Iterator[Path]:
    with TemporaryDirectory(prefix="octaview-") as folder:
        yield Path(folder) / "picture.png"
