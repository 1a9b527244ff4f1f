"""Windows: the pixels (left, top, right, bottom) around each silhouette, and ways to draw many at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..camera.viewports import Rect
from ..geometry import Floats, Indices

_TILE = 4  # pixels
_PAGE = 2048


class Page(NamedTuple):
    size: tuple[int, int]
    silhouettes: Indices
    windows: Indices  # where theirs lie on the page


def pixel_windows(boxes: Floats, picture: Rect) -> tuple[Indices, Indices]:
    """A window (N, 4) for each box, and the numbers of those that hold a pixel of the picture."""
    limits = np.array(picture.corners, np.intp)
    boxed = np.flatnonzero(~np.isnan(boxes[:, 0]))
    windows: Indices = np.zeros((len(boxes), 4), np.intp)
    windows[boxed] = np.hstack([np.floor(boxes[boxed, :2]), np.ceil(boxes[boxed, 2:])])
    windows = windows.clip(np.tile(limits[:2], 2), np.tile(limits[2:], 2))
    return windows, boxed[(windows[boxed, 2:] > windows[boxed, :2]).all(axis=1)]


def pages(windows: Indices, silhouettes: Indices) -> Iterator[Page]:
    """Lay the silhouettes' windows out side by side, in rows.

    A large one has a page to itself: a floor reaches far beyond its window, and would cover the rest.
    """
    sizes = windows[:, 2:] - windows[:, :2]
    is_large = (sizes[silhouettes] > _PAGE // 4).any(axis=1)
    for silhouette in silhouettes[is_large]:
        width, height = sizes[silhouette].tolist()
        yield Page((width, height), silhouette[None], np.array([(0, 0, width, height)]))
    waiting = silhouettes[~is_large]
    waiting = waiting[np.argsort(-sizes[waiting, 1], kind="stable")]
    while len(waiting):
        places, x, y, next_y = [], 0, 0, 0
        for width, height in sizes[waiting].tolist():
            if x + width > _PAGE:
                x, y = 0, next_y
            if y + height > _PAGE // 2:
                break
            places.append((x, y, x + width, y + height))
            x, next_y = x + width, max(next_y, y + height)
        placed = np.array(places)
        yield Page((int(placed[:, 2].max()), next_y), waiting[: len(placed)], placed)
        waiting = waiting[len(placed) :]


def apart(windows: Indices, silhouettes: Indices) -> Iterator[Indices]:
    """Groups of silhouettes that can share a picture: their windows (left, top, right, bottom) are apart."""
    tiles = np.hstack([windows[:, :2] // _TILE, -(-windows[:, 2:] // _TILE)])
    waiting = silhouettes[
        np.argsort(-np.prod(tiles[silhouettes, 2:] - tiles[silhouettes, :2], axis=1), kind="stable")
    ]
    while len(waiting):
        taken = np.zeros(tiles[waiting, :1:-1].max(axis=0), np.uint64)  # a bit for each of 64 groups
        groups = np.full(len(waiting), -1)
        for index, (left, top, right, bottom) in enumerate(tiles[waiting].tolist()):
            place = taken[top:bottom, left:right]
            used = int(np.bitwise_or.reduce(place, axis=None))
            free = ~used & (used + 1)
            if free < 1 << 64:
                place |= np.uint64(free)
                groups[index] = free.bit_length() - 1
        yield from (waiting[groups == group] for group in range(groups.max() + 1))
        waiting = waiting[groups < 0]


def around(windows: Indices) -> Rect:
    (left, top), (right, bottom) = windows[:, :2].min(axis=0).tolist(), windows[:, 2:].max(axis=0).tolist()
    return Rect(left, top, right - left, bottom - top)


def slices(window: Indices, area: Rect) -> tuple[slice, slice]:
    left, top, right, bottom = window.tolist()
    return slice(top - area.y, bottom - area.y), slice(left - area.x, right - area.x)
