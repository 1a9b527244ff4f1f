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
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    # Every loop but a mask's first hangs on the nearest of the corners that come before it.
    others = np.setdiff1d(_loop_starts(following), firsts)
    own_first = firsts[np.searchsorted(firsts, others, side="right") - 1]
    tried = np.maximum(others[:, None] - 1 - np.arange(_NEIGHBOURS), own_first[:, None])
    distances = (x[tried] - x[others, None]) ** 2 + (y[tried] - y[others, None]) ** 2
    hooks = tried[np.arange(len(others)), distances.argmin(axis=1)]
    # A cut is walked there and back, so both its ends come twice.
    corners = np.concatenate([np.arange(len(x)), np.stack([others, hooks], axis=1).ravel()])
    following = _with_cuts(following, others, hooks)
    masks = np.searchsorted(owner[firsts], owner[corners])
    ends = np.cumsum(np.bincount(masks))
    order = np.empty_like(corners)
    order[ends[masks] - 1 - _steps_to_last(following, firsts)] = corners
    return Outlines(x[order], y[order], ends)


def _corners(runs: Runs) -> tuple[Indices, Indices, Indices, Indices]:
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
    return x.repeat(2), 2 * row[edges] + is_top[edges], owner[edges], following


def _loop_starts(following: Indices) -> Indices:
    """The lowest number in each loop. Every turn looks twice as far ahead."""
    numbers = lowest = np.arange(len(following))
    while not np.array_equal(lowest, lower := np.minimum(lowest, lowest[following])):
        lowest, following = lower, following[following]
    return np.flatnonzero(lowest == numbers)


def _with_cuts(following: Indices, starts: Indices, hooks: Indices) -> Indices:
    """Each hook leads to its loop's start, and the loop's end to a new copy of that start and of the hook."""
    copies = len(following) + 2 * np.arange(len(starts))
    redirected = np.arange(len(following))
    redirected[starts] = copies
    following = np.concatenate([redirected[following], np.repeat(copies + 1, 2)])
    for start, hook, copy in zip(starts.tolist(), hooks.tolist(), copies.tolist(), strict=True):
        following[copy + 1], following[hook] = following[hook], start
    return following


def _steps_to_last(following: Indices, starts: Indices) -> Indices:
    """From each corner to the one before its loop's start."""
    is_start = np.zeros(len(following), bool)
    is_start[starts] = True
    is_last = is_start[following]
    steps, ahead = (~is_last).astype(np.intp), np.where(is_last, np.arange(len(following)), following)
    while (more := steps[ahead]).any():
        steps, ahead = steps + more, ahead[ahead]
    return steps
