"""Gradient descent on the slots, one example at a time."""

from collections.abc import Sequence

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.maps import ALBEDO, NORMAL
from ....atlas.quality import QualityLevel
from ..scores import Picture
from .examples import Example, row_picture
from .sampling import CellFinder, Cells, Sampling
from .slots import LIMITS, Slots, from_root

# The first step of each kind of value. A height's is in diameters.
_COLOUR_STEP, _COVERAGE_STEP, _NORMAL_STEP, _HEIGHT_STEP = 0.04, 0.04, 0.06, 0.006
_LAST_STEP = 0.1  # of the first
# A texel whose slopes are less than this moves slowly: few pixels see it, so it would fit their noise.
_SLIGHT_SLOPE = np.float32(0.02)
# The alpha test makes coverage matter most within about this much of one half. Elsewhere it counts a little,
# for the mip levels and for renderers that blend.
_TEST_WIDTH, _PLAIN_COVERAGE_WEIGHT = 0.25, 0.1
_COVERAGE_WEIGHT = 3.0
# Heights also give the depth that shadows need. An error above this many radii is a hit on another surface.
_DEPTH_WEIGHT, _OTHER_SURFACE = 2.0, np.float32(0.1)
_STAGGER = 0.25  # in cells, as in `ov_staggered`


class _Values:
    """Some channels of the slots. Each texel's step is scaled by the size of its slopes so far."""

    def __init__(self, slots: Slots, name: str, channels: slice, steps: Sequence[float]) -> None:
        self._values = slots.values[name][channels]
        self._least, self._most = LIMITS[name][:, channels]
        self._steps = np.array(steps, np.float32)[:, None, None]
        self._squares = np.zeros_like(self._values)
        self._visits = np.zeros(self._values.shape[1], int)

    def descend(self, cells: np.ndarray, slopes: np.ndarray, pace: np.ndarray) -> None:
        for index, cell in enumerate(cells):
            if pace[cell]:
                slope, squares, values = slopes[:, index], self._squares[:, cell], self._values[:, cell]
                self._visits[cell] += 1
                squares += slope * slope
                root = np.float32(self._visits[cell] ** 0.5)
                slope *= self._steps * (pace[cell] * root)
                slope /= np.sqrt(squares) + _SLIGHT_SLOPE * root
                values -= slope
                for channel, least, most in zip(values, self._least, self._most, strict=True):
                    channel.clip(least, most, out=channel)


class Descent:
    def __init__(
        self, slots: Slots, layout: AtlasLayout, level: QualityLevel, random: np.random.Generator
    ) -> None:
        self._slots, self._level, self._random = slots, level, random
        self._finder = CellFinder(layout, slots.packed, level)
        self._albedo = _Values(slots, ALBEDO.name, slice(4), [_COLOUR_STEP] * 3 + [_COVERAGE_STEP])
        self._normals = _Values(slots, NORMAL.name, slice(3), [_NORMAL_STEP] * 3)
        self._heights = _Values(slots, NORMAL.name, slice(3, 4), [_HEIGHT_STEP])
        self._is_free = np.ones(layout.cell_count, np.float32)

    def settle(self, cells: np.ndarray, final: Slots) -> None:
        """Give those cells their final values. Their neighbours go on, and make up for what that loses."""
        self._is_free[cells] = 0
        for name, values in self._slots.values.items():
            values[:, cells] = final.values[name][:, cells]

    def learn(self, example: Example, progress: float, *, with_normals: bool) -> None:
        """`progress` runs from 0 to 1 over the whole fit."""
        cells = self._finder.around(example.axes, self._random.uniform(-_STAGGER, _STAGGER, 2))
        sampling, roots = _sampled(self._slots, cells, self._level, example, example.covered)
        wanted = example.colours * np.float32(1 / 255)
        shown = np.minimum(2 * wanted[3, : example.covered], 1) ** 2
        root = np.sqrt(sampling.colour)
        by_colour = (root - wanted[:3, : example.covered]) * shown / root
        depth_errors = sampling.depths - example.depths * np.float32(1 / 127)
        by_depths = depth_errors.clip(-_OTHER_SURFACE, _OTHER_SURFACE) * (
            _DEPTH_WEIGHT * wanted[3, : example.covered]
        )
        by_coverage = _by_coverage(sampling.coverage, wanted[3])
        albedo, heights = sampling.albedo_and_height_slopes(by_colour, by_coverage, by_depths)
        albedo[:3] *= 2 * roots
        pace = self._is_free * np.float32(1 - (1 - _LAST_STEP) * progress)
        self._albedo.descend(cells.numbers, albedo, pace)
        self._heights.descend(cells.numbers, heights[None], pace)
        if with_normals:
            by_normal = (
                sampling.normals() - example.normals[:, : example.covered] * np.float32(1 / 127)
            ) * shown
            self._normals.descend(cells.numbers, sampling.normal_slopes(by_normal), pace)


def shown_by(
    slots: Slots, layout: AtlasLayout, level: QualityLevel, examples: Sequence[Example]
) -> list[Picture]:
    """What the shader shows in the pixels of each example."""
    finder, pictures = CellFinder(layout, slots.packed, level), []
    for example in examples:
        sampling, _ = _sampled(slots, finder.around(example.axes), level, example, example.places.shape[1])
        pictures.append(
            row_picture(from_root(np.sqrt(sampling.colour)), sampling.coverage, sampling.normals())
        )
    return pictures


def _sampled(
    slots: Slots, cells: Cells, level: QualityLevel, example: Example, coloured: int
) -> tuple[Sampling, np.ndarray]:
    """Also the roots of the cells' colours. Their squares stand in for linear light."""
    albedo, normal = (slots.values[each.name].take(cells.numbers, 1) for each in (ALBEDO, NORMAL))
    roots = albedo[:3].copy()
    albedo[:3] *= roots
    return Sampling(cells, level, albedo, normal, example.points(), coloured), roots


def _by_coverage(shown: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The loss's slope. A soft step stands in for the alpha test."""
    shown_reach, wanted_reach = (np.sqrt(_TEST_WIDTH**2 + (each - 0.5) ** 2) for each in (shown, wanted))
    tested = ((shown - 0.5) / shown_reach - (wanted - 0.5) / wanted_reach) * (_TEST_WIDTH**3 / shown_reach**2)
    return _COVERAGE_WEIGHT * (tested + _PLAIN_COVERAGE_WEIGHT * (np.clip(shown, 0, 1) - wanted))
