"""Find what swaps objects for their impostors, and see past it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Modifier, NodesModifier, Object

from ..properties import assigned

# The custom property that marks the node tree of a modifier that swaps an object for its impostor.
SWAP_MARK = "octaview_swap"
# Collection instances and particles take no such modifier, so a scatter of ours shows them in their place.
SUBSTITUTE_MARK = "octaview_substitute"
# On what a substitute shows. An emitter's holds the `show_viewport` of those particles, by `persistent_uid`.
REPLACED_MARK = "octaview_replaced"


def swap_modifiers(obj: Object) -> list[NodesModifier]:
    return [
        m
        for m in obj.modifiers
        if isinstance(m, NodesModifier) and m.node_group and m.node_group.get(SWAP_MARK) is not None
    ]


def is_substitute(obj: Object) -> bool:
    return obj.get(SUBSTITUTE_MARK) is not None


def is_replaced(obj: Object) -> bool:
    return obj.get(REPLACED_MARK) is not None


def replaced_particles(emitter: Object) -> list[Modifier]:
    return [m for m in emitter.modifiers if str(m.persistent_uid) in emitter.get(REPLACED_MARK, ())]


def is_instancing(replaced: Object) -> bool:
    if replaced.type == "EMPTY":
        return replaced.instance_type != "NONE"
    return any(m.show_render or m.show_viewport for m in replaced_particles(replaced))


def set_instancing(replaced: Object, is_on: bool) -> None:
    if replaced.type == "EMPTY":
        replaced.instance_type = "COLLECTION" if is_on else "NONE"
        return
    for modifier in replaced_particles(replaced):
        modifier.show_render = is_on
        modifier.show_viewport = is_on and bool(replaced[REPLACED_MARK][str(modifier.persistent_uid)])


@contextmanager
def paused_substitutes() -> Iterator[None]:
    """Each instance belongs to the user's own object again."""
    with ExitStack() as undo:
        for obj in bpy.data.objects:
            if is_substitute(obj):
                undo.enter_context(assigned(obj, "hide_render", True))
            elif is_replaced(obj) and not is_instancing(obj):
                undo.callback(set_instancing, obj, False)
                set_instancing(obj, True)
        yield


@contextmanager
def paused_swaps(*switches: str) -> Iterator[None]:
    """In renders, unless other switches of the modifiers are named. A render of Edit Mode goes by both."""
    with ExitStack() as undo:
        for modifier in (m for obj in bpy.data.objects for m in swap_modifiers(obj)):
            for switch in switches or ("show_render", "show_in_editmode"):
                undo.enter_context(assigned(modifier, switch, False))
        yield
