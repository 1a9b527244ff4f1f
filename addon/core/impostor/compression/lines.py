"""The texels of a block as even steps along one line. Values are (channels, 16, blocks)."""

import numpy as np

_TINY = np.float32(1e-9)


def line_ends(values: np.ndarray, last_step: int) -> tuple[np.ndarray, np.ndarray]:
    """Two of (channels, blocks)."""
    mean = values.mean(1)
    offsets = values - mean[:, None]
    farthest = (offsets * offsets).sum(0).argmax(0)
    axis = np.take_along_axis(offsets, farthest[None, None], 1)[:, 0]
    for _ in range(2):
        axis = (offsets * (offsets * axis[:, None]).sum(0)).sum(1)
        axis /= np.sqrt((axis * axis).sum(0)) + _TINY
    along = (offsets * axis[:, None]).sum(0)
    first, second = mean + axis * along.min(0), mean + axis * along.max(0)
    # With each texel's step chosen, the best ends follow by least squares.
    shares = nearest_steps(values, first, second, last_step) / last_step
    middle = shares.mean(0)
    shares -= middle
    slope = (offsets * shares).sum(1) / ((shares * shares).sum(0) + _TINY)
    return mean - slope * middle, mean + slope * (1 - middle)


def nearest_steps(values: np.ndarray, first: np.ndarray, second: np.ndarray, last_step: int) -> np.ndarray:
    """(16, blocks) of whole floats."""
    line = second - first
    line = line * (last_step / ((line * line).sum(0) + _TINY))
    return np.clip(np.rint(((values - first[:, None]) * line[:, None]).sum(0)), 0, last_step)
