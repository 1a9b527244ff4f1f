"""Mark our node groups with the function that each stands for, and recognise them in a file."""

import re
from collections.abc import Iterable

import bpy
from bpy.types import Image, Material, Node, NodeSocket, NodeTree

from ..nodes import group_of, image_of, links_of
from ..scratch import Scratch
from ..typed import present, untyped
from .wiring import Wiring

_FUNCTION = "octaview_function"


def new_group(prefix: str, function: str, scratch: Scratch) -> Wiring:
    tree = scratch.own(present(bpy.data.node_groups.new(f".{prefix} {function}", "ShaderNodeTree")))
    tree[_FUNCTION] = function
    return Wiring(tree)


def function_of(tree: NodeTree | None) -> str | None:
    """The function that one of our groups stands for. None for any other node tree."""
    if tree is None or not tree.name.startswith("."):
        return None
    if marked := tree.get(_FUNCTION):
        return marked
    # The first release left only the name, whose end Blender cuts off if it is long.
    if named := re.fullmatch(r".* impostor (ov_[a-z_]+)(\.\d+)?", tree.name):
        return named[1]
    sockets = [item.name for item in untyped(tree.interface).items_tree]
    if "result albedo" in sockets:
        return "ov_nearest" if "viewer" in sockets else "ov_best"
    return "ov_unnamed" if any(name.startswith("result") for name in sockets) else None


def function_in(node: Node | None) -> str | None:
    return function_of(group_of(node))


def feeder(socket: NodeSocket) -> Node | None:
    return links_of(socket)[0].from_node if socket.is_linked else None


def node_for(material: Material | None, function: str) -> Node | None:
    """The material's own node with the group that stands for a function."""
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return next((node for node in nodes if function_in(node) == function), None)


def with_groups(trees: Iterable[NodeTree | None]) -> set[NodeTree]:
    found = list(set(filter(None, trees)))
    for tree in found:
        found.extend(set(filter(None, map(group_of, tree.nodes))).difference(found))
    return set(found)


def images_in(tree: NodeTree) -> set[Image]:
    return set(filter(None, map(image_of, tree.nodes)))
