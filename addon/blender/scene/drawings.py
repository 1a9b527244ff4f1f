"""Grease Pencil as triangles, in its object's own space: filled areas, and a tube along each stroke."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Material
from mathutils.geometry import tessellate_polygon

from ...core.geometry import BOX_TRIANGLES, Indices, transform_points
from .. import compat
from ..arrays import read_array, read_positions
from ..typed import untyped
from .instances import Drawable
from .strands import point_radii

if TYPE_CHECKING:
    from bpy.types import GreasePencil, GreasePencilDrawing

# Around a point: the corners of an octahedron, and the pairs of them that an edge joins.
_AROUND = np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32)
_EDGES = np.argwhere(np.triu(_AROUND @ _AROUND.T == 0))


def drawing_mesh(drawable: Drawable) -> tuple[np.ndarray, Indices]:
    """Vertices (v, 3) and triangles (t, 3). In Blender 4.2 a drawing is taken for its box."""
    if not compat.HAS_DRAWINGS:
        return np.array(drawable.bounds, np.float32), BOX_TRIANGLES.astype(np.int32)
    vertices: list[np.ndarray] = [np.empty((0, 3), np.float32)]
    triangles: list[Indices] = [np.empty((0, 3), np.int32)]
    count = 0
    pencil: GreasePencil = untyped(drawable.data)  # the class has another name before Blender 5
    for layer in pencil.layers:
        frame = layer.current_frame()
        if layer.hide or not layer.opacity or not (frame and frame.drawing):
            continue
        matrix = np.array(layer.matrix_local, np.float32)
        for points, faces in _pieces(frame.drawing, pencil.materials):
            vertices.append(transform_points(points, matrix))
            triangles.append(faces.astype(np.int32) + count)
            count += len(points)
    return np.concatenate(vertices), np.concatenate(triangles)


def _pieces(
    drawing: "GreasePencilDrawing", materials: Iterable[Material | None]
) -> Iterator[tuple[np.ndarray, Indices]]:
    points = read_positions(drawing)
    if not len(points):
        return
    radii, offsets = (
        point_radii(drawing, len(points)),
        read_array(drawing.curve_offsets, "value", 1, np.int32),
    )
    for (start,), (end,), (has_line, has_fill) in zip(
        offsets[:-1], offsets[1:], compat.stroke_styles(drawing, materials), strict=True
    ):
        path = points[start:end]
        if has_fill and len(path) > 2:
            yield path, np.array(tessellate_polygon([path.tolist()]), np.int32).reshape(-1, 3)
        if has_line:
            rings = path[:, None] + _AROUND * radii[start:end, None, None]
            (a, b), first = _EDGES.T, 6 * np.arange(max(len(path) - 1, 1))[:, None, None]
            step = 6 * (len(path) > 1)
            sides = np.vstack([np.column_stack([a, b, b + step]), np.column_stack([a, b + step, a + step])])
            yield rings.reshape(-1, 3), (first + sides).reshape(-1, 3)
