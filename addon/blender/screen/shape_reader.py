"""The evaluated geometry of chosen objects, instances included, as shapes and parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import bmesh
import numpy as np

from ...core.geometry import BOX_TRIANGLES, Indices
from ...core.screen.shapes import PlacedShapes, Shape, ShapeSet
from ..arrays import read_array, read_matrices, read_positions
from ..scene.drawings import drawing_mesh
from ..scene.instances import Drawable, Instances, read_instances
from ..scene.members import Role
from ..scene.strands import Strands, read_strands

# The overlay reads this many of a particle system's hairs.
_MOST_VIEWPORT_HAIRS = 2000


@dataclass(frozen=True, eq=False)
class InstanceShapes:
    instances: Instances  # its own matrices are those of an earlier frame
    matrices: np.ndarray  # for each row of `instances`
    placed: PlacedShapes
    row_of: Indices  # of each part. A point cloud is one row, with a part for each point.


class Changes:
    """The objects, by session_uid, whose geometry a depsgraph has evaluated anew, and those that moved."""

    def __init__(self) -> None:
        self.reshaped: set[int] = set()
        self.moved: set[int] = set()

    def add(self, depsgraph: Any, *, moves: bool = False) -> "Changes":
        for update in depsgraph.updates:
            if update.is_updated_geometry:
                self.reshaped.add(update.id.original.session_uid)
            elif moves and update.is_updated_transform:
                self.moved.add(update.id.original.session_uid)
        return self


class _Known(NamedTuple):
    """What was read from one piece of evaluated data."""

    users: tuple[int, int]  # the object and its instancer, either of which may make the data anew
    shape: Shape
    spheres: np.ndarray | None


class ShapeReader:
    """Reads the same objects again and again, and keeps what has not changed.

    Triangles are read when first used, which has to be while their mesh is still the evaluated one.
    """

    def __init__(
        self, roles: Mapping[Any, Role], counts: Callable[[Drawable], bool], *, with_looks: bool = False
    ) -> None:
        self._roles, self._counts, self._with_looks = roles, counts, with_looks
        self._known: dict[int, _Known] = {}
        self._shapes = ShapeSet([])
        self._listing: list[Any] = []

    def read(self, depsgraph: Any, changes: Changes | None = None) -> InstanceShapes:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        count = len(depsgraph.object_instances)
        listing = _listing(depsgraph, count)
        if changes is None or changes.reshaped or listing != self._listing:
            kept = self._known.items() if changes else ()
            self._survey(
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

    def _survey(self, depsgraph: Any, unchanged: dict[int, _Known]) -> None:
        instances = read_instances(depsgraph, self._roles, with_looks=self._with_looks)
        most_hairs = _MOST_VIEWPORT_HAIRS if depsgraph.mode == "VIEWPORT" else None
        self._known = {}
        shapes: dict[Shape, int] = {}
        shape_of = np.full(len(instances.drawables), -1)
        for number, drawable in enumerate(instances.drawables):
            if not self._counts(drawable):
                continue
            if drawable.key not in self._known:
                users = drawable.source.original.session_uid, drawable.owner.session_uid
                known = unchanged.get(drawable.key)
                self._known[drawable.key] = (
                    known if known and known.users == users else _Known(users, *_shape(drawable, most_hairs))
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


def _listing(depsgraph: Any, count: int) -> list[Any]:
    """Changes whenever objects or instances come, go or stop showing, and is quick to read."""
    objects, instances = depsgraph.objects, depsgraph.object_instances
    pointers = [obj.as_pointer() for obj in objects]
    listed = len(pointers)
    fields = [
        *(
            (objects, name, np.empty(listed, bool))
            for name in ("visible_camera", "is_holdout", "is_shadow_catcher")
        ),
        (instances, "show_self", np.empty(count, bool)),
    ]
    if count > listed:
        fields.append((instances, "random_id", np.empty(count, np.uint32)))
    for collection, name, values in fields:
        collection.foreach_get(name, values)
    return [*pointers, *(values.tobytes() for _, _, values in fields)]


def _shape(drawable: Drawable, most_hairs: int | None) -> tuple[Shape, np.ndarray | None]:
    """Its shape, and for a point cloud the matrices that put a sphere on each point."""
    if drawable.kind == "mesh":
        shape = _mesh_shape(drawable.data)
        if drawable.is_editing:
            _ = shape.triangles
        return shape, None
    if drawable.kind == "Grease Pencil":
        vertices, triangles = drawing_mesh(drawable)
        return Shape(vertices, lambda: triangles), None
    if drawable.kind == "volume":
        corners = np.array(drawable.bounds)
        return Shape(corners if np.ptp(corners, axis=0).any() else corners[:0], lambda: BOX_TRIANGLES), None
    strands = read_strands(drawable, most_hairs)
    if drawable.kind != "point cloud" or not len(strands.points):
        return _hair_shape(strands), None
    spheres = np.eye(4) * strands.radii[:, None, None]
    spheres[:, :3, 3], spheres[:, 3, 3] = strands.points, 1
    return _unit_sphere(4 if len(spheres) <= 10_000 else 2), spheres


def _indices(collection: Any, name: str, width: int = 1) -> np.ndarray:
    return read_array(collection, name, width, np.int32).ravel()


def _mesh_shape(mesh: Any) -> Shape:
    vertices = read_positions(mesh)
    if not len(mesh.loops):
        return Shape(vertices, lambda: _indices(mesh.edges, "vertices", 2).reshape(-1, 2)[:, [0, 1, 1]])
    corners = _indices(mesh.attributes[".corner_vert"].data, "value")
    used = np.zeros(len(vertices), bool)
    used[corners] = True
    if not used.all():
        vertices[~used] = vertices[corners[0]]  # stray vertices do not render
    return Shape(vertices, lambda: corners[_indices(mesh.loop_triangles, "loops", 3)].reshape(-1, 3))


def _hair_shape(strands: Strands) -> Shape:
    """Six lines along each strand's control points, a radius away along each axis."""
    sides = np.vstack([np.eye(3, dtype=np.float32), -np.eye(3, dtype=np.float32)])
    points, radii, starts = strands

    def lines() -> Indices:
        continuing = np.setdiff1d(np.arange(len(points)), starts)
        ends: Indices = continuing[:, None] + np.array([-1, 0, 0])
        return (ends + len(points) * np.arange(6)[:, None, None]).reshape(-1, 3)

    return Shape((points + sides[:, None] * radii[:, None]).reshape(-1, 3), lines)


@cache
def _unit_sphere(subdivisions: int) -> Shape:
    mesh: Any = bmesh.new()
    bmesh.ops.create_icosphere(mesh, subdivisions=subdivisions, radius=1.0)
    mesh.verts.index_update()
    vertices = np.array([vertex.co for vertex in mesh.verts])
    triangles = np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    mesh.free()
    vertices /= np.linalg.norm(vertices[triangles].mean(axis=1), axis=1).mean()  # faces touch the sphere
    return Shape(vertices, lambda: triangles)
