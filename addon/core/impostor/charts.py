"""Lay triangles out in a texture, so that each has texels of its own.

A chart is a connected patch that faces one way along an axis, and is projected along it.
"""

from typing import NamedTuple

import numpy as np

_MARGIN = 2  # texels around a chart
_MOST_LOST = 0.25  # of its texels to another, before a triangle gets a chart to itself


class Charts(NamedTuple):
    size: tuple[int, int]  # width and height
    texel: float  # its width on the surface
    chart: np.ndarray  # (n,) of each triangle
    corners: np.ndarray  # (n, 3, 2) in texels


class Texels(NamedTuple):
    places: np.ndarray  # (m,) counted row by row
    triangles: np.ndarray  # (m,)
    weights: np.ndarray  # (m, 3) barycentric


def lay_out(
    corners: np.ndarray, points: np.ndarray, normals: np.ndarray, texel: float, largest: int
) -> tuple[Charts, Texels] | None:
    """Of triangles (n, 3, 3), whose corners meet where their `points` (n, 3) are the same number.

    The texel grows until no side is over `largest`. None if the margins alone would take too much.
    """
    axis = np.abs(normals).argmax(1)
    facing = 2 * axis + (normals[np.arange(len(axis)), axis] < 0)
    flat = np.take_along_axis(corners, ((axis[:, None] + (1, 2)) % 3)[:, None], axis=2).astype(float)
    chart = _connected(points.astype(np.int64) * 6 + facing[:, None])
    if not (charts := _packed(flat, chart, texel, largest)):
        return None
    texels, lost = _rasterised(charts)
    if lost.any():  # a patch that winds round lies on itself
        chart[lost] = chart.max() + 1 + np.arange(np.count_nonzero(lost))
        if not (charts := _packed(flat, chart, texel, largest)):
            return None
        texels = _rasterised(charts)[0]
    return charts, texels


def _connected(points: np.ndarray) -> np.ndarray:
    """For each triangle, a number that it shares with all that it is joined to."""
    points = np.unique(points, return_inverse=True)[1].reshape(-1, 3)
    leaders = np.arange(points.max() + 1)
    while not ((found := leaders[points]) == found[:, :1]).all():
        np.minimum.at(leaders, found.ravel(), found.min(1).repeat(3))
        while not np.array_equal(higher := leaders[leaders], leaders):
            leaders = higher
    return found[:, 0]


def _packed(flat: np.ndarray, chart: np.ndarray, texel: float, largest: int) -> Charts | None:
    chart = np.unique(chart, return_inverse=True)[1]
    order = np.argsort(chart, kind="stable")
    starts = np.flatnonzero(np.diff(chart[order], prepend=-1))
    if len(starts) * (2 * _MARGIN + 1) ** 2 > largest**2 / 2:
        return None
    low = np.minimum.reduceat(flat.min(1)[order], starts)
    extents = np.maximum.reduceat(flat.max(1)[order], starts) - low
    flat = flat - low[chart, None]
    stands = extents[:, 1] > extents[:, 0]
    flat[stands[chart]], extents[stands] = flat[stands[chart], :, ::-1], extents[stands, ::-1]
    while True:
        places, size = _shelved(np.ceil(extents / texel).astype(int).clip(1) + 2 * _MARGIN)
        if max(size) <= largest:
            return Charts(size, texel, chart, flat / texel + places[chart, None] + _MARGIN)
        texel *= max(max(size) / largest, 1.03)


def _shelved(boxes: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The corner of each, and the size of the whole, in the fours that compressed textures come in."""
    order = np.argsort(-boxes[:, 1], kind="stable")
    width = max(boxes[:, 0].max(), int(1.15 * np.sqrt(boxes.prod(1).sum())))
    edges = np.concatenate([[0], np.cumsum(boxes[order, 0])])
    places, first, top = np.empty_like(boxes), 0, 0
    while first < len(order):
        end = int(np.searchsorted(edges, edges[first] + width, "right")) - 1
        places[order[first:end], 0], places[order[first:end], 1] = edges[first:end] - edges[first], top
        first, top = end, top + boxes[order[first], 1]
    width, height = (-(-(places + boxes).max(0) // 4) * 4).tolist()
    return places, (width, height)


def _rasterised(charts: Charts) -> tuple[Texels, np.ndarray]:
    """Also which triangles lie under others."""
    corners, (width, height) = charts.corners, charts.size
    of_row, rows = _spans(corners[..., 1].min(1), corners[..., 1].max(1))
    start = corners[of_row]
    step = np.roll(start, 1, axis=1) - start
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (rows[:, None] + 0.5 - start[..., 1]) / step[..., 1]
        crossings = np.where((along >= 0) & (along <= 1), start[..., 0] + along * step[..., 0], np.nan)
    ends = (np.nan_to_num(end.reduce(crossings, axis=1)) for end in (np.fmin, np.fmax))
    row, columns = _spans(*ends)
    drawn, places = of_row[row], rows[row] * width + columns
    owners = np.full(width * height, -1, np.int32)
    # What is thinner than a texel takes the one at its middle, if that stays free.
    owners[corners.mean(1).astype(int) @ (1, width)] = np.arange(len(corners))
    owners[places] = drawn
    counts, lost = (
        np.bincount(each, minlength=len(corners)) for each in (drawn, drawn[owners[places] != drawn])
    )
    places = np.flatnonzero(owners >= 0)
    weights = _weights(corners, owners[places], places % width + 0.5, places // width + 0.5)
    return Texels(places, owners[places], weights), lost > _MOST_LOST * counts + 1


def _spans(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every texel whose centre lies in one of the ranges: the range, and the texel."""
    first, end = (np.ceil(bound - 0.5).astype(np.int32) for bound in (low, high))
    counts = end - first
    ranges = np.arange(len(counts), dtype=np.int32).repeat(counts)
    return ranges, np.arange(len(ranges), dtype=np.int32) + (end - np.cumsum(counts, dtype=np.int32))[ranges]


def _weights(corners: np.ndarray, triangles: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Kept a little inside, so that a ray to that point meets this triangle."""
    (ux, uy), (vx, vy) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
    area = ux * vy - uy * vx
    area[area == 0] = np.inf
    x, y = x - corners[triangles, 0, 0], y - corners[triangles, 0, 1]
    second = x * (vy / area)[triangles] - y * (vx / area)[triangles]
    third = y * (ux / area)[triangles] - x * (uy / area)[triangles]
    weights = np.stack([1 - second - third, second, third], axis=1, dtype=np.float32).clip(1e-4, 1)
    return weights / (weights @ np.ones(3, np.float32))[:, None]
