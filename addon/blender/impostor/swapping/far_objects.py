"""What a swap shows in EEVEE and Workbench, in place of the impostor's own object.

EEVEE spends most of a forest's time on filling shadow maps, so there only opaque flakes cast shadows. Solid
shading cannot run a material, so it shows those flakes, and the shell is folded up until EEVEE displaces it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ....core.impostor.flakes import Flakes, flakes_of
from ....formats.impostor.sidecar import Sidecar, read_sidecar
from ...arrays import read_positions, write_attribute
from ...nodes import links_of
from ...scratch import Scratch
from ...typed import expect, present, untyped
from ..applied_transforms import REST_ATTRIBUTE, to_bake_space
from ..controls import LABELS, controls_of, follow_controls
from ..map_images import read_map
from ..material import empty_material
from ..shell import FLOOR_ATTRIBUTE
from ..user_edits import mark_as_copy
from ..wiring import Wiring
from ..wrap import is_wrap

_UNFOLDING = "octaview_unfolding"
_UNSEEN_TINT = 0.02


class FarObjects(NamedTuple):
    """Both are in the space of the impostor's mesh."""

    skin: Object  # which shows the impostor in EEVEE, and casts no shadow
    flakes: Object  # which Workbench shows, and which in EEVEE only cast shadows


def far_objects(impostor: Object, path: Path, tint: Sequence[float], scratch: Scratch) -> FarObjects | None:
    """None for an impostor that moves, or that flakes cannot sketch.

    `path` is that of its sidecar, and `tint` what EEVEE does to the colour of its mesh at the switch.
    """
    shell, sidecar = expect(impostor.data, Mesh), read_sidecar(path)
    worn = (slot.material for slot in impostor.material_slots)
    material = next((each for each in worn if each and each.node_tree and not is_wrap(each)), None)
    if sidecar.clips or not material:
        return None
    albedo, normal = (read_map(path.parent / sidecar.maps[name]) for name in ("albedo", "normal"))
    if not (flakes := flakes_of(albedo, normal, sidecar.atlas_layout, sidecar.packed)):
        return None
    meshes = _folded(shell, scratch), _flake_mesh(shell, sidecar, flakes, scratch)
    meshes[0].materials.append(_tinted(_unfolding(material, scratch), tint))
    far = FarObjects(
        *(mark_as_copy(scratch.own(bpy.data.objects.new(mesh.name, mark_as_copy(mesh)))) for mesh in meshes)
    )
    far.skin.visible_shadow = far.flakes.visible_camera = False
    return far


def _folded(shell: Mesh, scratch: Scratch) -> Mesh:
    """The shell's sides, each drawn together into one of its corners."""
    sides = bmesh.new()
    sides.from_mesh(shell)
    part = sides.faces.layers.float.get(FLOOR_ATTRIBUTE)
    bmesh.ops.delete(sides, geom=[face for face in sides.faces if part and face[part]], context="FACES")
    bmesh.ops.split_edges(sides, edges=list(sides.edges))
    sides.verts.index_update()
    loops = [[vertex.index for vertex in face.verts] for face in sides.faces]
    bmesh.ops.triangulate(sides, faces=list(sides.faces))
    corners = read_positions(shell)
    for bound in (corners.min(0), corners.max(0)):  # by which EEVEE tells what is in sight
        sides.verts.new(bound.tolist())
    mesh = scratch.own(bpy.data.meshes.new(f".{shell.name} skin"))
    sides.to_mesh(mesh)
    sides.free()
    for name in {FLOOR_ATTRIBUTE, REST_ATTRIBUTE, "material_index"}.intersection(mesh.attributes.keys()):
        mesh.attributes.remove(mesh.attributes[name])
    points = read_positions(mesh)
    folded = points.copy()
    for loop in loops:
        folded[loop] = points[loop[0]]
    write_attribute(mesh.attributes["position"], folded)
    write_attribute(mesh.attributes.new(_UNFOLDING, "FLOAT_VECTOR", "POINT"), points - folded)
    return mesh


def _unfolding(leader: Material, scratch: Scratch) -> Material:
    material = mark_as_copy(scratch.copy(leader))
    material.name, material.displacement_method = f".{leader.name} skin", "DISPLACEMENT"
    wire = Wiring(present(material.node_tree))
    wire.tree.animation_data_clear()
    follow_controls(material, leader, LABELS)
    offset = wire("ShaderNodeAttribute", attribute_name=_UNFOLDING).outputs["Vector"]
    displacement = wire.out("ShaderNodeVectorDisplacement", offset, 0.0, 1.0, space="OBJECT")
    for output in [node for node in wire.tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        wire.feed(output.inputs["Displacement"], displacement)
    return material


def _tinted(material: Material, tint: Sequence[float]) -> Material:
    controls = controls_of(material)
    if controls and np.abs(np.subtract(tint, 1)).max() > _UNSEEN_TINT:
        wire, colour = Wiring(present(material.node_tree)), controls.outputs["colour"]
        takers = [link.to_socket for link in links_of(colour)]
        tinted = wire.vector("MULTIPLY", colour, tuple(tint))
        for socket in takers:
            wire.feed(socket, tinted)
    return material


def _flake_mesh(shell: Mesh, sidecar: Sidecar, flakes: Flakes, scratch: Scratch) -> Mesh:
    mesh = scratch.own(bpy.data.meshes.new(f".{shell.name} flakes"))
    mesh.from_pydata(
        (flakes.points * sidecar.radius + sidecar.center).tolist(), [], flakes.triangles.tolist()
    )
    untyped(mesh).transform(np.linalg.inv(to_bake_space(shell)).T.tolist())
    untyped(mesh.polygons).foreach_set("material_index", flakes.slots.tolist())
    for colour in flakes.colours.tolist():
        material = mark_as_copy(empty_material(f".{shell.name} flakes", scratch))
        untyped(material).diffuse_color, material.roughness = (*colour, 1.0), 1.0
        material.use_transparent_shadow, material.use_backface_culling_shadow = False, True
        wire = Wiring(present(material.node_tree))
        wire("ShaderNodeOutputMaterial", wire.out("ShaderNodeBsdfDiffuse", tuple(colour)))
        mesh.materials.append(material)
    return mesh
