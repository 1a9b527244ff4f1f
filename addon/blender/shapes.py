"""The evaluated geometry of chosen objects, instances included, as shapes and parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import bmesh
import numpy as np

from ..core.shapes import Indices, Parts, Shape, ShapeSet
from .arrays import read_array

#: The corners of a box, in the order of `Object.bound_box`, as picks between its minimum and maximum.
BOX_CORNERS = np.array(
    [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (1, 1, 0)]
)
_BOX_SIDES = np.array([(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (3, 2, 6, 7), (0, 3, 7, 4), (1, 2, 6, 5)])
# Curves, text and metaballs are absent: the depsgraph lists their meshes as instances.
_SOLID_TYPES = {"MESH", "CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}
_UNUSED_ID = 2**31 - 1


class Piece(NamedTuple):
    """One entry of the depsgraph: an object's own geometry, or one of its instances."""

    owner: int
    data: Any
    source: str  # the instanced object's name, and the instance's place: only where asked for
    place: str
    category: str


@dataclass(frozen=True, eq=False)
class Geometry:
    pieces: list[Piece]
    piece_matrices: np.ndarray
    parts: Parts
    piece_of: Indices  # a point cloud is one piece, with a part for each point
    owner_of: Indices


def read_matrices(collection: Any, count: int, name: str = "matrix_world") -> np.ndarray:
    matrices = np.empty((count, 4, 4), np.float32)
    collection.foreach_get(name, matrices.reshape(-1))
    return matrices.transpose(0, 2, 1).astype(np.float64, order="C")


def read_vectors(collection: Any, name: str) -> np.ndarray:
    return read_array(collection, name, 3)


def read_positions(data: Any) -> np.ndarray:
    """The vertices or points (V, 3) of a mesh, hair or point cloud. Other data has none."""
    attribute = data.attributes.get("position") if hasattr(data, "attributes") else None
    return np.empty((0, 3), np.float32) if attribute is None else read_vectors(attribute.data, "vector")


def solid_mesh(obj: Any) -> Any:
    """An evaluated object's mesh. In Edit Mode that is an empty shell until it is asked for."""
    mesh = obj.data
    return mesh if len(mesh.vertices) or not mesh.is_editmode else obj.to_mesh()


def category(obj: Any) -> str:
    """An object's class in a labelled data set: its `category` property, or its name without ".001"."""
    stem, _, number = obj.name.rpartition(".")
    return str(obj.get("category", stem if stem and number.isdigit() else obj.name))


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


class GeometryReader:
    """Reads the same objects again and again, and keeps what has not changed.

    Triangles are read when first used, which has to be while their mesh is still the evaluated one.
    """

    def __init__(self, objects: Sequence[Any], *, describe_instances: bool = False) -> None:
        self._owners = {obj.session_uid: index for index, obj in enumerate(objects)}
        self._describe_instances = describe_instances
        self._known: dict[int, _Known] = {}
        self._shapes = ShapeSet([])
        self._listing: list[Any] = []

    def read(self, depsgraph: Any, changes: Changes | None = None) -> Geometry:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        instances = depsgraph.object_instances
        count = len(instances)
        listing = _listing(depsgraph, count)
        if changes is None or changes.reshaped or listing != self._listing:
            kept = self._known.items() if changes else ()
            self._survey(
                instances, {k: v for k, v in kept if changes and changes.reshaped.isdisjoint(v.users)}
            )
            self._listing = listing

        piece_matrices = read_matrices(instances, count)[self._entries]
        counts = np.ones(len(self._pieces), np.intp)
        counts[list(self._clouds)] = [len(spheres) for spheres in self._clouds.values()]
        piece_of = np.repeat(np.arange(len(counts)), counts)
        matrices, ends = piece_matrices[piece_of], np.cumsum(counts)
        for piece, spheres in self._clouds.items():
            matrices[ends[piece] - len(spheres) : ends[piece]] = piece_matrices[piece] @ spheres
        parts = Parts(self._shapes, self._shape_of[piece_of], matrices, self._entries[piece_of])
        return Geometry(self._pieces, piece_matrices, parts, piece_of, self._owner_of[piece_of])

    def _survey(self, instances: Any, unchanged: dict[int, _Known]) -> None:
        self._known = {}
        self._pieces: list[Piece] = []
        self._clouds: dict[int, np.ndarray] = {}
        shapes: dict[Shape, int] = {}
        rows: list[tuple[int, int, int]] = []
        for entry, instance in enumerate(instances):
            obj, parent = instance.object, instance.parent
            owner_uid = (parent or obj).original.session_uid
            owner = self._owners.get(owner_uid)
            if (
                owner is None
                or obj.type not in _SOLID_TYPES
                or not (instance.show_self and is_seen(instance))
            ):
                continue
            data = solid_mesh(obj) if obj.type == "MESH" else obj.data
            key = data.as_pointer()
            if key not in self._known:
                users, known = (obj.original.session_uid, owner_uid), unchanged.get(key)
                self._known[key] = (
                    known if known and known.users == users else _Known(users, *_shape(obj, data))
                )
            _, shape, spheres = self._known[key]
            if len(shape.vertices):
                if spheres is not None:
                    self._clouds[len(rows)] = spheres
                described = _described(instance) if self._describe_instances and parent else ("", "", "")
                self._pieces.append(Piece(owner, data, *described))
                rows.append((entry, shapes.setdefault(shape, len(shapes)), owner))
        self._entries, self._shape_of, self._owner_of = np.array(rows, np.intp).reshape(-1, 3).T
        if list(shapes) != self._shapes.shapes:
            self._shapes = ShapeSet(list(shapes))


