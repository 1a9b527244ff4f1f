"""One mesh as arrays, with the attributes that its materials read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import bpy
import numpy as np
from bpy.types import IntAttribute, Mesh

from ..arrays import attribute_values, read_array, read_positions
from ..materials.graph import Link
from ..materials.surface import ReducedMaterial
from .instances import Drawable

AttributeKind = Literal["uv", "color", "named", "normal", "position", "swatch"]
Attribute = tuple[AttributeKind, str]  # and a name, which is empty for the default layer
NORMAL: Attribute = ("normal", "")
POSITION: Attribute = ("position", "")
SWATCH_PLACE: Attribute = ("swatch", "")  # only on the meshes of `bake.raster.swatches`


@dataclass(eq=False)
class PlacedMesh:
    """One mesh and every place where it stands."""

    name: str
    positions: np.ndarray  # (vertices, 3)
    triangles: np.ndarray  # (n, 3) of vertices
    corners: np.ndarray  # (n, 3) of face corners
    slots: np.ndarray  # (n,) of `materials`
    materials: list[ReducedMaterial]
    attributes: dict[Attribute, np.ndarray | None]  # (face corners, 1 to 4); None where it cannot be read
    matrices: np.ndarray = field(init=False)  # (instances, 3, 4) to the subject's space
    details: np.ndarray = field(init=False)  # (instances, 6): colour with alpha, random number, pass index


def attribute_of(link: Link) -> Attribute | None:
    """The mesh attribute that a node's output reads, if any."""
    op = link.op
    if op.kind in ("UVMap", "NormalMap"):
        return "uv", op.setting("uv_map")
    if (op.kind, link.output) == ("TexCoord", "UV") or (op.kind == "TexImage" and "Vector" not in op.inputs):
        return "uv", ""
    if op.kind == "VertexColor":
        return "color", op.setting("layer_name")
    return ("named", op.setting("attribute_name")) if op.kind == "Attribute" else None


def used_materials(drawable: Drawable) -> list[bpy.types.Material | None]:
    """The evaluated material of each slot. None if it is empty, or if no face of a mesh uses it."""
    used = used_slots(drawable)
    return [material if slot in used else None for slot, material in enumerate(drawable.materials)]


def used_slots(drawable: Drawable) -> set[int]:
    count = len(drawable.materials)
    if drawable.kind != "mesh" or count == 1:
        return set(range(count))
    return set(np.flatnonzero(np.bincount(_face_slots(drawable.mesh, count))).tolist())


def read_mesh(
    name: str, mesh: Mesh, materials: list[ReducedMaterial], also: Sequence[ReducedMaterial] = ()
) -> PlacedMesh:
    """With the attributes that its materials read, and those that `also` do."""
    corners = read_array(mesh.loop_triangles, "loops", 3, np.int32)
    corner_vertices = read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
    faces = read_array(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0]
    slots = _face_slots(mesh, len(materials))[faces]
    attributes: dict[Attribute, np.ndarray | None] = {NORMAL: read_array(mesh.corner_normals, "vector", 3)}
    for kind, layer in {
        key for material in (*materials, *also) for key in map(attribute_of, material.links()) if key
    }:
        source = mesh.attributes.get(layer or _default_layer(mesh, kind))
        if source is None:
            continue
        values = None if source.domain == "EDGE" else attribute_values(source)
        if values is not None:
            if source.domain == "POINT":
                values = values[corner_vertices]
            elif source.domain == "FACE":
                values = np.repeat(values, read_array(mesh.polygons, "loop_total", 1, np.int32)[:, 0], axis=0)
        attributes[kind, layer] = values
    return PlacedMesh(
        name, read_positions(mesh), corner_vertices[corners], corners, slots, materials, attributes
    )


def _face_slots(mesh: Mesh, count: int) -> np.ndarray:
    stored = mesh.attributes.get("material_index")
    if not isinstance(stored, IntAttribute) or count == 1:
        return np.zeros(len(mesh.polygons), np.int32)
    return read_array(stored.data, "value", 1, np.int32)[:, 0].clip(0, count - 1)


def _default_layer(mesh: Mesh, kind: AttributeKind) -> str:
    if kind == "uv":
        return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    return mesh.color_attributes.default_color_name if kind == "color" else ""
