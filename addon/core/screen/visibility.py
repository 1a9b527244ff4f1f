"""Visibility from depth pictures: a silhouette shows where it alone is as near as the whole scene.

A silhouette is the picture of the geometry that a point stands for. Empty pixels have the depth inf.
"""

from collections.abc import Callable, Generator, Iterator
from typing import Protocol

import numpy as np

from ..camera.panorama import Panorama
from ..camera.view import View
from ..camera.viewports import Rect
from ..geometry import Floats, Indices
from .positions import Positions, Visibility
from .windows import apart, around, pixel_windows, slices

#: The depths (height, width) in a rectangle of the image: of these silhouettes alone, or of the whole scene.
DepthPicture = Callable[[Indices | None, Rect], np.ndarray]

SAME_DEPTH = 1e-5
# A point on a surface may be this many pixels' widths behind the pixel centres around it, in a crease.
_CREASE = 2.0


class DepthPictures(Protocol):
    """What a renderer draws of one frame. Glass is there where a silhouette shows, and not where it hides."""

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        """A `DepthPicture`."""

    def others(self) -> np.ndarray:
        """The whole picture, of at least what is in no silhouette."""

    def each_alone(
        self, windows: Indices, silhouettes: Indices, *, hiding: bool = False
    ) -> Iterator[list[tuple[int, np.ndarray]]]:
        """Some at a time, each silhouette and the depths in its window.

        With `hiding`, those that `others` has taken in are left out.
        """


def measure_visibility(
    positions: Positions, silhouette_boxes: Floats, silhouette_of: Indices | None, depths: DepthPicture
) -> Generator[None, None, Visibility]:
    """Yields between pictures.

    `silhouette_of` gives each point's silhouette, or -1. With None, point i stands for silhouette i.
    """
    view, count = positions.shot.view, len(positions.xy)
    own = np.arange(count) if silhouette_of is None else silhouette_of
    rows = np.flatnonzero(positions.on_screen)
    spots = pixels_around(positions.xy[rows], view.rect)
    windows, silhouettes = pixel_windows(silhouette_boxes, view.rect)

    share, boxes = np.full(len(silhouette_boxes), np.nan), np.full((len(silhouette_boxes), 4), np.nan)
    hidden = np.zeros(count, bool)
    if len(rows) or len(silhouettes):
        area = around(np.vstack([windows[silhouettes], np.hstack([spots[:, 0], spots[:, 3] + 1])]))
        scene = depths(None, area)
        x, y = (spots - area[:2]).transpose(2, 0, 1)
        nearest = positions.depth[rows] - depth_slack(view, positions.depth[rows])
        covered = scene[y, x] < nearest[:, None]
        for group in apart(windows, silhouettes):
            yield
            around_group = around(windows[group])
            alone, everything = (
                depths(group, around_group),
                scene[slices(np.array(around_group.corners), area)],
            )
            present = np.isfinite(alone)
            # Glass shows and hides nothing, so it is nearer than the whole scene.
            shown = present & (alone <= everything + SAME_DEPTH * np.abs(everything))
            for silhouette in group.tolist():
                window = slices(windows[silhouette], around_group)
                share[silhouette], boxes[silhouette] = _showing(
                    shown[window], present[window], windows[silhouette]
                )
            # A silhouette does not hide its own point, which usually lies inside it.
            mine = np.flatnonzero(np.isin(own[rows], group))
            reach = windows[own[rows[mine]], None]
            inside = np.asarray(((spots[mine] >= reach[..., :2]) & (spots[mine] < reach[..., 2:])).all(2))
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


def pixels_around(xy: Floats, picture: Rect) -> Indices:
    """The four pixels (N, 4, 2) whose centres surround each point."""
    limits = np.array(picture.corners, np.intp)
    spots = np.floor(xy[:, None] - 0.5).astype(np.intp) + np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    return spots.clip(limits[:2], limits[2:] - 1)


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


def depth_slack(view: View | Panorama, depth: Floats) -> Floats:
    """How far a point may lie behind the pixels around it, and still be on their surface."""
    if isinstance(view, Panorama):
        pixel = depth * np.pi / view.lens_rect.height
    else:
        pixel = (depth if view.perspective else 1.0) / np.abs(view.focal).min()
    return _CREASE * pixel + SAME_DEPTH * np.abs(depth)
