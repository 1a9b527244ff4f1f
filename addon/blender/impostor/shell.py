"""The impostor's mesh: a convex shell around the model, and a wrap just outside that shades it in Cycles."""

from functools import lru_cache
from typing import NamedTuple

import bmesh
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...core.geometry import box_corners
from ...core.impostor.hull import Hull
from ...core.impostor.proxies import section, shell_planes
from ...formats.impostor.sidecar import Sidecar
from ..arrays import write_array
from ..typed import present, untyped
from .applied_transforms import REST_ATTRIBUTE, fitted_transform, remember_rest, to_bake_space, turn_outwards

# Says which part a face is. The impostor's material hides the wrap, and shows the floor to shadows alone.
FLOOR_ATTRIBUTE = "octaview_floor"
_SIDE, _FLOOR, _WRAP = 0.0, 1.0, 2.0
# Of the radius: how far above the ground the floor lies, and how thin a sliver of the shell is dropped.
_FLOOR_HEIGHT, _WELD = 0.01, 1e-6
WRAP_GAP = 0.006  # likewise


class Shape(NamedTuple):
    points: np.ndarray  # in bake space
    loops: list[list[int]]
    parts: list[float]  # for each face


def shape_shell(mesh: Mesh, sidecar: Sidecar, wrap_slot: int | None) -> None:
    """Replace the mesh's geometry. Weights, attributes and shape keys pass on from the nearest of the old.

    `wrap_slot` is the index of the wrap's material. Without one there is no wrap.
    """
    points, loops, parts = _shape(sidecar, is_wrapped=wrap_slot is not None)
    from_bake_space = Matrix(np.linalg.inv(to_bake_space(mesh)).tolist())
    shell = bmesh.new()
    shell.from_mesh(mesh)
    old_vertices, old_faces = list(shell.verts), list(shell.faces)
    vertices = []
    for point in points:
        place = from_bake_space @ Vector(point)
        nearest = min(old_vertices, key=lambda old: (old.co - place).length_squared, default=None)
        if nearest is None:
            vertices.append(shell.verts.new(place[:]))
            continue
        vertices.append(shell.verts.new(place[:], nearest))
        for key in shell.verts.layers.shape.values():
            vertices[-1][key] = nearest[key] + place - nearest.co
    middles = {face: face.calc_center_median() for face in old_faces if face.material_index != wrap_slot}
    for loop, part in zip(loops, parts, strict=True):
        face = shell.faces.new([vertices[index] for index in loop])
        if middles:
            middle = face.calc_center_median()
            closest = min(middles, key=lambda old: (middles[old] - middle).length_squared)
            face.copy_from_face_interp(closest, False)
        if part == _WRAP:
            face.material_index = present(wrap_slot)
    bmesh.ops.delete(shell, geom=[*old_vertices], context="VERTS")
    shell.to_mesh(mesh)
    shell.free()
    floor = mesh.attributes.get(FLOOR_ATTRIBUTE) or mesh.attributes.new(FLOOR_ATTRIBUTE, "FLOAT", "FACE")
    write_array(untyped(floor).data, "value", np.array(parts, np.float32))
    remember_rest(mesh, points)
    turn_outwards(mesh)
    mesh.update()


def is_reshaped(mesh: Mesh, corners: int | None, radius: float) -> bool:
    """Whether the user has modelled on a shell that had that many face corners, where that is known."""
    if REST_ATTRIBUTE in mesh.attributes:
        return len(mesh.loops) != corners or fitted_transform(mesh) is None
    return any(
        abs((mesh.vertices[index].co - face.center).dot(face.normal)) > 1e-3 * radius
        for face in mesh.polygons
        for index in untyped(face.vertices)
    )


def floor_height(sidecar: Sidecar) -> float:
    """Above the centre. Ground inside the shell meets no face from outside, so a floor shadows it."""
    bottom = shell_corners(sidecar)[:, 2].min()
    ground = -sidecar.center[2] if bottom < -sidecar.center[2] < bottom / 2 else bottom + 3 * sidecar.texel
    return float(ground + _FLOOR_HEIGHT * sidecar.radius)


def shell_corners(sidecar: Sidecar) -> np.ndarray:
    """(n, 3), from the centre."""
    return np.concatenate(_faces(planes_of(sidecar)))


def _faces(planes: np.ndarray) -> list[np.ndarray]:
    return _remembered_faces(tuple(map(tuple, planes.tolist())))


@lru_cache(4)  # the mesh and both its materials ask for them
def _remembered_faces(rows: tuple[tuple[float, ...], ...]) -> list[np.ndarray]:
    planes = np.array(rows)
    return [section(planes, plane) for plane in planes]


def _shape(sidecar: Sidecar, *, is_wrapped: bool) -> Shape:
    planes = planes_of(sidecar)
    faces = [*_faces(planes), section(planes, np.array([0, 0, -1, -floor_height(sidecar)]))]
    parts = [*[_SIDE] * len(planes), _FLOOR]
    if is_wrapped:
        faces += _faces(planes + np.array([0, 0, 0, WRAP_GAP * sidecar.radius]))
        parts += [_WRAP] * len(planes)

    corners = np.concatenate(faces)
    vertex_of = (np.abs(corners[:, None] - corners).max(-1) <= _WELD * sidecar.radius).argmax(1)
    kept, vertex_of = np.unique(vertex_of, return_inverse=True)
    loops = [
        list(dict.fromkeys(loop.tolist()))
        for loop in np.split(vertex_of, np.cumsum([len(f) for f in faces])[:-1])
    ]
    # Each set of vertices once: a floor may lie in the bottom face.
    distinct = {
        frozenset(loop): (loop, part) for loop, part in zip(loops, parts, strict=True) if len(loop) > 2
    }
    return Shape(corners[kept] + sidecar.center, *map(list, zip(*distinct.values(), strict=True)))


def planes_of(sidecar: Sidecar) -> np.ndarray:
    """(n, 4): each normal, and its distance from the centre."""
    if sidecar.shell:
        planes = np.array(sidecar.shell, float)
        return planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    radius = sidecar.radius
    return shell_planes(Hull(box_corners(-radius, radius), np.zeros(3), np.zeros(3), radius), 0.0)
