"""Each mask as one polygon along its pixels' edges. Cuts of no width join its holes and its parts."""

from typing import NamedTuple

import numpy as np

from ...geometry import Indices
from .runs import Runs

_NEIGHBOURS = 256  # how many corners before a loop's first are tried as the other end of its cut


class Outlines(NamedTuple):
    """Coordinates are doubled: 2k is just before the line between pixels k - 1 and k, and 2k + 1 just after.

    Corners lie that little inside their mask, so filling them gives it back however they are rounded.
    """

    x: Indices
    y: Indices
    ends: Indices  # of each mask's corners


def outlines(runs: Runs) -> Outlines:
    x, y, owner, following = _corners(runs)
    loops = _loops(following)
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    # Every loop but a mask's first hangs on the nearest of the corners that come before it.
    others = np.setdiff1d([loop[0] for loop in loops], firsts).astype(np.intp)
    own_first = firsts[np.searchsorted(firsts, others, side="right") - 1]
    tried = np.maximum(others[:, None] - 1 - np.arange(_NEIGHBOURS), own_first[:, None])
    distances = (x[tried] - x[others, None]) ** 2 + (y[tried] - y[others, None]) ** 2
    hooks = tried[np.arange(len(others)), distances.argmin(axis=1)]
    # A cut is walked there and back, so both its ends come twice.
    twice = np.stack([others, hooks], axis=1).ravel()
    if len(others):
        before = np.argsort(following).tolist()
        for start, hook in zip(others.tolist(), hooks.tolist(), strict=True):
            following[before[start]] = len(following)
            following += [len(following) + 1, following[hook]]
            before += [before[start], len(following) - 2]
            before[following[hook]], following[hook] = len(following) - 1, start
        loops = _loops(following)
    order = np.concatenate([np.arange(len(x)), twice])[[corner for loop in loops for corner in loop]]
    return Outlines(x[order], y[order], np.cumsum([len(loop) for loop in loops], dtype=np.intp))


def _corners(runs: Runs) -> tuple[Indices, Indices, Indices, list[int]]:
    """Doubled x and y, the owner and the next corner of each, by owner and from left to right."""
    # Each run has an edge along its top that heads right, and one along its bottom that heads left.
    is_top = np.tile([1, 0], len(runs.x))
    owner, column = runs.owner.repeat(2), runs.x.repeat(2)
    row = np.stack([runs.top, runs.bottom], axis=1).ravel()
    columns, rows = column.max(initial=0) + 2, row.max(initial=0) + 1

    def down_each_line(line: Indices) -> Indices:
        return np.argsort(((owner * columns + line) * rows + row) * 2 + is_top, kind="stable")

    # On a line between two columns, the kth edge that ends there leads to the kth that starts there.
    ending, starting = down_each_line(column + is_top), down_each_line(column + 1 - is_top)
    turns = row[ending] != row[starting]
    ending, starting = ending[turns], starting[turns]

    def along_each_row(edges: Indices) -> Indices:
        return np.argsort(((owner[edges] * rows + row[edges]) * 2 + is_top[edges]) * columns + column[edges])

    # Along a row, likewise, the kth straight stretch that starts is the kth that ends.
    following = np.arange(1, 2 * len(ending) + 1)
    following[2 * along_each_row(starting) + 1] = 2 * along_each_row(ending)
    edges = np.stack([ending, starting], axis=1).ravel()
    x = 2 * (column + is_top)[ending] + (row[starting] < row[ending])
    return x.repeat(2), 2 * row[edges] + is_top[edges], owner[edges], following.tolist()


def _loops(following: list[int]) -> list[list[int]]:
    """Each starts with its lowest number, and they are in the order of those."""
    waiting, loops = bytearray(b"\1" * len(following)), []
    corner = waiting.find(1)
    while corner >= 0:
        loop = []
        while waiting[corner]:
            waiting[corner] = 0
            loop.append(corner)
            corner = following[corner]
        loops.append(loop)
        corner = waiting.find(1, corner)
    return loops
