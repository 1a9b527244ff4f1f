"""Bring the impostors in a file up to a new bake, and keep what the user has done to them."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

import bpy
from bpy.types import Image, Material, Mesh, Node, NodeTree

from ...atlas.quality import QUALITIES, Quality
from ...formats.impostor.sidecar import Sidecar
from ..nodes import comparable, default_of, group_of, image_of, links_of, set_default
from ..scratch import Scratch
from ..typed import expect, untyped
from .applied_transforms import follow_applied_transform
from .controls import controls
from .earlier_materials import TO_BAKE_SPACE
from .group_marks import feeder, function_in, function_of, images_in, with_groups
from .main_light import main_light
from .material import Look, new_material
from .playback import connect_origin
from .rays import rays
from .record import Record, forget
from .restyling import restyle
from .shading import Shading, is_shared
from .shell import is_reshaped, shape_shell
from .spaces import world_normal
from .user_edits import discard, is_copy, keep_unused, replace_blocks, seal
from .wiring import Wiring
from .wrap import follow_impostor, is_wrap, new_wrap_material, own_shade

# Those whose groups stand in a material itself.
_BUILDERS = {builder.__name__: builder for builder in (controls, rays, main_light, world_normal, own_shade)}
_FUNCTIONS = [
    *("ov_opacity", "ov_one_normal", "ov_shadowed", "ov_rough_normal", "ov_tilted_normal"),
    *(level.function for level in QUALITIES.values()),
]


def update_meshes(
    earlier: Mapping[Mesh, Record], name: str, folder: Path, sidecar: Sidecar, quality: Quality
) -> list[str]:
    """Meshes and materials stay the data-blocks that they are. Gives what to tell the user."""
    look, notes = Look.of(sidecar, quality), []
    wearers = [obj for obj in bpy.data.objects if obj.data in earlier]
    worn = [slot.material for obj in wearers for slot in obj.material_slots]
    worn += [material for mesh in earlier for material in mesh.materials]
    trees = with_groups(material.node_tree for material in worn if material)
    groups = {tree for tree in trees if function_of(tree)}
    own_groups = {tree for tree in groups if not is_shared(tree)}
    images = {
        image for tree in trees for image in images_in(tree) if _map_kind(image, sidecar, tree in groups)
    }
    old_strength = next(iter(earlier.values())).emission_strength
    with Scratch() as scratch:
        shading = Shading(name, folder, sidecar, scratch)
        materials = [m for m in bpy.data.materials if m.node_tree and not m.library]
        # Also the materials that are copies of the impostor's, wherever they are.
        materials = [m for m in materials if m in worn or own_groups & with_groups([m.node_tree])]
        for tree in with_groups(material.node_tree for material in materials) - groups:
            if not tree.library:
                _repoint(tree, groups, images, shading, old_strength)
        for material in materials:
            notes += [] if is_copy(material) else restyle(material, shading, look)
        wrap_slots = {mesh: _dress(mesh, shading, look, scratch) for mesh in earlier}
        fresh = seal(scratch.release())
    for mesh, record in earlier.items():
        notes += _reshape(mesh, record, sidecar, wrap_slots[mesh])
    notes += replace_blocks([*groups, *images], fresh)
    discard(block for block in fresh if not isinstance(block, Material))
    return notes


def _dress(mesh: Mesh, shading: Shading, look: Look, scratch: Scratch) -> int:
    """Give it whichever of its two materials it lacks. Gives the slot of the wrap's."""
    wrap = next(filter(is_wrap, mesh.materials), None)
    inner = next((material for material in mesh.materials if material and not is_wrap(material)), None)
    if inner is None:
        mesh.materials.clear()
        mesh.materials.append(inner := new_material(shading, look, scratch))
    wrap = wrap or new_wrap_material(shading, inner, scratch)
    if not wrap.library:
        follow_impostor(wrap, inner)
    if wrap not in list(mesh.materials):
        if mesh.materials[-1] is None:
            mesh.materials[-1] = wrap
        else:
            mesh.materials.append(wrap)
    return list(mesh.materials).index(wrap)


