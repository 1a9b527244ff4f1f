"""Whether a source still looks as its cells show it.

Both are reduced to a few soft patches, which neither noise, resampling nor a coarse atlas changes much.
"""

from typing import NamedTuple

import numpy as np

from ..colour import LINEAR_OF_BYTE, linear_to_srgb

_FEWEST_PATCHES, _MOST_PATCHES, _TEXELS_PER_PATCH = 2, 12, 4
_COLOUR_TOLERANCE, _COVERAGE_TOLERANCE = 0.03, 0.08
_SAMPLE_NOISE = 0.3  # how far one sample may be from its patch's mean


class Cutout(NamedTuple):
    """A picture of a rectangle of a cell, in radii from the centre: x to the right and y down."""

    colour: np.ndarray  # (h, w, 3) of uint8, sRGB
    coverage: np.ndarray  # (h, w), 0 to 1
    middle: np.ndarray
    half: np.ndarray


def changed_share(baked: Cutout, source: Cutout, texels: float, samples: int, leeway: float = 0) -> float:
    """Of what either covers. A cell is `texels` across, and each had that many samples.

    With a `leeway`, the cell is no true picture. It may be that much further out, and its coverage may be
    as an alpha test leaves it.
    """
    count = int(np.clip(texels // _TEXELS_PER_PATCH, _FEWEST_PATCHES, _MOST_PATCHES))
    (colour_then, then), (colour_now, now) = _patches(baked, count), _patches(source, count)
    tested = _patches(source._replace(coverage=source.coverage >= 0.5), count)[1] if leeway else now
    beyond = np.maximum(then - np.maximum(now, tested), np.minimum(now, tested) - then)
    noise = _SAMPLE_NOISE * count / texels / samples**0.5
    colour_noise = noise / np.sqrt(np.maximum(np.minimum(then, now), 1e-9))
    changed = np.abs(colour_then - colour_now).max(-1) > _COLOUR_TOLERANCE + leeway + colour_noise
    changed |= beyond > _COVERAGE_TOLERANCE + 2 * leeway + noise
    either = np.maximum(then, now)
    return float(either[changed].sum() / max(either.sum(), 1e-9))


def _patches(cutout: Cutout, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean sRGB colour (count, count, 3) and coverage of each, weighted by a tent."""

    def weights(axis: int) -> np.ndarray:
        texels = cutout.coverage.shape[1 - axis]
        step = cutout.half[axis] * count / texels  # a texel's width, in patches
        places = (cutout.middle[axis] - cutout.half[axis] + 1) * count / 2 + step * (np.arange(texels) + 0.5)
        return step * np.maximum(1 - np.abs(places - np.arange(count)[:, None] - 0.5), 0)

    coverage = cutout.coverage[..., None]
    values = np.dstack([LINEAR_OF_BYTE[cutout.colour] * coverage, coverage])
    sums = (weights(1) @ values.transpose(2, 0, 1) @ weights(0).T).transpose(1, 2, 0)
    return linear_to_srgb(sums[..., :3] / np.maximum(sums[..., 3:], 1e-9)), sums[..., 3]
