"""Bilinear reads of a few slots, and their way back from the pixels to the texels."""

from collections.abc import Sequence
from copy import copy

import numpy as np


class Taps:
    """Reads at `columns` and `rows` (slots, n), from the first texel's centre, in slots of that shape.

    They stay `rim` texels, down and across, inside the outermost centres.
    """

    def __init__(
        self, columns: np.ndarray, rows: np.ndarray, shape: tuple[int, ...], rim: Sequence[float]
    ) -> None:
        slots, height, self._width = self._shape = shape
        columns, rows = _within(columns, self._width, rim[1]), _within(rows, height, rim[0])
        left, top = np.floor(columns), np.floor(rows)
        self._across, self._down = columns - left, rows - top
        top += np.arange(0, slots * height, height, dtype=np.float32)[:, None]
        self._first = top.astype(np.intp) * self._width + left.astype(np.intp)

    def first(self, count: int) -> "Taps":
        """Those of the first pixels alone."""
        fewer = copy(self)
        fewer._across, fewer._down, fewer._first = (
            each[:, :count].copy() for each in (self._across, self._down, self._first)
        )
        return fewer

    def read(self, texels: np.ndarray) -> np.ndarray:
        """One channel (slots, height, width) at each place."""
        upper, _, fall, _ = self._edges(texels)
        fall *= self._down
        fall += upper
        return fall

    def read_with_slope(
        self, texels: np.ndarray, across: np.ndarray, down: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Also how much the value changes over that many texels across and down."""
        upper, upper_step, fall, lower_step = self._edges(texels)
        lower_step -= upper_step
        lower_step *= self._down
        lower_step += upper_step
        lower_step *= across
        lower_step += fall * down
        fall *= self._down
        fall += upper
        return fall, lower_step

    def spread(self, amounts: np.ndarray, out: np.ndarray) -> None:
        """Give each place's amount to the four texels that it read, in their shares."""
        first, texels, width = self._first.ravel(), out.size, self._width
        lower = amounts * self._down
        upper = amounts - lower
        upper_right, lower_right = upper * self._across, lower * self._across
        total = np.bincount(first, (upper - upper_right).ravel(), texels)
        for step, share in ((1, upper_right), (width, lower - lower_right), (width + 1, lower_right)):
            total[step:] += np.bincount(first, share.ravel(), texels - step)
        out[...] = total.reshape(self._shape)

    def _edges(self, texels: np.ndarray) -> tuple[np.ndarray, ...]:
        """The value on the upper edge, the step along it, the fall to the lower edge, and its step."""
        flat, width = texels.ravel(), self._width
        upper, upper_step, fall, lower_step = (
            flat[step:].take(self._first, mode="clip") for step in (0, 1, width, width + 1)
        )
        upper_step -= upper
        lower_step -= fall
        upper += upper_step * self._across
        fall += lower_step * self._across
        fall -= upper
        return upper, upper_step, fall, lower_step


def _within(places: np.ndarray, count: int, rim: float) -> np.ndarray:
    return places.clip(np.float32(rim), np.float32(count - 1.001 - rim))
