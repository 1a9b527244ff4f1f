"""Visibility from depth pictures: a silhouette shows where it alone is as near as the whole scene.

A silhouette is the picture of the geometry that a point stands for. Empty pixels have the depth inf.
"""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from ..camera.panorama import Panorama
from ..camera.view import View
from ..camera.viewports import Rect
from ..geometry import Floats, Indices
from .positions import Positions, Visibility

#: The depths (height, width) in a rectangle of the image: of these silhouettes alone, or of the whole scene.
DepthPicture = Callable[[Indices | None, Rect], np.ndarray]

_TILE = 4  # pixels
_SAME_DEPTH = 1e-5
# A point on a surface may be this many pixels' widths behind the pixel centres around it, in a crease.
_CREASE = 2.0


def measure_visibility(
    positions: Positions, silhouette_boxes: Floats, silhouette_of: Indices | None, depths: DepthPicture
) -> Generator[None, None, Visibility]:
    """Yields between pictures.

    `silhouette_of` gives each point's silhouette, or -1. With None, point i stands for silhouette i.
    """
    view, count = positions.shot.view, len(positions.xy)
    own = np.arange(count) if silhouette_of is None else silhouette_of
    rows = np.flatnonzero(positions.on_screen)
    limits = np.array(view.rect.corners, np.intp)
    # The four pixel centres around each point.
    spots = np.floor(positions.xy[rows, None] - 0.5).astype(np.intp) + np.array(
        [(0, 0), (1, 0), (0, 1), (1, 1)]
    )
    spots = spots.clip(limits[:2], limits[2:] - 1)
    silhouettes = np.flatnonzero(~np.isnan(silhouette_boxes[:, 0]))
    windows: Indices = np.zeros((len(silhouette_boxes), 4), np.intp)
    windows[silhouettes] = np.hstack(
        [np.floor(silhouette_boxes[silhouettes, :2]), np.ceil(silhouette_boxes[silhouettes, 2:])]
    )
    windows = windows.clip(np.tile(limits[:2], 2), np.tile(limits[2:], 2))
    silhouettes = silhouettes[(windows[silhouettes, 2:] > windows[silhouettes, :2]).all(axis=1)]

    share, boxes = np.full(len(silhouette_boxes), np.nan), np.full((len(silhouette_boxes), 4), np.nan)
    hidden = np.zeros(count, bool)
    if len(rows) or len(silhouettes):
        area = _around(np.vstack([windows[silhouettes], np.hstack([spots[:, 0], spots[:, 3] + 1])]))
        scene = depths(None, area)
        x, y = (spots - area[:2]).transpose(2, 0, 1)
        covered = scene[y, x] < (positions.depth[rows] - _slack(view, positions.depth[rows]))[:, None]
        for group in apart(windows, silhouettes):
            yield
            around_group = _around(windows[group])
            alone, everything = (
                depths(group, around_group),
                scene[_slices(np.array(around_group.corners), area)],
            )
            present = np.isfinite(alone)
            # Glass shows and hides nothing, so it is nearer than the whole scene.
            shown = present & (alone <= everything + _SAME_DEPTH * np.abs(everything))
            for silhouette in group.tolist():
                window = _slices(windows[silhouette], around_group)
                share[silhouette], boxes[silhouette] = _showing(
                    shown[window], present[window], windows[silhouette]
                )
            # A silhouette does not hide its own point, which usually lies inside it.
            mine = np.flatnonzero(np.isin(own[rows], group))
            reach = windows[own[rows[mine]], None]
            inside = ((spots[mine] >= reach[..., :2]) & (spots[mine] < reach[..., 2:])).all(axis=2)
            x, y = np.where(inside[..., None], spots[mine] - around_group[:2], 0).transpose(2, 0, 1)
            covered[mine] &= ~(inside & shown[y, x])
        hidden[rows] = covered.all(axis=1)
    if silhouette_of is not None:
        return Visibility(np.full(count, np.nan), np.full((count, 4), np.nan), hidden)
    low, high = (
        np.maximum(boxes[:, :2], silhouette_boxes[:, :2]),
        np.minimum(boxes[:, 2:], silhouette_boxes[:, 2:]),
    )
    return Visibility(share, np.hstack([low, high]), hidden)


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


def _around(windows: Indices) -> Rect:
    (left, top), (right, bottom) = windows[:, :2].min(axis=0).tolist(), windows[:, 2:].max(axis=0).tolist()
    return Rect(left, top, right - left, bottom - top)


def _slices(window: Indices, area: Rect) -> tuple[slice, slice]:
    left, top, right, bottom = window.tolist()
    return slice(top - area.y, bottom - area.y), slice(left - area.x, right - area.x)


def _showing(shown: np.ndarray, present: np.ndarray, window: Indices) -> tuple[float, Floats | float]:
    """The share of a silhouette that shows, and the box around that."""
    whole, showing = np.count_nonzero(present), np.count_nonzero(shown)
    if not showing:
        return 0.0 if whole else np.nan, np.nan
    columns, rows = np.flatnonzero(shown.any(axis=0)), np.flatnonzero(shown.any(axis=1))
    left, top = window[:2]
    return showing / whole, np.array(
        [left + columns[0], top + rows[0], left + columns[-1] + 1, top + rows[-1] + 1]
    )


def _slack(view: View | Panorama, depth: Floats) -> Floats:
    if isinstance(view, Panorama):
        pixel = depth * np.pi / view.lens_rect.height
    else:
        pixel = (depth if view.perspective else 1.0) / np.abs(view.focal).min()
    return _CREASE * pixel + _SAME_DEPTH * np.abs(depth)
