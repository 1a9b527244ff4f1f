"""The four corners of a flat shape."""

from typing import NamedTuple

import numpy as np

from ..geometry import Floats, Indices

_MOST_THICKNESS = 0.002  # of the shape's length
_QUAD_SHARE = 0.999  # of the outline's area, which four of its vertices must enclose to be its corners
_LEAST_RECTANGLE_SHARE = 0.75  # that the outline fills. A disc has more, and a triangle less.


class Quad(NamedTuple):
    """Corners as sums of vertices, so that they follow a mesh that deforms."""

    vertices: Indices  # (V,)
    weights: Floats  # (4, V)

    def corners(self, values: Floats) -> Floats:
        """(4, k), from the positions or UVs (vertices, k) of the whole mesh."""
        return self.weights @ values[self.vertices]


def find_quad(positions: Floats) -> Quad | None:
    """Corners in a ring: of a four-sided outline, or else of the rectangle around a rounded one."""
    if len(positions) < 4:
        return None
    centred = positions.astype(np.float64) - positions.mean(axis=0, dtype=np.float64)
    in_own_axes = centred @ np.linalg.eigh(centred.T @ centred)[1]
    thickness, width, length = np.ptp(in_own_axes, axis=0)
    if width <= 1e-6 * length or (len(positions) > 4 and thickness > _MOST_THICKNESS * length):
        return None
    outline = _convex_hull(in_own_axes[:, 1:])
    xy = in_own_axes[outline, 1:]
    if len(outline) < 4:
        return None
    sharpest = _widest_four(xy)
    if signed_area(xy[sharpest]) >= _QUAD_SHARE * signed_area(xy):
        return Quad(outline[sharpest], np.eye(4))
    rectangle = _smallest_rectangle(xy)
    if signed_area(xy) < _LEAST_RECTANGLE_SHARE * signed_area(rectangle):
        return None
    weights = np.insert(rectangle, 2, 1, axis=1) @ np.linalg.pinv(np.insert(xy, 2, 1, axis=1))
    return Quad(outline, weights)


def signed_area(ring: Floats) -> Floats:
    """Of polygons (..., corners, 2). Positive for one that runs clockwise where y points down."""
    x, y = ring[..., 0], ring[..., 1]
    return (x * np.roll(y, -1, axis=-1) - y * np.roll(x, -1, axis=-1)).sum(axis=-1) / 2


def _convex_hull(xy: Floats) -> Indices:
    """In a ring of positive area, by Quickhull."""
    slack = 1e-6 * np.ptp(xy, axis=0).max() ** 2  # what rounding does to points on an edge

    def from_to(first: int, last: int, among: Indices) -> list[int]:
        (x, y), offsets = xy[last] - xy[first], xy[among] - xy[first]
        outside = offsets[:, 0] * y - offsets[:, 1] * x
        if not (outside > slack).any():
            return [first]
        farthest, among = int(among[outside.argmax()]), among[outside > slack]
        return from_to(first, farthest, among) + from_to(farthest, last, among)

    first = int(np.linalg.norm(xy - xy[0], axis=1).argmax())
    last, everything = int(np.linalg.norm(xy - xy[first], axis=1).argmax()), np.arange(len(xy))
    return np.array(from_to(first, last, everything) + from_to(last, first, everything))


def _widest_four(ring: Floats) -> Indices:
    """What is left after dropping, one by one, the vertex that adds the least area."""
    kept = np.arange(len(ring))
    while len(kept) > 4:
        ears = ring[np.stack([np.roll(kept, 1), kept, np.roll(kept, -1)], axis=1)]
        kept = np.delete(kept, signed_area(ears).argmin())
    return kept


def _smallest_rectangle(ring: Floats) -> Floats:
    """One of its sides lies along an edge of the convex ring."""
    edges = np.roll(ring, -1, axis=0) - ring
    along = edges / np.linalg.norm(edges, axis=1, keepdims=True)
    axes = np.stack([along, along[:, ::-1] * (-1, 1)], axis=1)
    turned = ring @ axes.transpose(0, 2, 1)
    best = np.ptp(turned, axis=1).prod(axis=1).argmin()
    (left, low), (right, high) = turned[best].min(axis=0), turned[best].max(axis=0)
    return np.array([(left, low), (right, low), (right, high), (left, high)]) @ axes[best]
