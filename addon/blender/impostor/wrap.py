"""The material of the wrap, by which an impostor shades itself in Cycles.

A shader knows nothing of lights, but every ray that leaves the shell, for a lamp or for the sky, crosses the
wrap. There its origin and the camera give the point of the model that it really left, and the atlas says how
much of the model is in its way.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import Material, NodeSocket

from ...shader.controls import PLAYBACK
from ..scratch import Scratch
from ..typed import present
from .controls import add_controls, follow_controls
from .fading import is_faded_out
from .group_marks import node_for
from .material import empty_material
from .node_groups import as_struct
from .playback import connect_origin
from .rays import camera_place, random_direction, ray_origin, viewer
from .shading import Shading
from .shell import WRAP_GAP, floor_height, planes_of, shell_corners
from .spaces import scene_value, transformed, unit_space
from .wiring import Wiring

_ON_SHELL = WRAP_GAP / 3


def new_wrap_material(shading: Shading, inner: Material, scratch: Scratch) -> Material:
    material = empty_material(f"{shading.name} shade", scratch)
    material.use_backface_culling = material.use_backface_culling_shadow = True
    wire = Wiring(present(material.node_tree))
    controls = add_controls(wire, shading).outputs
    shade = shading.call(wire, own_shade, controls["shadow"], controls["lean"]).outputs[0]
    wire("ShaderNodeOutputMaterial", wire.out("ShaderNodeBsdfTransparent"), target="EEVEE")
    wire("ShaderNodeOutputMaterial", shade, target="CYCLES")
    connect_origin(wire.tree)
    wire.arrange()
    follow_impostor(material, inner)
    return material


def is_wrap(material: Material | None) -> bool:
    return node_for(material, own_shade.__name__) is not None


def follow_impostor(wrap: Material, inner: Material) -> None:
    present(wrap.node_tree).animation_data_clear()  # a bake that no longer moves has fewer controls
    follow_controls(wrap, inner, ("occlusion_strength", "sway", *(control.name for control in PLAYBACK)))


def own_shade(wire: Wiring, shading: Shading) -> None:
    strength, lean = wire.take(shadow="Float", lean="Vector")

    def in_unit_space(point: NodeSocket | None, direction: NodeSocket) -> Sequence[NodeSocket]:
        return list(shading.call(wire, unit_space, point, direction, lean).outputs)

    incoming = wire.geometry("Incoming")
    start = ray_origin(wire)
    origin, direction, unleaned = in_unit_space(start, wire.vector("SCALE", incoming, -1.0))
    _, face, _ = in_unit_space(None, wire.vector("SCALE", wire.geometry("True Normal"), -1.0))
    _, to_camera, _ = in_unit_space(None, _to_camera(wire, start))
    # A point that only a mirror or bounced light sees is taken as seen from straight outside.
    is_seen = wire.math("LESS_THAN", wire.light_path("Ray Depth"), 1.5)
    view = wire.out("ShaderNodeMix", is_seen, wire.vector("NORMALIZE", origin), to_camera, data_type="VECTOR")

    is_own, is_shaded = _whose(wire, shading, unleaned)
    is_whole = wire.math("MAXIMUM", wire.light_path("Is Shadow Ray"), wire.light_path("Is Transmission Ray"))
    stands_in, scatter = wire.math("GREATER_THAN", is_own, is_whole), random_direction(wire, start)
    to_viewer = viewer(wire, camera_place(wire, shading, lean), origin, view)
    spot = as_struct(shading.groups.call(wire, "ov_spot", origin, view, to_viewer, scatter))
    ray = origin, is_own, view, direction, face, scatter, stands_in
    escape = as_struct(shading.groups.call(wire, "ov_escape", spot, *ray, strength))
    shaded = wire.out(
        "ShaderNodeAddShader",
        wire.out("ShaderNodeBsdfTransparent", escape["passing"]),
        wire.out("ShaderNodeBsdfDiffuse", wire.vector("SCALE", spot["albedo"], escape["blocked"])),
    )
    # Cycles skips the side of a mix that has no weight, so the cheapest test comes first.
    clear = wire.out("ShaderNodeBsdfTransparent")
    is_leaving = wire.math("GREATER_THAN", wire.geometry("Backfacing"), wire.light_path("Is Camera Ray"))
    leaving = wire.out("ShaderNodeMixShader", is_shaded, clear, shaded)
    wire.give(shader=wire.out("ShaderNodeMixShader", is_leaving, clear, leaving))


def _whose(wire: Wiring, shading: Shading, origin: NodeSocket) -> tuple[NodeSocket, NodeSocket]:
    """Whether a ray has left the shell, and whether it is to be shaded.

    What stands inside the shell, such as a neighbour's, is shaded too. But the floor shadows the ground, and
    a mesh that is being swapped shadows itself.
    """
    beyond, height = _beyond_shell(wire, shading, origin), wire("ShaderNodeSeparateXYZ", origin).outputs["Z"]
    is_own = wire.math("COMPARE", beyond, 0.0, _ON_SHELL)
    is_above = wire.math("GREATER_THAN", height, floor_height(shading.sidecar) / shading.sidecar.radius)
    is_inside = wire.math("MULTIPLY", wire.math("LESS_THAN", beyond, 0.0), is_above)
    return is_own, wire.math("MAXIMUM", is_own, wire.math("GREATER_THAN", is_inside, is_faded_out(wire)))


def _beyond_shell(wire: Wiring, shading: Shading, point: NodeSocket) -> NodeSocket:
    """How far a point lies outside the shell, or inside it where negative. Each step takes three slabs."""
    normals = planes_of(shading.sidecar)[:, :3]
    axes = normals[~np.triu(normals @ normals.T < 1e-6 - 1).any(0)]
    axes = np.resize(axes, (-(-len(axes) // 3), 3, 3))
    parts = wire("ShaderNodeSeparateXYZ", point).outputs
    corners = shell_corners(shading.sidecar) / shading.sidecar.radius
    farthest: NodeSocket | float = -1.0
    for three in axes:
        low, high = (corners @ three.T).min(0), (corners @ three.T).max(0)
        along: NodeSocket | tuple[float, ...] = tuple(-(low + high) / 2)
        for part, column in zip(parts, three.T, strict=True):
            along = wire.vector("MULTIPLY_ADD", part, tuple(column), along)
        outside = wire.vector("SUBTRACT", wire.vector("ABSOLUTE", along), tuple((high - low) / 2))
        farthest = wire.vector("MAXIMUM", outside, farthest)
    x, y, z = wire("ShaderNodeSeparateXYZ", farthest).outputs
    return wire.math("MAXIMUM", wire.math("MAXIMUM", x, y), z)


def _to_camera(wire: Wiring, point: NodeSocket) -> NodeSocket:
    """Nodes are not told the camera's type. It is orthographic if the picture is as wide as its scale."""
    coordinates = wire("ShaderNodeTexCoord").outputs
    shift = wire.out(
        "ShaderNodeCombineXYZ", *(scene_value(wire, f"camera.data.shift_{axis}") for axis in "xy")
    )
    expected = wire.vector("DIVIDE", coordinates["Camera"], scene_value(wire, "camera.data.ortho_scale"))
    found = wire.vector("ADD", wire.vector("SUBTRACT", coordinates["Window"], 0.5), shift)
    x, y, _ = wire(
        "ShaderNodeSeparateXYZ", wire.vector("ABSOLUTE", wire.vector("SUBTRACT", expected, found))
    ).outputs
    is_parallel = wire.math("LESS_THAN", wire.math("MINIMUM", x, y), 1e-4)
    to_eye = wire.vector("SUBTRACT", transformed(wire, (0.0, 0.0, 0.0), "POINT", "CAMERA", "WORLD"), point)
    backward = transformed(wire, (0.0, 0.0, -1.0), "VECTOR", "CAMERA", "WORLD")
    return wire.out("ShaderNodeMix", is_parallel, to_eye, backward, data_type="VECTOR")
