"""Remove the data-blocks that we left in the file, unless the user has edited them since."""

import re
import zlib
from collections.abc import Callable, Iterable
from functools import cache

import bpy
from bpy.types import ID, Image, Node, NodeSocket, NodeTree

from .. import compat
from ..nodes import comparable, default_of, links_of
from ..typed import Block

_SEAL = "octaview_seal"
_COPY = "octaview_faded"  # fading materials were the first such
ADJUSTABLE = "octaview_adjustable"  # on a node tree that is there to be changed
_NODE_SETTINGS = ("bl_idname", "mute", "operation", "use_clamp", "interpolation", "extension", "target")


def seal(blocks: list[ID]) -> list[ID]:
    """Note the state of images and node trees, by which `discard` tells whether they were edited."""
    for block in blocks:
        if isinstance(block, Image | NodeTree) and not block.get(ADJUSTABLE):
            block[_SEAL] = fingerprint(block)
    return blocks


def mark_as_copy(block: Block) -> Block:
    """It is made from something else for a swap, and goes with that swap."""
    block[_COPY] = True
    return block


def is_copy(block: ID) -> bool:
    return bool(block.get(_COPY))


def fingerprint(block: Image | NodeTree) -> str:
    """Of a node tree or a packed image. Moving nodes about is no change."""
    if isinstance(block, Image):
        content = block.packed_file.data if block.packed_file else b""
    else:
        nodes = [
            (
                node.name,
                [getattr(node, name, None) for name in _NODE_SETTINGS],
                [_value(socket) for socket in node.inputs if not socket.is_linked],
            )
            for node in block.nodes
        ]
        links = sorted(
            (link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier)
            for link in links_of(block)
        )
        content = repr((sorted(nodes, key=lambda node: node[0]), links)).encode()
    return f"{zlib.crc32(content):08x}"


def are_wired_alike(a: NodeTree, b: NodeTree, *, but_for: Callable[[Node], bool]) -> bool:
    """Whatever their nodes are called, and whatever is typed into the nodes that `but_for` picks."""

    def described(tree: NodeTree) -> list[int]:
        links = {link.to_socket: link for link in links_of(tree)}

        @cache
        def digest(node: Node) -> int:
            inputs = [
                (digest(link.from_node), link.from_socket.name, link.is_muted)
                if (link := links.get(socket))
                else None
                if but_for(node)
                else _value(socket)
                for socket in node.inputs
            ]
            settings = [getattr(node, name, None) for name in (*_NODE_SETTINGS, "node_tree")]
            return hash(repr((settings, inputs)))

        return sorted(map(digest, tree.nodes))

    return all(link.is_valid for link in links_of(a)) and described(a) == described(b)


def _value(socket: NodeSocket) -> object:
    value = default_of(socket)
    # The default of that input depends on the version that made the node, and alone it does nothing.
    if isinstance(value, ID) or socket.name == "Subsurface Scale":
        return None
    return comparable(value)


def discard(blocks: Iterable[ID]) -> list[str]:
    """Remove those of our images and node trees that nothing uses. Gives a sentence for each that is kept
    because the user has changed it."""
    remaining, notes = [block for block in set(blocks) if not block.library], []
    while unused := compat.unused(remaining):
        remaining = [block for block in remaining if block not in unused]
        changed = [block for block in unused if _is_changed(block)]
        for block in changed:
            if isinstance(block, Image) and block.is_dirty:
                block.pack()
            block.name = f"{block.name.lstrip('.')} (edited)"
            notes.append(keep_unused(block))
        bpy.data.batch_remove([block for block in unused if block not in changed])
    return notes


def replace_blocks(old: Iterable[ID], new: Iterable[ID]) -> list[str]:
    """Discard the old, and let the new have their names."""
    notes = discard(old)
    for block in new:
        block.name = re.sub(r"\.\d{3}$", "", block.name)
    return notes


def keep_unused(block: ID) -> str:
    block.use_fake_user = True
    return f"Your edited '{block.name}' is no longer used, and stays in the file."


def is_intact(block: Image | NodeTree) -> bool:
    """Whether it is one of ours, and as we made it."""
    return not block.library and block.get(_SEAL) is not None and not _is_changed(block)


def _is_changed(block: ID) -> bool:
    if isinstance(block, Image) and block.is_dirty:
        return True
    sealed = block.get(_SEAL)
    return sealed is not None and isinstance(block, Image | NodeTree) and sealed != fingerprint(block)
