"""Mark our node groups with the function that each stands for, and recognise them in a file."""

import re

import bpy
from bpy.types import NodeTree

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