def _reshape(mesh: Mesh, record: Record, sidecar: Sidecar, wrap_slot: int) -> list[str]:
    was_editing, notes = mesh.is_editmode, []
    if was_editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    follow_applied_transform(mesh)
    if is_reshaped(mesh, record.corners, record.radius):
        copy = expect(mesh.copy(), Mesh)
        copy.name = f"{mesh.name} (edited)"
        forget(copy)
        notes.append(keep_unused(copy))
    shape_shell(mesh, sidecar, wrap_slot)
    if was_editing:
        bpy.ops.object.mode_set(mode="EDIT")
    return notes


def _map_kind(image: Image, sidecar: Sidecar, in_our_group: bool) -> str | None:
    """Which of our maps an image is, if any."""
    file = PureWindowsPath(image.filepath_raw.lstrip("/")).name
    kind = file.removesuffix(".png").rpartition("_")[2]
    return kind if image.packed_file and (in_our_group or file == sidecar.maps.get(kind)) else None


def _repoint(
    tree: NodeTree, groups: set[NodeTree], images: set[Image], shading: Shading, strength: float | None
) -> None:
    """Give our nodes in a tree the new bake's groups, images and numbers. `strength` is the old glow's."""
    sidecar = shading.sidecar
    for node in list(tree.nodes):
        if (image := image_of(node)) and image in images:
            untyped(node).image = shading.images.get(_map_kind(image, sidecar, True) or "", image)
        if group_of(node) in groups:
            if (function := function_in(node)) and function in _FUNCTIONS:
                _regroup(tree, node, shading.groups.tree(function), shading)
            elif function in _BUILDERS:
                _regroup(tree, node, shading.tree(_BUILDERS[function]), shading)
    connect_origin(tree)
    for link in links_of(tree):
        giver, taker = link.from_node, link.to_node
        operations = getattr(giver, "operation", None), getattr(taker, "operation", None)
        if operations == ("SUBTRACT", "SCALE") and _gives_bake_space(feeder(giver.inputs[0])):
            set_default(giver.inputs[1], sidecar.center)
            set_default(taker.inputs["Scale"], 1 / sidecar.radius)
        if link.from_socket.name == "result emission" and link.to_socket.name == "Emission Color":
            socket = taker.inputs["Emission Strength"]
            share = default_of(socket) / strength if strength else 1.0
            set_default(socket, (1.0 if abs(share - 1) < 1e-5 else share) * sidecar.emission_factor)


def _regroup(tree: NodeTree, node: Node, group: NodeTree, shading: Shading) -> None:
    """By the sockets' names. Blender would go by their order, which differs between releases."""
    values = {
        socket.name: comparable(default_of(socket)) for socket in node.inputs
    } | shading.groups.constants
    links = [link for link in links_of(tree) if node in (link.from_node, link.to_node)]
    taken = [(link.from_socket, link.to_socket.name, link.is_muted) for link in links if link.to_node == node]
    given = [
        (link.from_socket.name, link.to_socket, link.is_muted) for link in links if link.from_node == node
    ]
    for link in links:
        untyped(tree.links).remove(link)
    untyped(node).node_tree = group
    for socket in node.inputs:
        Wiring(tree).feed(socket, untyped(values.get(socket.name)))
    ends = [(source, node.inputs.get(name), is_muted) for source, name, is_muted in taken]
    for start, end, is_muted in [*ends, *((node.outputs.get(name), *more) for name, *more in given)]:
        if start and end:
            untyped(tree.links).new(start, end).is_muted = is_muted


def _gives_bake_space(node: Node | None) -> bool:
    """In earlier materials, which hold the centre and the radius themselves."""
    in_object_space = (
        getattr(node, "vector_type", "") == "POINT" and getattr(node, "convert_to", "") == "OBJECT"
    )
    return in_object_space or function_in(node) == TO_BAKE_SPACE
