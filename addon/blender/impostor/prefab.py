"""An impostor object that shows its mesh while the camera is near."""

from pathlib import Path

import bpy
from bpy.types import Material, NodesModifier, NodeTree, Object
from mathutils import Matrix, Vector

from ...atlas.quality import Quality
from ...core.camera.view import View
from ...core.impostor.switching import switch_distance
from ...formats.impostor.glb_reading import read_primitives
from ..scratch import Scratch
from ..typed import expect, present
from .building import build_mesh
from .near_object import NearObjects
from .shading import Shading
from .swapping.switch import Switch, matrix
from .wiring import Wiring

# Blender's default camera, of 50 mm, at 1920 x 1080.
_USUAL_VIEW = View.from_unreal(fov=39.6, viewport=(0, 0, 1920, 1080))


def build_prefab(
    name: str, shading: Shading, quality: Quality, mesh: Path | None, meshes: NearObjects, scratch: Scratch
) -> Object:
    """Without a near mesh, it is the impostor alone."""
    shell = build_mesh(shading, quality, scratch)
    obj = scratch.own(bpy.data.objects.new(shading.name, shell))
    if primitives := mesh and read_primitives(mesh):
        leader = present(shell.materials[0])
        near = meshes.new(f"{name} mesh", primitives, shading, leader)
        near.hide_render = near.hide_viewport = True  # appending the prefab puts it into the scene too
        modifier = expect(obj.modifiers.new("Near Mesh", "NODES"), NodesModifier)
        modifier.node_group = _switch_tree(f"{name} switch", near, shading, leader, scratch)
    return obj


def _switch_tree(name: str, near: Object, shading: Shading, leader: Material, scratch: Scratch) -> NodeTree:
    wire, sidecar = (
        Wiring(scratch.own(present(bpy.data.node_groups.new(name, "GeometryNodeTree")))),
        shading.sidecar,
    )
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    wire.add_socket(
        "Distance",
        "INPUT",
        "Float",
        description="From the active camera, where the impostor takes over. At 0 it always shows",
        default_value=round(
            switch_distance(sidecar.radius, sidecar.atlas_layout.cell_texels, _USUAL_VIEW), 2
        ),
        min_value=0.0,
    )
    shell, distance, *_ = wire("NodeGroupInput").outputs
    switch = Switch(wire, matrix(wire, Matrix()), Vector(sidecar.center), scratch)
    share = switch.far_share(distance)
    mesh = switch.marked(wire("GeometryNodeObjectInfo", near, True).outputs["Geometry"], share)
    both = switch.either(share, mesh, wire.out("GeometryNodeGeometryToInstance", shell))
    wire("NodeGroupOutput", switch.swaying(both, leader))
    wire.arrange()
    return wire.tree
