"""The picture under an annotation: a fresh render or an image file, as display-ready RGBA."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ..core.painting import Coverage
from ..core.panorama import Panorama
from ..core.positions import Shot
from ..errors import OctaviewError
from . import compat
from .arrays import read_pixels
from .camera import set_camera
from .evaluation import Scratch, quiet
from .files import require_file
from .raster import Unsupported
from .raster.context import require_context
from .stage import copy_scene, go_to

_PREVIEW_SAMPLES = 8
MOST_PIXELS = 8192 * 8192


class ShotScene:
    """A copy of a scene that renders shots. An Unreal viewport is rendered without its bars.

    With `sharp`, there is no depth of field.
    """

    def __init__(self, scratch: Scratch, scene: Any, view_layer: Any, *, sharp: bool = False) -> None:
        self.copy = copy_scene(scratch, scene, view_layer)
        self._scratch, self._sharp = scratch, sharp
        self._stand_ins: dict[Any, Any] = {}

    def aim(self, frame: int, camera: Any, shot: Shot) -> None:
        if shot.in_unreal and not isinstance(shot.view, Panorama):
            camera = self._stand_in(None)
            set_camera(camera, self.copy, shot.view)
        elif self._sharp:
            camera = self._stand_in(camera)
        go_to(self.copy, frame, camera)

    def _stand_in(self, original: Any) -> Any:
        """A camera of our own, which follows the original if there is one."""
        if original not in self._stand_ins:
            data = self._scratch.own(original.data.copy() if original else bpy.data.cameras.new(".Octaview"))
            data.dof.use_dof = False
            camera = self._stand_ins[original] = self._scratch.own(bpy.data.objects.new(".Octaview", data))
            camera.parent = original
            self.copy.collection.objects.link(camera)
        return self._stand_ins[original]


def require_drawable(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise OctaviewError(
            f"{width} x {height} pixels is more than the {MOST_PIXELS:,} that Octaview draws. "
            "Lower the resolution percentage."
        )


class Pictures:
    def __init__(self, scratch: Scratch, scene: Any, view_layer: Any, *, final: bool) -> None:
        self._scratch, self._final, self._engine = scratch, final, scene.render.engine
        self._scene = ShotScene(scratch, scene, view_layer)
        self._copy = copy = self._scene.copy
        compat.set_file_format(copy.render.image_settings, "PNG")
        png = copy.render.image_settings
        png.color_mode, png.color_depth, png.compression = "RGBA", "8", 0
        copy.render.use_overwrite = True
        if not final and hasattr(copy, "cycles"):
            copy.cycles.samples = min(copy.cycles.samples, _PREVIEW_SAMPLES)
            copy.cycles.use_denoising = False
            copy.cycles.max_bounces = min(copy.cycles.max_bounces, 3)
        if not final:
            copy.eevee.taa_render_samples = min(copy.eevee.taa_render_samples, _PREVIEW_SAMPLES)

    def render(self, frame: int, camera: Any, shot: Shot) -> Coverage:
        require_drawable(*shot.size)
        # Only Cycles renders panoramas, and without a window the others need minutes of software GL.
        needs_cycles = isinstance(shot.view, Panorama) or (bpy.app.background and not self._final)
        use_cycles = needs_cycles and hasattr(self._copy, "cycles")
        self._copy.render.engine = "CYCLES" if use_cycles else self._engine
        if self._copy.render.engine.startswith("BLENDER_"):
            _require_graphics()
        self._scene.aim(frame, camera, shot)
        with _temporary_png() as path:
            self._copy.render.filepath = str(path)
            self._scratch.render(self._copy, write=True)
            picture = self.read(path)
        if not shot.in_unreal:
            return picture
        window = np.zeros((shot.size[1], shot.size[0], 4), np.float32)
        window[..., 3] = 1
        left, top, right, bottom = map(int, shot.view.rect.corners)
        window[top:bottom, left:right] = picture
        return window

    def read_for(self, path: Path, shot: Shot) -> Coverage:
        """An image of the shot, at any resolution."""
        picture = self.read(path)
        (height, width), (across, down) = picture.shape[:2], shot.size
        if abs(width * down - height * across) > max(width, height) + max(across, down):
            raise OctaviewError(
                f"'{path}' is {width} x {height}, which is not the shape of the camera's {across} x {down}. "
                "Use a matching image, or set the scene's resolution."
            )
        return picture

    def read(self, path: Path) -> Coverage:
        """(height, width, 4), top row first. Linear files go through the scene's view transform."""
        require_file(path)
        image: Any = bpy.data.images.load(str(path.resolve()))
        try:
            width, height = image.size
            if not width:
                raise OctaviewError(f"Blender cannot read '{path}' as an image. Use PNG, JPEG, TIFF or EXR.")
            require_drawable(width, height)
            if image.file_format in ("OPEN_EXR", "HDR"):
                with _temporary_png() as shown, quiet():
                    image.save_render(str(shown), scene=self._copy)
                    return self.read(shown)
            if image.is_float:  # 16 bits: keep Blender from making it linear
                image.colorspace_settings.is_data = True
                image.alpha_mode = "CHANNEL_PACKED"
            return read_pixels(image)[::-1]
        finally:
            bpy.data.images.remove(image)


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
