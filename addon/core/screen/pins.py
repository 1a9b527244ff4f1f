"""Which corner of a corner pin is which. A pin is four rows of points, in the order of CORNERS."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from ..geometry import Floats, Indices
from .indicators import Indicators
from .positions import NamedPoints, Positions, Shot
from .quads import signed_area

CORNERS = ("upper-left", "upper-right", "lower-right", "lower-left")
_ORDERS = np.array(list(permutations(range(4))))
_RINGS = np.array([(0, 1, 2, 3), (0, 1, 3, 2), (0, 2, 1, 3)])
_EDGE_ON = 0.01  # a quad's area, over the square of its longer extent


def upright_order(xy: Floats) -> Indices:
    """The order in which four points (4, 2), with y down, hold a picture upright and unmirrored."""
    quads = xy[_ORDERS]
    upper_left, upper_right, lower_right, lower_left = quads.transpose(1, 0, 2)
    right = upper_right + lower_right - upper_left - lower_left
    down = lower_left + lower_right - upper_left - upper_right
    uprightness = np.cos(np.arctan2(right[:, 1], right[:, 0])) + np.cos(np.arctan2(down[:, 0], down[:, 1]))
    areas = signed_area(quads - xy.mean(axis=0))
    return _ORDERS[np.where(np.isclose(areas, areas.max(), atol=0), uprightness, -np.inf).argmax()]


def upright_frames(frames: Sequence[Positions]) -> list[Positions]:
    """With one order for each pin, which is upright in the first frame that shows the pin well."""
    xy = np.array([np.where(frame.in_front[:, None], frame.xy, np.nan) for frame in frames])
    rows = _upright_rows(xy, frames[0].points.pin_windings, frames[0].shot.size)
    return [_reordered(frame, rows) for frame in frames]


def upright_points(points: NamedPoints, shot: Shot) -> NamedPoints:
    """As `upright_frames` orders a single frame."""
    return upright_frames([Positions.measure(0, shot, points)])[0].points


def _upright_rows(xy: Floats, windings: Sequence[int], size: tuple[int, int]) -> Indices:
    rows = np.arange(xy.shape[1]).reshape(-1, 4)
    for pin, winding in zip(rows, windings, strict=True):
        quads = xy[:, pin][np.isfinite(xy[:, pin]).all(axis=(1, 2))]
        if len(quads):
            low, high, areas = quads.min(axis=1), quads.max(axis=1), signed_area(quads[:, _RINGS])
            is_open = np.abs(areas).max(axis=1) > _EDGE_ON * (high - low).max(axis=1) ** 2
            in_picture = ((high > 0) & (low < size)).all(axis=1)
            shows_front = areas[:, 0] * winding >= 0
            pin[:] = pin[upright_order(quads[(4 * is_open + 2 * in_picture + shows_front).argmax()])]
    return rows.ravel()


def _reordered(frame: Positions, rows: Indices) -> Positions:
    """The names stay, and no corner has a box or an area."""
    points, seen, edge = frame.points, frame.visibility, frame.indicators
    return replace(
        frame,
        points=replace(points, xyz=points.xyz[rows], owner_of=points.owner_of[rows]),
        xy=frame.xy[rows],
        depth=frame.depth[rows],
        in_front=frame.in_front[rows],
        on_screen=frame.on_screen[rows],
        visibility=seen and replace(seen, hidden=seen.hidden[rows]),
        indicators=edge and Indicators(edge.xy[rows], edge.angle[rows], edge.at_edge[rows]),
    )
