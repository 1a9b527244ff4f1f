"""Depth pictures of a frame that two renderers share: Cycles has the hair, and the rasteriser the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....core.camera.viewports import Rect
from ....core.geometry import Indices
from .cycles import CyclesDepths
from .raster import RasterDepths


@dataclass(frozen=True)
class MixedDepths:
    raster: RasterDepths
    cycles: CyclesDepths

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        drawn = self.raster.depths(group, area)
        traced = None if group is None else np.intersect1d(group, self.cycles.silhouettes)
        return np.minimum(drawn, self.cycles.depths(traced, area)) if traced is None or len(traced) else drawn

    def others(self) -> np.ndarray:
        return np.minimum(self.raster.others(), self.cycles.others())

    def each_alone(
        self, windows: Indices, silhouettes: Indices, *, hiding: bool = False
    ) -> Iterator[list[tuple[int, np.ndarray]]]:
        shared = np.intersect1d(silhouettes, self.cycles.silhouettes)
        traced: dict[int, np.ndarray] = {}
        for page in self.cycles.each_alone(windows, shared, hiding=hiding):
            traced.update({number: depths.copy() for number, depths in page})  # and let the picture go
            yield []
        for page in self.raster.each_alone(windows, silhouettes, hiding=hiding):
            yield [(n, np.minimum(drawn, traced.pop(n)) if n in traced else drawn) for n, drawn in page]
