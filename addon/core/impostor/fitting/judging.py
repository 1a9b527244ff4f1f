"""Measure compressed maps against examples that the fit never sees."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.packed import PackedLayout
from ....atlas.quality import QualityLevel
from ..cutoffs import LEAST_CUTOFF
from ..scores import Picture, Score
from .descent import shown_by
from .examples import Example
from .slots import Slots

# The share of the source's area that the alpha test may lose or gain before its cutoff moves from one half.
_AREA_TOLERANCE = 0.04
# Noise alone may make this many wrong pixels in an example, for each one of the unfitted atlas.
_BEARABLE_NOISE = 0.75


class Judged(NamedTuple):
    images: dict[str, np.ndarray]  # the albedo and the normal
    cutoff: float  # of mip level 0
    wrong_pixels: float


def judged(
    images: dict[str, np.ndarray],
    layout: AtlasLayout,
    packed: PackedLayout,
    level: QualityLevel,
    unseen: Sequence[Example],
) -> Judged:
    pictures = shown_by(Slots.of_maps(images, layout.cell_count, packed), layout, level, unseen)
    sources = [example.picture() for example in unseen]
    cutoff = _cutoff(sources, pictures)
    return Judged(images, cutoff, Score.of(sources, [each.tested(cutoff) for each in pictures]).wrong_pixels)


def samples_needed(samples: int, noise: float, unfitted: float) -> int:
    """For the examples, where that many samples gave `noise` wrong pixels. It falls with their root."""
    return samples * 2 ** max(
        math.ceil(2 * math.log2(max(noise, 1e-6) / max(_BEARABLE_NOISE * unfitted, 0.01))), 0
    )


def _cutoff(sources: Sequence[Picture], pictures: Sequence[Picture]) -> float:
    area = sum(int(source.colour[..., 3].sum()) for source in sources) / 255
    shown = np.sort(np.concatenate([[0], *(picture.colour[0, :, 3] for picture in pictures)]))[::-1] / 255
    most, least = (min(int(area * (1 + side * _AREA_TOLERANCE)), len(shown) - 1) for side in (1, -1))
    return round(float(np.clip(np.clip(0.5, shown[most], shown[least]), LEAST_CUTOFF, 1 - LEAST_CUTOFF)), 4)
