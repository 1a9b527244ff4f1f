"""Whether Cycles would be faster. Only ratios matter: these are seconds on two cores with software OpenGL."""

from collections.abc import Sequence

from ....core.camera.view import View
from ...gpu import context
from ...gpu.errors import Unsupported
from .renderer import RasterRenderer
from .swatches.tracing import SPOTS_AT_ONCE

_SCANLINE_TRIANGLE, _PIPELINE_TRIANGLE, _RASTER_SAMPLE = 36e-9, 250e-9, 7e-9
_CYCLES_VIEW, _CYCLES_RAY, _CYCLES_ALPHA_TEST = 0.012, 150e-9, 60e-9
_CYCLES_INSTANCE = 10e-6  # to set up a scene
_SPOT, _PROCEDURAL_RAY = 1200e-9, 150e-9
# A cautious guess. It only decides for hundreds of millions of instanced triangles.
_GPU_SPEED_UP = 100


def require_faster(raster: RasterRenderer, samples: int, views: Sequence[View]) -> None:
    work = raster.tables.workload()
    rays = samples * sum(view.rect.width * view.rect.height for view in views)
    set_up = _CYCLES_INSTANCE * sum(len(mesh.matrices) for mesh in raster.tables.meshes)
    cycles = (
        set_up
        + _CYCLES_RAY * rays
        + len(views) * (_CYCLES_VIEW + _CYCLES_ALPHA_TEST * work.alpha_tested_samples)
    )
    drawing = (
        len(views)
        * (
            (_SCANLINE_TRIANGLE if raster.uses_scanlines else _PIPELINE_TRIANGLE) * work.small_triangles
            + _PIPELINE_TRIANGLE * work.large_triangles
            + _RASTER_SAMPLE * work.samples
        )
        / (1 if context.is_software() else _GPU_SPEED_UP)
    )
    if cycles < drawing:
        raise Unsupported("so many triangles are quicker to trace than to draw")
    if raster.swatches:
        spots = raster.swatches.spot_count
        if cycles + _PROCEDURAL_RAY * rays < drawing + _SPOT * spots + set_up * (1 + spots // SPOTS_AT_ONCE):
            raise Unsupported("its procedural textures are quicker to trace in so few views")
