"""Distances within one cell: they fill its empty texels, and give distance-field alpha."""

import numpy as np

from ...atlas.maps import DISTANCE_SPREAD

_EXACT_REACH = 10
_FAR = 1 << 14


def nearest_covered(covered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each texel of a mask that is not empty: the nearest covered one, and the squared distance to it.

    Covered texels are numbered row by row. Beyond ten texels the answer is a near one, not the nearest.
    """
    height, width = covered.shape
    column = np.arange(width, dtype=np.int32)
    to_left = column - np.maximum.accumulate(np.where(covered, column, -_FAR), axis=1)
    to_right = np.minimum.accumulate(np.where(covered, column, 2 * _FAR)[:, ::-1], axis=1)[:, ::-1] - column
    number = np.cumsum(covered, dtype=np.int32).reshape(height, width) - (to_left <= to_right)
    # With the distance in the high bits, a minimum carries the texel's number along.
    bits, beyond = covered.size.bit_length(), height + width
    kind = np.int32 if 2 * beyond**2 << bits < 1 << 31 else np.int64
    best = (np.minimum(np.minimum(to_left, to_right), beyond).astype(kind) ** 2 << bits) + number
    reach = 0
    while reach < height - 1:
        step = 1 if reach < _EXACT_REACH else reach // 3
        farther = best + ((reach + step) ** 2 - reach**2 << bits)
        np.minimum(best[step:], farther[:-step], out=best[step:])
        np.minimum(best[:-step], farther[step:], out=best[:-step])
        reach += step
    return best & (1 << bits) - 1, best >> bits


def distance_alpha(coverage: np.ndarray) -> np.ndarray:
    """Coverage (h, w) as a signed distance field: 0.5 on the edge, rising inwards."""
    inside = coverage >= 0.5
    # A partly covered texel lies within half a texel of the edge, which keeps cards thinner than a texel.
    distance = coverage - 0.5
    for plain, sign, others in ((coverage == 0, -1, coverage > 0), (coverage == 1, 1, coverage < 1)):
        if others.any():
            number, squared = nearest_covered(others)
            beyond = np.sqrt(squared) + sign * (coverage[others][number] - 0.5)
            # Of equally near texels, another may hold more of the edge.
            rim = np.pad(beyond, 1, constant_values=np.inf) + 1
            beyond = np.min([beyond, rim[2:, 1:-1], rim[:-2, 1:-1], rim[1:-1, 2:], rim[1:-1, :-2]], axis=0)
            distance = np.where(plain, sign * beyond, distance)
        else:
            distance = np.where(inside, DISTANCE_SPREAD, -DISTANCE_SPREAD)
    return np.clip(0.5 + distance / (2 * DISTANCE_SPREAD), 0, 1)
