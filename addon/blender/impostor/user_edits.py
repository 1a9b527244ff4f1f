"""Remove the data-blocks that we left in the file, unless the user has edited them since."""

import re
import zlib
from collections.abc import Iterable
from typing import Any

import bpy

_SEAL = "octaview_seal"
_NODE_SETTINGS = ("bl_idname", "mute", "operation", "use_clamp", "interpolation", "extension", "target")


def seal(blocks: list[Any]) -> list[Any]:
    """Note the state of images and node trees, by which `discard` tells whether they were edited."""
    for block in blocks:
        if isinstance(block, bpy.types.Image | bpy.types.NodeTree):
            block[_SEAL] = fingerprint(block)
    return blocks


def fingerprint(block: Any) -> str:
    """Of a node tree or a packed image. Moving nodes about is no change."""
    if isinstance(block, bpy.types.Image):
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
            for link in block.links
        )
        content = repr((sorted(nodes, key=lambda node: node[0]), links)).encode()
    return f"{zlib.crc32(content):08x}"


def _value(socket: Any) -> Any:
    value: Any = getattr(socket, "default_value", None)
    # The default of that input depends on the version that made the node, and alone it does nothing.
    if isinstance(value, bpy.types.ID) or socket.name == "Subsurface Scale":
        return None
    return tuple(value) if hasattr(value, "__len__") else value


def discard(blocks: Iterable[Any]) -> list[str]:
    """Remove those of our images and node trees that nothing uses. Gives a sentence for each that is kept
    because the user has changed it."""
    remaining, notes = [block for block in set(blocks) if not block.library], []
    while unused := [block for block in remaining if not block.users]:
        remaining = [block for block in remaining if block.users]
        changed = [block for block in unused if _is_changed(block)]
        for block in changed:
            if getattr(block, "is_dirty", False):
                block.pack()
            block.name = f"{block.name.lstrip('.')} (edited)"
            notes.append(keep_unused(block))
        bpy.data.batch_remove([block for block in unused if block not in changed])
    return notes


def replace_blocks(old: Iterable[Any], new: Iterable[Any]) -> list[str]:
    """Discard the old, and let the new have their names."""
    notes = discard(old)
    for block in new:
        block.name = re.sub(r"\.\d{3}$", "", block.name)
    return notes


def keep_unused(block: Any) -> str:
    block.use_fake_user = True
    return f"Your edited '{block.name}' is no longer used, and stays in the file."


def _is_changed(block: Any) -> bool:
    return getattr(block, "is_dirty", False) or (_SEAL in block and block[_SEAL] != fingerprint(block))
