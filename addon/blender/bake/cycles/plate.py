"""Have Cycles work out a material's values, with a pixel for each: it renders a flat plate from above."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Material, Scene

from ....errors import OctaviewError
from ....steps import Progress, Steps
from ...arrays import write_attribute
from ...materials.rig import aov_name
from ...renders import Renders
from ...scratch import Scratch
from ...typed import present, untyped
from ..subject import Subject

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_PIXELS_AT_ONCE = 1 << 19


def require_cycles(subject: Subject) -> None:
    if not hasattr(subject.reader.scene, "cycles"):
        raise OctaviewError(
            "Its materials need Cycles to become textures: enable that under Preferences > Add-ons."
        )


class Plate:
    """It faces up, and has its first texel at `corner`."""

    def __init__(
        self,
        scratch: Scratch,
        scene: Scene,
        material: Material,
        maps: Mapping[str, np.ndarray],
        size: tuple[int, int],
        texel: float,
        corner: np.ndarray,
    ) -> None:
        self._scene, self._size, self._texel, self._corner = scene, size, texel, corner
        mesh = scratch.own(bpy.data.meshes.new(".Octaview"))
        mesh.from_pydata(
            (np.pad(SQUARE * size * texel, ((0, 0), (0, 1))) + corner).tolist(), [], [(0, 1, 2, 3)]
        )
        for name, uvs in maps.items():
            write_attribute(
                mesh.attributes[present(mesh.uv_layers.new(name=name)).name], uvs.astype(np.float32)
            )
        mesh.materials.append(material)
        obj = scratch.own(bpy.data.objects.new(".Octaview", mesh))
        obj.visible_shadow = False
        scene.collection.objects.link(obj)

    def pictures(self, stage: str, renders: Renders, count: int) -> Steps[list[np.ndarray]]:
        """The first `count` values of `rigged_for_values`, as (height, width, 3), bottom row first."""
        scene, (width, height) = self._scene, self._size
        bands = -(-width * height // _PIXELS_AT_ONCE)
        rows = max(-(-height // bands), 4)
        self._set_up(rows, count)
        pictures = [np.empty((bands * rows, width, 3), np.float16) for _ in range(count)]
        for band in range(bands):
            yield Progress(stage, band, bands)
            middle = np.array([width / 2, (band + 0.5) * rows, width]) * self._texel
            present(scene.camera).location = (self._corner + middle).tolist()
            channels = renders.passes(scene)
            for number, picture in enumerate(pictures):
                for index, axis in enumerate("RGB"):
                    values = channels[f"{aov_name(str(number))}.{axis}"][::-1]
                    picture[band * rows : (band + 1) * rows, :, index] = values.clip(-6e4, 6e4)
        return [picture[:height] for picture in pictures]

    def _set_up(self, rows: int, count: int) -> None:
        scene, width = self._scene, self._size[0]
        scene.render.resolution_x, scene.render.resolution_y = width, rows
        camera, cycles = untyped(present(scene.camera).data), untyped(scene).cycles
        camera.type, camera.sensor_fit, camera.ortho_scale = "ORTHO", "HORIZONTAL", width * self._texel
        camera.clip_start, camera.clip_end = camera.ortho_scale / 2, camera.ortho_scale * 1e6
        # One sample, at the pixel's centre.
        cycles.samples, cycles.pixel_filter_type, cycles.filter_width = 1, "GAUSSIAN", 0.01
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.max_bounces = 0
        for number in range(count):
            scene.view_layers[0].aovs.add().name = aov_name(str(number))
