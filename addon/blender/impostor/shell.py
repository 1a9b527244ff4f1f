"""The impostor's mesh: a convex shell around the model."""

import bmesh
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...core.geometry import box_corners
from ...core.impostor.hull import Hull
from ...core.impostor.proxies import section, shell_planes
from ...formats.impostor.sidecar import Sidecar
from ..arrays import write_array
from ..typed import untyped
from .applied_transforms import REST_ATTRIBUTE, fitted_transform, remember_rest, to_bake_space, turn_outwards

FLOOR_ATTRIBUTE = "octaview_floor"
# Of the radius: how far above the ground the floor lies, and how thin a sliver of the shell is dropped.
_FLOOR_HEIGHT, _WELD = 0.01, 1e-6


def shape_shell(mesh: Mesh, sidecar: Sidecar) -> None:
    """Replace the mesh's geometry. Weights, attributes and shape keys pass on from the nearest of the old."""
    points, loops, is_floor = _shell(sidecar)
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
    middles = {face: face.calc_center_median() for face in old_faces}
    for loop in loops:
        face = shell.faces.new([vertices[index] for index in loop])
        if old_faces:
            middle = face.calc_center_median()
            closest = min(old_faces, key=lambda old: (middles[old] - middle).length_squared)
            face.copy_from_face_interp(closest, False)
    bmesh.ops.delete(shell, geom=[*old_vertices], context="VERTS")
    shell.to_mesh(mesh)
    shell.free()
    floor = mesh.attributes.get(FLOOR_ATTRIBUTE) or mesh.attributes.new(FLOOR_ATTRIBUTE, "FLOAT", "FACE")
    write_array(untyped(floor).data, "value", np.array(is_floor, np.float32))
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


def _shell(sidecar: Sidecar) -> tuple[np.ndarray, list[list[int]], list[float]]:
    """Points in bake space, faces, and 1 for the face that is the floor."""
    planes = _planes(sidecar)
    faces = [section(planes, plane) for plane in planes]
    # Ground inside the shell meets none of its faces from outside. A floor casts the shadow there.
    bottom = min(face[:, 2].min() for face in faces if len(face))
    ground = -sidecar.center[2] if bottom < -sidecar.center[2] < bottom / 2 else bottom + 3 * sidecar.texel
    faces.append(section(planes, np.array([0, 0, -1, -ground - _FLOOR_HEIGHT * sidecar.radius])))

    corners = np.concatenate(faces)
    vertex_of = (np.abs(corners[:, None] - corners).max(-1) <= _WELD * sidecar.radius).argmax(1)
    kept, vertex_of = np.unique(vertex_of, return_inverse=True)
    loops = [
        list(dict.fromkeys(loop.tolist()))
        for loop in np.split(vertex_of, np.cumsum([len(f) for f in faces])[:-1])
    ]
    # Each set of vertices once: a floor may lie in the bottom face.
    distinct = list({frozenset(loop): loop for loop in loops if len(loop) > 2}.values())
    return corners[kept] + sidecar.center, distinct, [float(loop is loops[-1]) for loop in distinct]


def _planes(sidecar: Sidecar) -> np.ndarray:
    if sidecar.shell:
        planes = np.array(sidecar.shell, float)
        return planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    radius = sidecar.radius
    return shell_planes(Hull(box_corners(-radius, radius), np.zeros(3), np.zeros(3), radius), 0.0)
