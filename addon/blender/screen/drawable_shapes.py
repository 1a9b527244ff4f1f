"""One mesh, hair system, point cloud, volume or drawing as a shape."""

from functools import cache

import bmesh
import numpy as np
from bpy.types import IntAttribute, Mesh

from ...core.geometry import BOX_TRIANGLES, Indices
from ...core.screen.shapes import Shape
from ..arrays import read_array, read_positions
from ..scene.drawings import drawing_mesh
from ..scene.instances import Drawable
from ..scene.strands import Strands, read_strands
from ..typed import expect

_MOST_FINE_SPHERES = 10_000


def read_shape(drawable: Drawable, most_hairs: int | None) -> tuple[Shape, np.ndarray | None]:
    """Its shape, and for a point cloud the matrices that put a sphere on each point."""
    if drawable.kind == "mesh":
        shape = _mesh_shape(drawable.mesh)
        if drawable.is_editing:
            _ = shape.triangles  # now, since the next walk frees that mesh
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
    return _unit_sphere(4 if len(spheres) <= _MOST_FINE_SPHERES else 2), spheres


def _mesh_shape(mesh: Mesh) -> Shape:
    vertices = read_positions(mesh)
    if not len(mesh.loops):
        return Shape(vertices, lambda: read_array(mesh.edges, "vertices", 2, np.int32)[:, [0, 1, 1]])
    corners = read_array(expect(mesh.attributes[".corner_vert"], IntAttribute).data, "value", 1, np.int32)[
        :, 0
    ]
    used = np.zeros(len(vertices), bool)
    used[corners] = True
    if not used.all():
        vertices[~used] = vertices[corners[0]]  # stray vertices do not render
    return Shape(vertices, lambda: corners[read_array(mesh.loop_triangles, "loops", 3, np.int32)])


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
    mesh = bmesh.new()
    bmesh.ops.create_icosphere(mesh, subdivisions=subdivisions, radius=1.0)
    mesh.verts.index_update()
    vertices = np.array([vertex.co for vertex in mesh.verts])
    triangles = np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    mesh.free()
    vertices /= np.linalg.norm(vertices[triangles].mean(axis=1), axis=1).mean()  # faces touch the sphere
    return Shape(vertices, lambda: triangles)
