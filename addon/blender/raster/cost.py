from collections.abc import Sequence
from ...core import View
from .renderer import RasterRenderer
def cycles_is_faster(raster: RasterRenderer, samples: int, views: Sequence[View]) -> bool:
    return False
