"""Lead the place of an animated impostor's pose from its controls to every group that reads a map."""

from bpy.types import NodeSocket, NodeTree

from .wiring import Wiring

# The constant that a pose changes. In an animated impostor, groups take it as an input.
ORIGIN = "OV_ORIGIN"


def pass_origin_in(wire: Wiring) -> None:
    """Give a group that input, if any group in it takes one."""
    if takers := _takers(wire.tree):
        (origin,) = wire.take(OV_ORIGIN="Vector")
        for socket in takers:
            wire.feed(socket, origin)


def connect_origin(tree: NodeTree) -> None:
    """In a material. It changes nothing in that of a still impostor."""
    givers = (socket for node in tree.nodes if node.type == "GROUP" for socket in node.outputs)
    if origin := next((socket for socket in givers if socket.name == ORIGIN), None):
        for socket in _takers(tree):
            tree.links.new(origin, socket)


def _takers(tree: NodeTree) -> list[NodeSocket]:
    sockets = (socket for node in tree.nodes if node.type == "GROUP" for socket in node.inputs)
    return [socket for socket in sockets if socket.name == ORIGIN and not socket.is_linked]
