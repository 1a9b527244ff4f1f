"""Turn a graph back into nodes, in a material's own tree and for a while.

The graph may have been read from a copy of the material, so the user's nodes are found by their names.
"""

from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import (
    ColorRamp,
    CurveMapping,
    Material,
    Node,
    NodeSocket,
    NodeTree,
    ShaderNodeOutputMaterial,
    bpy_struct,
)

from .. import compat
from ..nodes import default_of, group_of, links_of, set_default
from ..scratch import Scratch
from ..typed import present, untyped
from .graph import GroupPath, Link, Op, Value, channels, combine, group_output, socket_by_identifier

_SOCKET_TYPES = {"RGBA": "NodeSocketColor", "VECTOR": "NodeSocketVector", "SHADER": "NodeSocketShader"}


@contextmanager
def building_in(material: Material, scratch: Scratch) -> Iterator["Builder"]:
    with ExitStack() as undo:
        if material.node_tree is None and not material.library:
            # A tree cannot be taken away again, so a copy gets it, and takes the material's place.
            original, material = material, scratch.copy(material)
            original.user_remap(material)
            undo.callback(material.user_remap, original)
        if not compat.uses_nodes(material):
            compat.set_uses_nodes(material)
            undo.callback(compat.set_uses_nodes, material, False)
        yield Builder(present(material.node_tree), scratch, undo)


class Builder:
    """Adds nodes to a tree, and registers their removal."""

    def __init__(self, tree: NodeTree, scratch: Scratch, undo: ExitStack) -> None:
        self._tree, self._scratch, self._undo = tree, scratch, undo
        self._nodes: dict[Op, Node] = {}
        self._groups: dict[GroupPath, Node] = {}
        self._exposed: dict[Link, tuple[Node, str]] = {}
        for node in tree.nodes:
            undo.callback(setattr, node, "select", node.select)
        undo.callback(setattr, tree.nodes, "active", tree.nodes.active)
        for node in tree.nodes:
            if isinstance(node, ShaderNodeOutputMaterial) and node.is_active_output:
                undo.callback(setattr, node, "is_active_output", True)

    def node(self, op: Op) -> Node:
        if op not in self._nodes:
            node = self._nodes[op] = self._new(op.node.bl_idname if op.node else "ShaderNode" + op.kind)
            if op.node:
                _copy_settings(op.node, node)
            for name, setting in op.settings.items():
                setattr(node, name, setting)
            for identifier, value in op.inputs.items():
                self._feed(socket_by_identifier(node.inputs, identifier), value)
        return self._nodes[op]

    def _new(self, kind: str) -> Node:
        node = self._tree.nodes.new(kind)
        self._undo.callback(self._tree.nodes.remove, node)
        return node

    def _feed(self, socket: NodeSocket, value: Value) -> None:
        if isinstance(value, Link):
            self._tree.links.new(self._socket(value), socket)
        elif socket.type == "SHADER":
            self._feed(socket, Link(Op("Emission", {"Color": value}), "Emission", "SHADER"))
        elif socket.type not in ("RGBA", "VECTOR"):
            set_default(socket, type(default_of(socket))(value))
        else:  # through a node, since a colour socket holds no negative numbers
            self._feed(socket, combine(*channels(value)))

    def _socket(self, link: Link) -> NodeSocket:
        op = link.op
        if op.node is None or op.is_rewired:
            return socket_by_identifier(self.node(op).outputs, link.output)
        if not op.path:
            return socket_by_identifier(self._tree.nodes[op.node.name].outputs, link.output)
        if link not in self._exposed:
            inner = _tree_of(self._group(op.path)).nodes[op.node.name]
            socket = socket_by_identifier(inner.outputs, link.output)
            for depth in range(len(op.path), 0, -1):
                socket = _expose(socket, self._group(op.path[:depth]))
            self._exposed[link] = present(socket.node), socket.identifier
        node, identifier = self._exposed[link]
        return socket_by_identifier(node.outputs, identifier)

    def _group(self, path: GroupPath) -> Node:
        """A duplicate of that group node, with a copy of its tree that we are free to change."""
        if path not in self._groups:
            holder = _tree_of(self._group(path[:-1])) if path[1:] else self._tree
            original = holder.nodes[path[-1].name]
            node = original if path[1:] else self._new("ShaderNodeGroup")
            untyped(node).node_tree = self._scratch.copy(_tree_of(original))
            if not path[1:]:
                self._copy_inputs(path[0], original, node)
            self._groups[path] = node
        return self._groups[path]

    def _copy_inputs(self, as_read: Node, original: Node, copy: Node) -> None:
        """Values come from the node as it was read: keys and drivers do not reach the copy."""
        for read, source, duplicate in zip(as_read.inputs, original.inputs, copy.inputs, strict=True):
            if hasattr(read, "default_value"):
                set_default(duplicate, read.default_value)
            for link in links_of(source):
                present(self._tree.links.new(link.from_socket, duplicate)).is_muted = link.is_muted


def _tree_of(group: Node) -> NodeTree:
    return present(group_of(group))


def _expose(socket: NodeSocket, group: Node) -> NodeSocket:
    """Lead a socket out of the group node that holds it."""
    tree = _tree_of(group)
    kind = _SOCKET_TYPES.get(socket.type, "NodeSocketFloat")
    identifier = untyped(tree.interface).new_socket("Octaview", in_out="OUTPUT", socket_type=kind).identifier
    tree.links.new(socket, socket_by_identifier(present(group_output(tree)).inputs, identifier))
    return socket_by_identifier(group.outputs, identifier)


def _copy_settings(source: Node, duplicate: Node) -> None:
    """Make a new node work as another does."""
    common = bpy.types.ShaderNode.bl_rna.properties
    _copy_properties(source, duplicate, skipped=set(common.keys()))
    for name in ("image_user", "texture_mapping"):
        if hasattr(source, name):
            _copy_properties(getattr(source, name), getattr(duplicate, name))
    if hasattr(source, "color_ramp"):
        _copy_ramp(source.color_ramp, untyped(duplicate).color_ramp)
    if hasattr(source, "mapping"):
        _copy_curves(source.mapping, untyped(duplicate).mapping)


def _copy_ramp(source: ColorRamp, duplicate: ColorRamp) -> None:
    _copy_properties(source, duplicate)
    stops = duplicate.elements
    stops.remove(stops[1])
    for index, stop in enumerate(source.elements):
        _copy_properties(stop, present(stops.new(stop.position)) if index else stops[0])


def _copy_curves(source: CurveMapping, duplicate: CurveMapping) -> None:
    _copy_properties(source, duplicate)
    for curve, copy in zip(source.curves, duplicate.curves, strict=True):
        for _ in curve.points[2:]:
            copy.points.new(0, 0)
        for point, new_point in zip(curve.points, copy.points, strict=True):
            _copy_properties(point, new_point)
    duplicate.update()


def _copy_properties(source: bpy_struct, duplicate: bpy_struct, skipped: Container[str] = ()) -> None:
    for name, definition in source.bl_rna.properties.items():
        if not (definition.is_readonly or name in skipped):
            setattr(duplicate, name, getattr(source, name))
