"""Whether Cycles would be faster. Only ratios matter: these are seconds on two cores with software OpenGL."""

from collections.abc import Sequence

from ....core.camera.view import View
from ...gpu import context
from .renderer import RasterRenderer

_SCANLINE_TRIANGLE, _PIPELINE_TRIANGLE, _RASTER_SAMPLE = 36e-9, 250e-9, 7e-9
_CYCLES_VIEW, _CYCLES_RAY, _CYCLES_ALPHA_TEST = 0.012, 150e-9, 60e-9
# A cautious guess. It only decides for hundreds of millions of instanced triangles.
_GPU_SPEED_UP = 100


def cycles_is_faster(raster: RasterRenderer, samples: int, views: Sequence[View]) -> bool:
    work = raster.tables.workload()
    rays = samples * sum(view.rect.width * view.rect.height for view in views) / len(views)
    cycles = _CYCLES_VIEW + _CYCLES_RAY * rays + _CYCLES_ALPHA_TEST * work.alpha_tested_samples
    ours = (
        (_SCANLINE_TRIANGLE if raster.uses_scanlines else _PIPELINE_TRIANGLE) * work.small_triangles
        + _PIPELINE_TRIANGLE * work.large_triangles
        + _RASTER_SAMPLE * work.samples
    )
    return cycles * (1 if context.is_software() else _GPU_SPEED_UP) < ours
