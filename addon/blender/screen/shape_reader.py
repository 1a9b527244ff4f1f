"""The evaluated geometry of chosen objects, instances included, as placed shapes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.geometry import Indices
from ...core.screen.shapes import PlacedShapes, Shape, ShapeSet
from ..arrays import read_matrices
from ..scene.instances import Drawable, Instances, read_instances
from ..scene.members import Role
from .changes import Changes, depsgraph_listing
from .drawable_shapes import read_shape

# The overlay reads this many of a particle system's hairs.
_MOST_VIEWPORT_HAIRS = 2000


@dataclass(frozen=True, eq=False)
class InstanceShapes:
    instances: Instances  # its own matrices are those of an earlier frame
    matrices: np.ndarray  # for each row of `instances`
    placed: PlacedShapes
    row_of: Indices  # of each placed shape. A point cloud is one row, with a sphere for each point.


class _Known(NamedTuple):
    """What was read from one piece of evaluated data."""

    users: tuple[int, int]
    shape: Shape
    spheres: np.ndarray | None


class ShapeReader:
    """Reads the same objects again and again, and keeps what has not changed.

    It leaves out a drawable unless `counts` says so, which sees its materials if `with_looks`.
    Triangles are read when first used, which has to be while their mesh is still the evaluated one.
    """

    def __init__(
        self, roles: Mapping[Object, Role], counts: Callable[[Drawable], bool], *, with_looks: bool = False
    ) -> None:
        self._roles, self._counts, self._with_looks = roles, counts, with_looks
        self._known: dict[int, _Known] = {}
        self._shapes = ShapeSet([])
        self._listing: list[int | bytes] = []

    def read(self, depsgraph: Depsgraph, changes: Changes | None = None) -> InstanceShapes:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        count = len(depsgraph.object_instances)
        listing = depsgraph_listing(depsgraph, count)
        if changes is None or changes.reshaped or listing != self._listing:
            kept = self._known.items() if changes else ()
            self._read_shapes(
                depsgraph, {k: v for k, v in kept if changes and changes.reshaped.isdisjoint(v.users)}
            )
            self._listing = listing

        entries = self._instances.entries
        row_matrices = read_matrices(depsgraph.object_instances, count)[entries]
        counts = np.ones(len(entries), np.intp)
        counts[list(self._clouds)] = [len(spheres) for spheres in self._clouds.values()]
        row_of = np.repeat(np.arange(len(counts)), counts)
        matrices, ends = row_matrices[row_of], np.cumsum(counts)
        for row, spheres in self._clouds.items():
            matrices[ends[row] - len(spheres) : ends[row]] = row_matrices[row] @ spheres
        placed = PlacedShapes(self._shapes, self._shape_of[row_of], matrices, entries[row_of])
        return InstanceShapes(self._instances, row_matrices, placed, row_of)

    def _read_shapes(self, depsgraph: Depsgraph, unchanged: dict[int, _Known]) -> None:
        instances = read_instances(depsgraph, self._roles, with_looks=self._with_looks)
        most_hairs = _MOST_VIEWPORT_HAIRS if depsgraph.mode == "VIEWPORT" else None
        self._known = {}
        shapes: dict[Shape, int] = {}
        shape_of = np.full(len(instances.drawables), -1)
        for number, drawable in enumerate(instances.drawables):
            if not self._counts(drawable):
                continue
            if drawable.key not in self._known:
                known = unchanged.get(drawable.key)
                self._known[drawable.key] = (
                    known
                    if known and known.users == drawable.users
                    else _Known(drawable.users, *read_shape(drawable, most_hairs))
                )
            shape = self._known[drawable.key].shape
            if len(shape.vertices):
                shape_of[number] = shapes.setdefault(shape, len(shapes))
        self._instances = instances = instances.only(shape_of[instances.drawable_of] >= 0)
        self._shape_of = shape_of[instances.drawable_of]
        self._clouds: dict[int, np.ndarray] = {
            row: spheres
            for drawable in instances.drawables
            if drawable.kind == "point cloud" and drawable in instances.rows
            if (spheres := self._known[drawable.key].spheres) is not None
            for row in instances.rows[drawable].tolist()
        }
        if list(shapes) != self._shapes.shapes:
            self._shapes = ShapeSet(list(shapes))
