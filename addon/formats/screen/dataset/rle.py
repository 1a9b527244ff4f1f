"""COCO's run-length code for masks, for all those of an image at once.

A mask is the lengths of its gaps and runs in turn, column after column. From the fourth on, a length is
stored less the one two before it. Each number is signed, with five bits to a letter and a sixth that says
that more follow.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ....core.geometry import Indices
from ....core.screen.labels.runs import Runs

_FIRST_LETTER, _MORE, _SIGN = 48, 32, 16
_SHIFTS = 5 * np.arange(6)  # enough for 2**29 pixels


def encode(runs: Runs, size: tuple[int, int]) -> list[str]:
    if not len(runs.x):
        return []
    (width, height), masks = size, len(runs.firsts)
    # Lay the masks' images end to end, and mark where each begins and wherever a run does or ends.
    pixels = width * height
    column = (np.cumsum(np.diff(runs.owner, prepend=runs.owner[0]) > 0) * width + runs.x) * height
    starts, ends = column + runs.top, column + runs.bottom
    goes_on = (starts[1:] == ends[:-1]) & (runs.owner[1:] == runs.owner[:-1])  # into the next column
    starts, ends = starts[np.append(True, ~goes_on)], ends[np.append(~goes_on, True)]
    borders = np.arange(masks + 1) * pixels
    marks = np.sort(np.concatenate([borders, starts, ends[ends % pixels != 0]]), kind="stable")
    lengths, firsts = np.diff(marks), np.searchsorted(marks, borders)
    numbers = lengths - np.where(_places(firsts) > 2, np.roll(lengths, 2), 0)
    counts = 1 + np.searchsorted(_SIGN << _SHIFTS, np.where(numbers < 0, ~numbers, numbers), side="right")
    offsets = np.append(0, np.cumsum(counts))
    letters = (numbers.repeat(counts) >> 5 * _places(offsets) & 31) + _FIRST_LETTER + _MORE
    letters[offsets[1:] - 1] -= _MORE
    text, cuts = letters.astype(np.uint8).tobytes().decode(), offsets[firsts].tolist()
    return [text[start:end] for start, end in pairwise(cuts)]


def decode(codes: Sequence[str]) -> tuple[Indices, Indices, Indices]:
    """For each run its mask, and its first pixel and the one after its last, counted down the columns."""
    letters = np.frombuffer("".join(codes).encode(), np.uint8).astype(np.intp) - _FIRST_LETTER
    offsets = np.append(0, np.flatnonzero(letters < _MORE) + 1)
    digits = np.where(letters >= _MORE, letters - _MORE, letters - 2 * (letters & _SIGN))
    numbers = np.add.reduceat(digits * 32 ** _places(offsets), offsets[:-1])
    firsts = np.searchsorted(offsets, np.cumsum([0, *map(len, codes)]))
    places = _places(firsts)

    def running(values: Indices) -> Indices:
        sums = np.cumsum(values)
        return sums - (sums - values)[firsts[:-1]].repeat(np.diff(firsts))

    is_run = places % 2 == 1
    gaps = np.where(places == 0, numbers, running(numbers * (~is_run & (places > 0))))
    lengths = np.where(is_run, running(numbers * is_run), gaps)
    ends = running(lengths)[is_run]
    return np.arange(len(codes)).repeat(np.diff(firsts))[is_run], ends - lengths[is_run], ends


def _places(offsets: Indices) -> Indices:
    """Each item's place in its group. Groups start at these offsets, and the last is the total."""
    return np.arange(offsets[-1]) - offsets[:-1].repeat(np.diff(offsets))
