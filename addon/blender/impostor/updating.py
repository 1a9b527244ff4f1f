"""Bring the impostors in a file up to a new bake, and keep what the user has done to them."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath

import bpy
from bpy.types import Image, Material, Mesh, Node, NodeSocket, NodeTree

from ...atlas.quality import QUALITIES, Quality
from ...formats.impostor.sidecar import Sidecar
from ..nodes import default_of, group_of, image_of, links_of, set_default
from ..scratch import Scratch
from ..typed import expect, present, untyped
from .applied_transforms import follow_applied_transform
from .building import load_shading
from .group_marks import function_of
from .material import ROUGH_NORMAL, TO_BAKE_SPACE, Look, Shading
from .record import Record, forget
from .shell import is_reshaped, shape_shell
from .user_edits import discard, fingerprint, keep_unused, replace_blocks, seal

_SAMPLERS = [ROUGH_NORMAL, *(level.function for level in QUALITIES.values())]


def update_meshes(
    earlier: Mapping[Mesh, Record], name: str, folder: Path, sidecar: Sidecar, quality: Quality
) -> list[str]:
    """Meshes and materials stay the data-blocks that they are. Gives what to tell the user."""
    look, notes = Look.of(sidecar, quality), []
    wearers = [obj for obj in bpy.data.objects if obj.data in earlier]
    worn = [slot.material for obj in wearers for slot in obj.material_slots]
    worn += [material for mesh in earlier for material in mesh.materials]
    trees = _with_groups(material.node_tree for material in worn if material)
    groups = {tree for tree in trees if function_of(tree)}
    images = {image for tree in trees for image in _images(tree) if _map_kind(image, sidecar, tree in groups)}
    old_strength = next(iter(earlier.values())).emission_strength
    with Scratch() as scratch:
        shading = load_shading(name, folder, sidecar, scratch)
        materials = [m for m in bpy.data.materials if m.node_tree and not m.library]
        # Also the materials that are copies of the impostor's, wherever they are.
        materials = [m for m in materials if m in worn or groups & _with_groups([m.node_tree])]
        for tree in _with_groups(material.node_tree for material in materials) - groups:
            if not tree.library:
                _repoint(tree, groups, images, shading, old_strength)
        for material in materials:
            notes += _restyle(material, shading, look)
        for mesh in earlier:
            if not any(mesh.materials):
                mesh.materials.clear()
                mesh.materials.append(shading.new_material(look, scratch))
        fresh = seal(scratch.release())
    for mesh, record in earlier.items():
        notes += _reshape(mesh, record, sidecar)
    notes += replace_blocks([*groups, *images], fresh)
    discard(block for block in fresh if not isinstance(block, Material))
    return notes


def _reshape(mesh: Mesh, record: Record, sidecar: Sidecar) -> list[str]:
    was_editing, notes = mesh.is_editmode, []
    if was_editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    follow_applied_transform(mesh)
    if is_reshaped(mesh, record.corners, record.radius):
        copy = expect(mesh.copy(), Mesh)
        copy.name = f"{mesh.name} (edited)"
        forget(copy)
        notes.append(keep_unused(copy))
    shape_shell(mesh, sidecar)
    if was_editing:
        bpy.ops.object.mode_set(mode="EDIT")
    return notes


def _with_groups(trees: Iterable[NodeTree | None]) -> set[NodeTree]:
    found = list(set(filter(None, trees)))
    for tree in found:
        found.extend(set(filter(None, map(group_of, tree.nodes))).difference(found))
    return set(found)


def _images(tree: NodeTree) -> set[Image]:
    return set(filter(None, map(image_of, tree.nodes)))


def _map_kind(image: Image, sidecar: Sidecar, in_our_group: bool) -> str | None:
    """Which of our maps an image is, if any."""
    file = PureWindowsPath(image.filepath_raw.lstrip("/")).name
    kind = file.removesuffix(".png").rpartition("_")[2]
    return kind if image.packed_file and (in_our_group or file == sidecar.maps.get(kind)) else None


def _function(node: Node | None) -> str | None:
    return function_of(group_of(node))


def _feeder(socket: NodeSocket) -> Node | None:
    return links_of(socket)[0].from_node if socket.is_linked else None


def _repoint(
    tree: NodeTree, groups: set[NodeTree], images: set[Image], shading: Shading, strength: float | None
) -> None:
    """Give our nodes in a tree the new bake's groups, images and numbers. `strength` is the old glow's."""
    sidecar = shading.sidecar
    for node in tree.nodes:
        if (image := image_of(node)) and image in images:
            untyped(node).image = shading.images.get(_map_kind(image, sidecar, True) or "", image)
        if group_of(node) in groups:
            if (function := _function(node)) and function in _SAMPLERS:
                untyped(node).node_tree = shading.groups.tree(function)
            elif function == TO_BAKE_SPACE:
                untyped(node).node_tree = shading.to_bake_space
    for link in links_of(tree):
        giver, taker = link.from_node, link.to_node
        operations = getattr(giver, "operation", None), getattr(taker, "operation", None)
        if operations == ("SUBTRACT", "SCALE") and _gives_bake_space(_feeder(giver.inputs[0])):
            set_default(giver.inputs[1], sidecar.center)
            set_default(taker.inputs["Scale"], 1 / sidecar.radius)
        if link.from_socket.name == "result emission" and link.to_socket.name == "Emission Color":
            socket = taker.inputs["Emission Strength"]
            share = default_of(socket) / strength if strength else 1.0
            set_default(socket, (1.0 if abs(share - 1) < 1e-5 else share) * sidecar.emission_factor)


def _gives_bake_space(node: Node | None) -> bool:
    in_object_space = (
        getattr(node, "vector_type", "") == "POINT" and getattr(node, "convert_to", "") == "OBJECT"
    )
    return in_object_space or _function(node) == TO_BAKE_SPACE


def _look_of(tree: NodeTree) -> Look | None:
    """None for a material that is not built on ours."""
    functions = set(map(_function, tree.nodes))
    qualities = [quality for quality, level in QUALITIES.items() if level.function in functions]
    used = {link.from_socket.name for link in links_of(tree) if _function(link.from_node)}
    splits = [link.to_node for link in links_of(tree) if link.from_socket.name == "result orm"]
    occlusion = any(output.is_linked for node in splits for output in node.outputs[:1])
    if not qualities:
        return None
    emission, translucency = "result emission" in used, "result translucency" in used
    return Look(qualities[-1], emission, translucency, occlusion, TO_BAKE_SPACE in functions)


def _restyle(material: Material, shading: Shading, look: Look) -> list[str]:
    """Where the bake wants other nodes: build them anew, unless the user has edited these."""
    tree = present(material.node_tree)
    has = _look_of(tree)
    if has is None or has == look:
        return []
    with Scratch() as scratch:
        is_edited = fingerprint(tree) != fingerprint(present(shading.new_material(has, scratch).node_tree))
    if not (is_edited or tree.animation_data):
        shading.fill(tree, look)
        return []
    for link in list(links_of(tree)) if look.emission and not has.emission else ():
        if link.from_socket.name == "result alpha" and link.to_node.type == "BSDF_PRINCIPLED":
            colour, strength = (link.to_node.inputs[f"Emission {name}"] for name in ("Color", "Strength"))
            if not (colour.is_linked or default_of(strength)):
                set_default(strength, shading.sidecar.emission_factor)
                tree.links.new(link.from_node.outputs["result emission"], colour)
    if (
        has.quality == look.quality
        and has.translucency >= look.translucency
        and has.occlusion >= look.occlusion
    ):
        return []
    return [
        f"'{material.name}' keeps your edits, and so its quality level and its choice of maps. "
        "Empty its slot and rebake for a new material."
    ]
