"""Keep an impostor right when its transform is applied, or its origin is moved.

The material works in bake space. Each vertex remembers its place there, which gives the way back from the
mesh's own space. That is stored in attributes, as its difference from no change: a missing attribute is 0.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import ID, Mesh, MeshVertex
from mathutils import Vector

from ...core.geometry import transform_points
from ..arrays import read_array, write_array
from ..typed import untyped

REST_ATTRIBUTE = "octaview_rest"
ROW_ATTRIBUTES = ("octaview_to_bake_x", "octaview_to_bake_y", "octaview_to_bake_z")
OFFSET_ATTRIBUTE = "octaview_to_bake_offset"
_TOLERANCE = 1e-4
_LANDMARKS = 32


def remember_rest(mesh: Mesh, points: np.ndarray) -> None:
    _write(mesh, REST_ATTRIBUTE, points)


def to_bake_space(mesh: Mesh) -> np.ndarray:
    """(4, 4), as the material has it."""
    matrix = np.eye(4)
    if not mesh.is_editmode and mesh.vertices and OFFSET_ATTRIBUTE in mesh.attributes:
        matrix[:3, :3] += [_read(mesh, name)[0] for name in ROW_ATTRIBUTES]
        matrix[:3, 3] = _read(mesh, OFFSET_ATTRIBUTE)[0]
    return matrix


def fitted_transform(mesh: Mesh) -> np.ndarray | None:
    """(4, 4), from the mesh's space to bake space. None if its vertices have not all moved together."""
    return _fit(_read(mesh, "position"), _read(mesh, REST_ATTRIBUTE))


def landmarks(data: ID) -> list[list[float]]:
    """Some vertices of a source, by which to notice that its own transform has been applied."""
    vertices: Sequence[MeshVertex] = getattr(data, "vertices", ())
    chosen = np.linspace(0, len(vertices) - 1, min(len(vertices), _LANDMARKS)).astype(int).tolist()
    return [list(vertices[index].co) for index in chosen]


def transform_since(data: ID, earlier: list[list[float]]) -> np.ndarray | None:
    """(4, 4): how a source's vertices have all moved since its `landmarks` were taken, if they have."""
    now = landmarks(data)
    return _fit(np.array(earlier), np.array(now)) if now != earlier and len(now) == len(earlier) else None


def _fit(points: np.ndarray, rest: np.ndarray) -> np.ndarray | None:
    """The one matrix that takes the points to `rest`, if there is such."""
    if len(points) < 5:
        return None
    middle = points.mean(0)
    linear, _, rank, _ = np.linalg.lstsq(points - middle, rest - rest.mean(0), rcond=_TOLERANCE)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear.T, rest.mean(0) - middle @ linear
    error = np.abs(transform_points(points, matrix) - rest).max()
    return matrix if rank == 3 and error <= 10 * _TOLERANCE * np.ptp(rest, axis=0).max() else None


def follow_applied_transform(mesh: Mesh) -> bool:
    """Says whether the mesh had been transformed."""
    if mesh.library or mesh.is_editmode or REST_ATTRIBUTE not in mesh.attributes:
        return False
    matrix = fitted_transform(mesh)
    if matrix is None:
        return False
    points = _read(mesh, "position")
    change = transform_points(points, matrix - to_bake_space(mesh))
    if np.abs(change).max() <= _TOLERANCE * np.ptp(points @ matrix[:3, :3].T):
        return False
    for name, row in zip(ROW_ATTRIBUTES, matrix[:3, :3] - np.eye(3), strict=True):
        _write(mesh, name, np.broadcast_to(row, points.shape))
    _write(mesh, OFFSET_ATTRIBUTE, np.broadcast_to(matrix[:3, 3], points.shape))
    turn_outwards(mesh)
    mesh.update()
    return True


def turn_outwards(mesh: Mesh) -> None:
    """A mirroring turns the shell inside out."""
    middle = Vector(_read(mesh, "position").mean(0))
    if sum(face.area * face.normal.dot(face.center - middle) for face in mesh.polygons) < 0:
        mesh.flip_normals()


def _read(mesh: Mesh, name: str) -> np.ndarray:
    return read_array(untyped(mesh.attributes[name]).data, "vector", 3).astype(float)


def _write(mesh: Mesh, name: str, values: np.ndarray) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
    write_array(untyped(attribute).data, "vector", values.astype(np.float32))
