"""Typed access to nodes, whose properties depend on their kind."""

from collections.abc import Sequence
from typing import Any, Protocol

from bpy.types import Image, Node, NodeSocket, NodeTree

from .typed import untyped


class Connection(Protocol):
    """A NodeLink, whose ends are always there."""

    from_node: Node
    from_socket: NodeSocket
    to_node: Node
    to_socket: NodeSocket
    is_muted: bool
    is_valid: bool


def links_of(owner: NodeTree | NodeSocket) -> Sequence[Connection]:
    return untyped(owner).links


def group_of(node: Node | None) -> NodeTree | None:
    return getattr(node, "node_tree", None)


def image_of(node: Node | None) -> Image | None:
    return getattr(node, "image", None)


def default_of(socket: NodeSocket) -> Any:
    """A number, an array, a text or a data-block, by the socket's type. None if that has no value."""
    return getattr(socket, "default_value", None)


def set_default(socket: NodeSocket, value: object) -> None:
    untyped(socket).default_value = value


def comparable(value: object) -> object:
    """A socket's value, with an array as a tuple."""
    return tuple(untyped(value)) if hasattr(value, "__len__") else value
