"""What the overlay and annotated pictures show, as lines and labels in pixels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..camera.panorama import Panorama
from ..camera.view import View
from ..camera.viewports import Rect
from ..geometry import Floats, Indices
from .captions import LabelSpace
from .indicators import edge_indicators
from .positions import NamedPoints

#: sRGB. Okabe and Ito's colour-blind-safe hues, lightened to stand out from the dark outline.
PALETTE = (
    np.array(
        [(255, 184, 28), (110, 200, 255), (40, 220, 160), (250, 240, 90), (255, 128, 64), (240, 150, 205)]
    )
    / 255
)
TEXT_SIZE = 13.0
LINE_HEIGHT = 16.0
BASELINE = 0.78  # from the top of a line, as a share of its height
LINE_WIDTH = 1.5
OUTLINE_WIDTH = 3.5
PADDING = 3.0
PLATE_OPACITY = 0.7

_MARKER = np.array([[(-6, 0), (6, 0)], [(0, -6), (0, 6)]])
_ARROW = np.array([[(0, 0), (-12, 7)], [(0, 0), (-12, -7)], [(0, 0), (-20, 0)]])
_BOX_EDGES = np.array([[(0, 1), (2, 1)], [(2, 1), (2, 3)], [(2, 3), (0, 3)], [(0, 3), (0, 1)]])
_ARROW_MARGIN = 6.0
_LABEL_GAP = 11.0
_CROWD = 500  # more markers than this shrink, or they would hide the picture
_LINK_PIECES = 16


class Label(NamedTuple):
    lines: Sequence[str]
    rect: Rect
    colour: Floats


class Drawing(NamedTuple):
    segments: Floats  # (S, 2, 2)
    colours: Floats  # (S, 3)
    labels: list[Label]


@dataclass(frozen=True)
class Style:
    """`scale` enlarges everything but positions. `measure` gives the width of a line of text."""

    scale: float
    measure: Callable[[str], float]
    most_labels: int
    arrows: bool = True


def draw(
    view: View | Panorama,
    area: Rect,
    style: Style,
    points: NamedPoints,
    boxes: Floats,
    caption: Callable[[int], Sequence[str]],
) -> Drawing:
    """The points' markers, boxes (N, 4), links, edge arrows and labels.

    Points of one object share a colour. Labels stay inside `area`, and the nearest points get theirs first.
    """
    xyz, links = points.xyz, points.links
    hit = view.project(xyz)
    edge = edge_indicators(view, xyz, margin=min(_ARROW_MARGIN * style.scale, min(view.rect[2:]) / 4))
    marked = hit.in_front & _within(hit.xy, view.rect)
    boxed = ~np.isnan(boxes[:, 0])
    pointed = ~marked & np.isfinite(edge.xy[:, 0]) & style.arrows

    marker = _MARKER * style.scale * (1 if marked.sum() <= _CROWD else 0.4)
    heading = np.exp(1j * np.radians(edge.angle[pointed]))
    arrows = heading[:, None, None] * (_ARROW @ (1, 1j)) * style.scale
    link_lines, link_rows = _link_lines(view, xyz, links)
    figures = [
        (boxes[boxed][:, _BOX_EDGES], np.flatnonzero(boxed)),
        (link_lines[:, None], link_rows),
        (
            edge.xy[pointed, None, None] + np.stack([arrows.real, arrows.imag], axis=-1),
            np.flatnonzero(pointed),
        ),
        (hit.xy[marked, None, None] + marker, np.flatnonzero(marked)),
    ]

    anchors = np.where(marked[:, None], hit.xy, boxes[:, :2])
    anchors[pointed] = edge.xy[pointed] + np.stack([heading.real, heading.imag], axis=-1) * -14 * style.scale
    rows = np.flatnonzero(_within(anchors, area))
    rows = rows[np.lexsort((np.abs(hit.depth[rows]), ~marked[rows]))[: style.most_labels]]
    colours = PALETTE[points.owner_of % len(PALETTE)]
    labels, leaders, led_rows = _labels(area, style, rows, anchors, colours, caption)
    figures.append((leaders[:, None], led_rows))
    return Drawing(
        np.concatenate([lines.reshape(-1, 2, 2) for lines, _ in figures]),
        np.concatenate([np.repeat(colours[owners], lines.shape[1], axis=0) for lines, owners in figures]),
        labels,
    )


def outline(rect: Rect) -> Floats:
    """The four sides of a rectangle (4, 2, 2)."""
    return np.array(rect.corners, dtype=np.float64)[_BOX_EDGES]


def _within(xy: Floats, rect: Rect) -> np.ndarray:
    left, top, right, bottom = rect.corners
    return (xy[:, 0] >= left) & (xy[:, 0] <= right) & (xy[:, 1] >= top) & (xy[:, 1] <= bottom)


def _link_lines(view: View | Panorama, points: Floats, links: Indices) -> tuple[Floats, Indices]:
    """Lines between points: cut at the near plane, or in a panorama bent and broken at its seam."""
    ends = points[links]
    if isinstance(view, Panorama):
        shares = np.linspace(0, 1, _LINK_PIECES + 1)[:, None]
        path = view.project(ends[:, :1] + shares * (ends[:, 1:] - ends[:, :1])).xy
        lines = np.stack([path[:, :-1], path[:, 1:]], axis=2).reshape(-1, 2, 2)
        same_side = np.abs(lines[:, 1, 0] - lines[:, 0, 0]) < view.lens_rect.width / 2
        return lines[same_side], np.repeat(links[:, 0], _LINK_PIECES)[same_side]
    ahead = view.to_view_space(ends)[..., 2:] - view.near
    kept = np.any(ahead > 0, axis=(1, 2))
    ends, ahead = ends[kept], ahead[kept]
    share = np.divide(ahead, ahead - ahead[:, ::-1], out=np.zeros_like(ahead), where=ahead < 0)
    return view.project(ends + share * (ends[:, ::-1] - ends)).xy, links[kept, 0]


def _labels(
    area: Rect,
    style: Style,
    rows: Indices,
    anchors: Floats,
    colours: Floats,
    caption: Callable[[int], Sequence[str]],
) -> tuple[list[Label], Floats, Indices]:
    """The labels that fit, and a line from each to its point."""
    space, clear = LabelSpace(area), 6 * style.scale
    spots = anchors[rows].tolist()
    if len(rows) <= _CROWD:
        for x, y in spots:
            space.book(x - clear, y - clear, 2 * clear, 2 * clear)
    labels, leaders, led_rows = [], [], []
    for row, (x, y) in zip(rows.tolist(), spots, strict=True):
        lines = caption(row)
        if not lines:
            continue
        width = max(map(style.measure, lines)) + 2 * PADDING * style.scale
        height = (len(lines) * LINE_HEIGHT + PADDING) * style.scale
        if rect := space.place((x, y), width, height, _LABEL_GAP * style.scale):
            left, top, right, bottom = rect.corners
            labels.append(Label(lines, rect, colours[row]))
            leaders.append([(x, y), (min(max(x, left), right), min(max(y, top), bottom))])
            led_rows.append(row)
    return labels, np.array(leaders, dtype=np.float64).reshape(-1, 2, 2), np.array(led_rows, dtype=np.intp)