def is_seen(instance: Any) -> bool:
    """Whether camera rays meet an entry of the depsgraph."""
    return instance.object.visible_camera and not (instance.parent and not instance.parent.visible_camera)


def _listing(depsgraph: Any, count: int) -> list[Any]:
    """Changes whenever objects or instances come, go or stop showing, and is quick to read."""
    objects, instances = depsgraph.objects, depsgraph.object_instances
    pointers = [obj.as_pointer() for obj in objects]
    listed = len(pointers)
    fields = [
        (objects, "visible_camera", np.empty(listed, bool)),
        (instances, "show_self", np.empty(count, bool)),
    ]
    if count > listed:
        fields.append((instances, "random_id", np.empty(count, np.uint32)))
    for collection, name, values in fields:
        collection.foreach_get(name, values)
    return [*pointers, *(values.tobytes() for _, _, values in fields)]


def _described(instance: Any) -> tuple[str, str, str]:
    source, parent = instance.instance_object.original, instance.parent.original
    if source == parent and parent.type in ("CURVE", "FONT", "SURFACE", "META") and not parent.modifiers:
        return "", "", ""  # only its own mesh
    place = ".".join(str(index) for index in reversed(instance.persistent_id) if index != _UNUSED_ID)
    return "" if source == parent else source.name, place or "0", category(source)


def _shape(obj: Any, data: Any) -> tuple[Shape, np.ndarray | None]:
    """The shape of some data, and for a point cloud the matrices that put a sphere on each point."""
    if obj.type == "MESH":
        return _mesh_shape(data), None
    if obj.type == "CURVES":
        return _hair_shape(data), None
    if obj.type == "POINTCLOUD":
        centres = read_positions(data)
        radii = _radii(data)
        spheres = np.eye(4) * radii[:, None, None]
        spheres[:, :3, 3], spheres[:, 3, 3] = centres, 1
        return (
            (_unit_sphere(4 if len(centres) <= 10_000 else 2), spheres)
            if len(centres)
            else (Shape(centres, _no_triangles), None)
        )
    corners = np.array(obj.bound_box)
    sides = _BOX_SIDES[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)
    return Shape(corners if np.ptp(corners, axis=0).any() else corners[:0], lambda: sides), None


def _no_triangles() -> Indices:
    return np.empty((0, 3), np.int32)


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


def _radii(data: Any) -> np.ndarray:
    attribute = data.attributes.get("radius")
    radii = np.full(len(data.points), 0.01, np.float32)
    if attribute and attribute.domain == "POINT" and attribute.data_type == "FLOAT":
        attribute.data.foreach_get("value", radii)
    return radii


def _hair_shape(curves: Any) -> Shape:
    """Six lines along each strand's control points, a radius away along each axis."""
    sides = np.vstack([np.eye(3, dtype=np.float32), -np.eye(3, dtype=np.float32)])
    points = read_positions(curves)

    def lines() -> Indices:
        offsets = _indices(curves.curve_offset_data, "value")
        continuing = np.setdiff1d(np.arange(len(points)), offsets)
        return ((continuing[:, None] + (-1, 0, 0)) + len(points) * np.arange(6)[:, None, None]).reshape(-1, 3)

    return Shape((points + sides[:, None] * _radii(curves)[:, None]).reshape(-1, 3), lines)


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
