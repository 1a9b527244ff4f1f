"""Find the modifiers that swap an object for its impostor."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import NodesModifier, Object

from ..properties import assigned

# The custom property that marks the node tree of a modifier that swaps an object for its impostor.
SWAP_MARK = "octaview_swap"


def swap_modifiers(obj: Object) -> list[NodesModifier]:
    return [
        m
        for m in obj.modifiers
        if isinstance(m, NodesModifier) and m.node_group and m.node_group.get(SWAP_MARK) is not None
    ]


@contextmanager
def paused_swaps() -> Iterator[None]:
    """An impostor would be baked in place of its source."""
    with ExitStack() as undo:
        for modifier in (m for obj in bpy.data.objects for m in swap_modifiers(obj)):
            undo.enter_context(assigned(modifier, "show_render", False))
            undo.enter_context(assigned(modifier, "show_in_editmode", False))  # a render goes by it there
        yield
