"""Scene geometry as arrays: shapes that are stored once, and the places where they stand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Indices

# Vertices transformed at once: enough to hide numpy's overhead, few enough for the cache.
_VERTICES_PER_BATCH = 1 << 16


def _draft_mesh() -> tuple[NDArray[np.float32], Indices]:
    """A cube whose every face is a fan of eight triangles around its centre."""
    points = np.array([point for point in product((-1, 0, 1), repeat=3) if any(point)])
    faces, edges, corners = (np.flatnonzero(np.abs(points).sum(axis=1) == n) for n in (1, 2, 3))
    beside = np.abs(points[:, None] - points).sum(axis=2) == 1
    fans = [(f, e, c) for f, e, c in product(faces, edges, corners) if beside[f, e] and beside[e, c]]
    return points.astype(np.float32), np.array(fans)


_DRAFT_DIRECTIONS, _DRAFT_TRIANGLES = _draft_mesh()


class Shape:
    """Vertices (V, 3), and triangles (T, 3) that are fetched only if the shape has to be clipped.

    A line is the triangle (a, b, b).
    """

    def __init__(self, vertices: NDArray[np.floating], triangles: Callable[[], Indices]) -> None:
        self.vertices = vertices
        self._fetch_triangles = triangles

    @cached_property
    def triangles(self) -> Indices:
        return self._fetch_triangles()

    @cached_property
    def draft(self) -> Shape:
        """At most 26 vertices: those farthest towards the faces, edges and corners of its 3D box."""
        if len(self.vertices) <= len(_DRAFT_DIRECTIONS):
            return self
        columns = np.ascontiguousarray(self.vertices.T)
        directions = _DRAFT_DIRECTIONS / np.maximum(np.ptp(columns, axis=1), 1e-20)
        return Shape(self.vertices[(directions @ columns).argmax(axis=1)], lambda: _DRAFT_TRIANGLES)


class ShapeSet:
    """Shapes of about the same size stacked together, so that one matrix product places many."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.shapes = shapes
        by_length = defaultdict(list)
        for index, shape in enumerate(shapes):
            count = len(shape.vertices)
            step = 1 << max(0, count.bit_length() - 4)
            by_length[-(-count // step) * step].append(index)
        self.stacks: list[NDArray[np.float32]] = []
        self.stack_of, self.slot_of = np.zeros((2, len(shapes)), np.intp)
        for length, members in by_length.items():
            stack = np.ones((len(members), 4, length), np.float32)
            for slot, index in enumerate(members):
                columns = shapes[index].vertices.T
                stack[slot, :3, : columns.shape[1]] = columns
                stack[slot, :3, columns.shape[1] :] = columns[:, :1]  # a repeat changes no bound
            self.stack_of[members], self.slot_of[members] = len(self.stacks), range(len(members))
            self.stacks.append(stack)


@dataclass(frozen=True, eq=False)
class PlacedShapes:
    """Shapes placed in the world: number i is `shapes[shape_of[i]]` under `matrices[i]` (4, 4)."""

    shapes: ShapeSet
    shape_of: Indices
    matrices: Floats
    sources: Indices
    """Where each came from, in the numbering of whoever read the scene."""

    def only(self, chosen: NDArray[np.bool_]) -> PlacedShapes:
        return PlacedShapes(self.shapes, self.shape_of[chosen], self.matrices[chosen], self.sources[chosen])

    def __len__(self) -> int:
        return len(self.shape_of)

    def transformed(self, matrices: np.ndarray, chosen: Indices) -> Iterator[tuple[Indices, np.ndarray]]:
        """Batches of the chosen shapes (K,) with their vertices (K, 3, V) under `matrices` (P, 3, 4)."""
        stack_of = self.shapes.stack_of[self.shape_of[chosen]]
        for number in np.unique(stack_of):
            stack, members = self.shapes.stacks[number], chosen[stack_of == number]
            step = max(1, _VERTICES_PER_BATCH // stack.shape[2])
            for start in range(0, len(members), step):
                batch = members[start : start + step]
                slots = self.shapes.slot_of[self.shape_of[batch]]
                in_order = bool((np.diff(slots) == 1).all())
                vertices = stack[slots[0] : slots[-1] + 1] if in_order else stack[slots]
                yield batch, matrices[batch] @ vertices.astype(matrices.dtype, copy=False)

    def triangles(self, batch: Indices, stride: int) -> Indices:
        """The triangles (T, 3) of a batch, as indices into its vertices laid end to end."""
        lists = [self.shapes.shapes[shape].triangles for shape in self.shape_of[batch].tolist()]
        starts = np.repeat(np.arange(len(lists)) * stride, list(map(len, lists)))
        return np.concatenate(lists) + starts[:, None]

    def relative_to(self, eye: Sequence[float], linear: Floats) -> Floats:
        """Matrices (P, 3, 4) from each shape's own space to `linear @ (point - eye)`."""
        placed = self.matrices[:, :3].copy()
        placed[:, :, 3] -= eye
        return linear @ placed


def grow_bounds(bounds: Floats, groups: Indices, low: Floats, high: Floats) -> None:
    """Widen `bounds[groups]`, each its minima and then its maxima. NaN stands for nothing."""
    if not len(groups):
        return
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    rows, axes = groups[order[starts]], low.shape[1]
    bounds[rows, :axes] = np.fmin(bounds[rows, :axes], np.fmin.reduceat(low[order], starts))
    bounds[rows, axes:] = np.fmax(bounds[rows, axes:], np.fmax.reduceat(high[order], starts))


def merge_bounds(bounds: Floats, groups: Indices, count: int) -> Floats:
    """For each of `count` groups, the bounds around those of its members."""
    merged = np.full((count, bounds.shape[1]), np.nan)
    grow_bounds(merged, groups, *np.hsplit(bounds, 2))
    return merged


def local_bounds(placed: PlacedShapes, matrices: Floats) -> Floats:
    """Each shape's minima and maxima (P, 6) under `matrices` (P, 3, 4)."""
    bounds = np.empty((len(placed), 6))
    for batch, vertices in placed.transformed(matrices, np.arange(len(placed))):
        bounds[batch] = np.hstack([np.fmin.reduce(vertices, axis=2), np.fmax.reduce(vertices, axis=2)])
    return bounds
