"""The alpha test of each mip level."""

import numpy as np

from ...atlas.packed import COVERAGE_GAIN

LEAST_CUTOFF = 0.02


def packed_cutoffs(alpha: np.ndarray, covered_share: float, levels: int) -> list[float]:
    """For a packed atlas, whose coverage is not its stored alpha."""
    stored = alpha_cutoffs(alpha, covered_share, levels)
    return [round(max((each - 0.5) * COVERAGE_GAIN + 0.5, LEAST_CUTOFF), 4) for each in stored]


def alpha_cutoffs(alpha: np.ndarray, covered_share: float, levels: int) -> list[float]:
    """For each mip level of a uint8 image, the alpha test that keeps that share of its texels.

    Averaging pulls thin shapes under a fixed cutoff, so foliage would go bald in the distance.
    """
    cutoffs, opaque = [], 255
    for _ in range(levels):
        counts = sum(np.bincount(band.ravel(), minlength=opaque + 1) for band in np.array_split(alpha, 16))
        kept = np.cumsum(np.asarray(counts)[::-1])[::-1] / alpha.size
        error = np.abs(kept[1:] - covered_share)
        best = np.flatnonzero(error == error.min())
        cutoffs.append(round((float(np.median(best)) + 0.5) / opaque, 4))
        # Sums, not rounded means: a distance field keeps its detail in a narrow range.
        even = alpha[: len(alpha) // 2 * 2, : alpha.shape[1] // 2 * 2]
        rows = even[::2].astype(np.uint16) + even[1::2]
        alpha, opaque = rows[:, ::2] + rows[:, 1::2], 4 * opaque
        if opaque > 0x3FFF:
            alpha, opaque = alpha >> 2, opaque >> 2
    return cutoffs
