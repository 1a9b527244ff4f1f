"""What the shader shows of a packed atlas in an orthographic view, and how that depends on each texel.

It follows impostor.glsl at mip level 0, and a test holds it to that.
"""

import math
from typing import NamedTuple

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.packed import PackedLayout
from ....atlas.quality import QualityLevel
from ...octahedral import frame_basis, grid_position
from ..cropping import extents
from ..directions import cell_directions
from .taps import Taps

_LEAST_SHARE = np.float32(1e-4)
_LEAST_FACING = 0.25
_DISAGREEMENT = 3.0
# Added to a pixel's coverage where that divides a slope, which would otherwise be huge at the outline.
_SOFTENING = np.float32(0.2)


class Cells(NamedTuple):
    """Those that one view reads."""

    numbers: np.ndarray
    weights: np.ndarray  # (cells, 1)
    # (3, cells, 3). From a point (right, down, 1) to across and down the slot, from -1 to 1, and the depth
    # at which the ray meets a height of 0.
    to_slot: np.ndarray
    slopes: np.ndarray  # (3, cells, 1): across and down for each unit of depth, and depth for each of height


class CellFinder:
    def __init__(self, layout: AtlasLayout, packed: PackedLayout, level: QualityLevel) -> None:
        self._layout, self._level = layout, level
        self._directions = cell_directions(layout)
        middle, half = extents(packed.crop, self._directions)
        right, up = frame_basis(self._directions)
        self._axes = np.stack([right / half[:, :1], -up / half[:, 1:], self._directions])
        self._starts = np.vstack([-(middle / half).T, np.ones(len(half))])

    def around(self, view_axes: np.ndarray, stagger: np.ndarray | float = 0.0) -> Cells:
        """For a view's right, down and direction. `stagger` moves the choice of a single cell, in cells."""
        right, down, direction = view_axes
        numbers, weights = self._weighted(direction, stagger)
        axes = self._axes[:, numbers]
        to_slot = np.dstack([axes @ right, axes @ down, self._starts[:, numbers]])
        slopes = axes @ direction
        facing = np.maximum(slopes[2], _LEAST_FACING)
        to_slot[2] /= -facing[:, None]
        slopes[2] = 2 / facing
        return Cells(
            numbers, *(each.astype(np.float32) for each in (weights[:, None], to_slot, slopes[..., None]))
        )

    def _weighted(self, direction: np.ndarray, stagger: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        layout, count = self._layout, self._level.cells
        if layout.is_octahedral:
            place = grid_position(direction, layout.name, layout.grid)
        else:
            place = np.array([math.atan2(direction[0], -direction[1]) / math.tau * layout.views, 0])
        corner = np.floor(place + 0.5 + stagger if count == 1 else place)
        f, g = place - corner
        weights = {
            1: [1, 0, 0, 0],
            3: [1 - max(f, g), max(f - g, 0), max(g - f, 0), min(f, g)],
            4: [(1 - f) * (1 - g), f * (1 - g), (1 - f) * g, f * g],
        }[count]
        used = np.flatnonzero(weights)
        places = corner.astype(int) + np.array([(0, 0), (1, 0), (0, 1), (1, 1)])[used]
        if layout.is_octahedral:
            numbers = np.clip(places, 0, layout.grid - 1) @ (1, layout.grid)
        else:
            numbers = places[:, 0] % layout.views
        return numbers, np.array(weights, float)[used]


class Sampling:
    """The shader at `points` (3, n) of a view. Maps are (4, cells, height, width), with linear colours.

    Colours and normals are worked out for the first `coloured` points only.
    """

    def __init__(
        self,
        cells: Cells,
        level: QualityLevel,
        albedo: np.ndarray,
        normal: np.ndarray,
        points: np.ndarray,
        coloured: int,
    ) -> None:
        self._cells, self._normal, self._albedo_shape = cells, normal, albedo.shape
        to_slot, gain = cells.to_slot, cells.slopes[2]
        self._across, self._down, base = (
            to_slot[..., :1] * points[0] + to_slot[..., 1:2] * points[1]
        ) + to_slot[..., 2:]

        def depth_from(taps: Taps) -> np.ndarray:
            return base + gain * taps.read(normal[3])

        depth = base + gain / 2
        for _ in range(level.probes):
            depth = (cells.weights * depth_from(self._taps(depth, normal))).sum(0)
        self._height_taps = self._normal_taps = self._taps(depth, normal)
        depth = depth_from(self._height_taps)

        height, width = albedo.shape[2:]
        track = (
            cells.slopes[0] * (width / 2),
            cells.slopes[1] * (height / 2),
        )  # in texels for each unit of depth
        weights = cells.weights * (2 - cells.weights)
        if level.rereads_height:
            self._normal_taps = self._taps(depth, normal)
            miss = depth_from(self._normal_taps) - depth
            weights = weights / (1 + _DISAGREEMENT * (track[0] ** 2 + track[1] ** 2) * miss * miss)
        self._weights = weights / weights.sum(0)

        across, down = self._place(depth)
        self._inside = np.maximum(np.abs(across), np.abs(down)) <= 1
        self._coverage_taps = self._taps_at(across, down, albedo)
        coverages, self._coverage_slopes = self._coverage_taps.read_with_slope(albedo[3], *track)
        coverages *= self._inside
        self.coverage: np.ndarray = (self._weights * coverages).sum(0)  # not clamped

        self._colour_taps, self._normal_taps = (
            self._coverage_taps.first(coloured),
            self._normal_taps.first(coloured),
        )
        self._colours = [self._colour_taps.read_with_slope(channel, *track) for channel in albedo[:3]]
        self._counts = coverages[:, :coloured] > _LEAST_SHARE
        shares = self._weights[:, :coloured] * np.maximum(coverages[:, :coloured], _LEAST_SHARE)
        self._total = shares.sum(0)
        self._shares = shares / self._total
        self.depths = depth[:, :coloured]  # at which each cell is read
        self.colour = np.array([(self._shares * colours).sum(0) for colours, _ in self._colours])

    def normals(self) -> np.ndarray:
        """(3, coloured), of any length."""
        return np.array([(self._shares * self._normal_taps.read(axis)).sum(0) for axis in self._normal[:3]])

    def albedo_and_height_slopes(
        self, by_colour: np.ndarray, by_coverage: np.ndarray, by_depths: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """From a loss's slopes by each pixel's result, to those by each texel. The votes count as fixed."""
        albedo, heights = np.empty(self._albedo_shape, np.float32), np.empty_like(self._normal[3])
        by_coloured_depth, by_share = self._shares * by_depths, np.zeros_like(self._shares)
        for channel, (colours, slopes) in enumerate(self._colours):
            amounts = self._shares * by_colour[channel]
            self._colour_taps.spread(amounts, albedo[channel])
            by_coloured_depth += amounts * slopes
            by_share += (colours - self.colour[channel]) * by_colour[channel]
        coloured = len(self._total)
        amounts = np.tile(by_coverage, (len(by_share), 1))
        amounts[:, :coloured] += by_share * self._counts / (self._total + _SOFTENING)
        amounts *= self._weights * self._inside
        self._coverage_taps.spread(amounts, albedo[3])
        by_depth = amounts * self._coverage_slopes
        by_depth[:, :coloured] += by_coloured_depth
        self._height_taps.spread(by_depth * self._cells.slopes[2], heights)
        return albedo, heights

    def normal_slopes(self, by_normal: np.ndarray) -> np.ndarray:
        slopes = np.empty_like(self._normal[:3])
        for amounts, out in zip(by_normal, slopes, strict=True):
            self._normal_taps.spread(self._shares * amounts, out)
        return slopes

    def _place(self, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._across + self._cells.slopes[0] * depth, self._down + self._cells.slopes[1] * depth

    def _taps(self, depth: np.ndarray, texels: np.ndarray) -> Taps:
        return self._taps_at(*self._place(depth), texels)

    def _taps_at(self, across: np.ndarray, down: np.ndarray, texels: np.ndarray) -> Taps:
        height, width = texels.shape[2:]
        # The shader keeps one of the albedo's texels away from a slot's edge.
        rim = height / self._albedo_shape[2] - 0.5, width / self._albedo_shape[3] - 0.5
        columns, rows = across * (width / 2) + (width - 1) / 2, down * (height / 2) + (height - 1) / 2
        return Taps(columns, rows, texels.shape[1:], rim)
