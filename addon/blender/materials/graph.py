"""A node tree as an expression graph: groups, reroutes, muting and implicit conversions resolved."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial, reduce
from typing import Any, NamedTuple

from bpy.types import ID, Node, NodeGroupOutput, NodeSocket, NodeTree

from ..nodes import default_of, group_of, links_of
from ..typed import expect, present

GroupPath = tuple[Node, ...]  # the group nodes that lead to a node


@dataclass(frozen=True, eq=False)
class Op:
    """A node of the user's, or, without `node`, one of our own. Sockets go by their identifiers."""

    kind: str  # the node's type name, less "ShaderNode"
    inputs: dict[str, "Value"] = field(default_factory=dict)
    settings: Mapping[str, str | bool | tuple[int, ...]] = field(default_factory=dict)
    node: Node | None = None
    path: GroupPath = ()
    is_rewired: bool = False  # its inputs are no longer those of `node`

    def setting(self, name: str, default: object = None) -> Any:
        """A property of the node. Its type depends on the name."""
        return self.settings.get(name, getattr(self.node, name, default))

    def __str__(self) -> str:
        if self.node is None:
            return self.kind
        groups = "".join(f" in group '{present(group_of(group)).name}'" for group in self.path[-1:])
        return f"{self.node.bl_label} node '{self.node.label or self.node.name}'{groups}"


class Link(NamedTuple):
    op: Op
    output: str
    type: str  # the socket's: VALUE, RGBA, VECTOR, SHADER...


Value = Link | float | tuple[float, ...]

_TRIPLES = ("RGBA", "VECTOR")
_SCALARS = ("VALUE", "INT", "BOOLEAN")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "ADD": operator.add,
    "SUBTRACT": operator.sub,
    "MULTIPLY": operator.mul,
    "DIVIDE": lambda a, b: a / b if b else 0.0,
    "MAXIMUM": max,
    "MINIMUM": min,
}


def math(operation: str, *operands: Value, clamp: bool = False) -> Link:
    inputs = dict(zip(("Value", "Value_001", "Value_002"), operands, strict=False))
    return Link(Op("Math", inputs, {"operation": operation, "use_clamp": clamp}), "Value", "VALUE")


def vector_math(operation: str, *operands: Value) -> Link:
    inputs = dict(zip(("Vector", "Vector_001", "Vector_002"), operands, strict=False))
    op = Op("VectorMath", inputs, {"operation": operation})
    return Link(op, "Value", "VALUE") if operation == "DOT_PRODUCT" else Link(op, "Vector", "VECTOR")


def combine(x: Value, y: Value, z: Value) -> Link:
    return Link(Op("CombineXYZ", {"X": x, "Y": y, "Z": z}), "Vector", "VECTOR")


def channels(triple: Value) -> tuple[Value, ...]:
    if not is_triple(triple):
        return (triple,) * 3
    if isinstance(triple, tuple) and not isinstance(triple, Link):
        return triple
    parts = Op("SeparateXYZ", {"Vector": triple})
    return tuple(Link(parts, axis, "VALUE") for axis in "XYZ")


def is_triple(value: Value) -> bool:
    return value.type in _TRIPLES if isinstance(value, Link) else not isinstance(value, float)


def is_shader(value: Value | None) -> bool:
    return isinstance(value, Link) and value.type == "SHADER"


def op_of(value: Value | None, *kinds: str) -> Op | None:
    """The node behind a value, if it is of one of these kinds."""
    return value.op if isinstance(value, Link) and value.op.kind in kinds else None


def is_zero(value: Value) -> bool:
    return value in (0.0, (0.0, 0.0, 0.0))


def times(a: Value, b: Value) -> Value:
    if is_zero(a) or is_zero(b):
        return (0.0, 0.0, 0.0) if is_triple(a) or is_triple(b) else 0.0
    if a == 1.0 or b == 1.0:
        return b if a == 1.0 else a
    return _apply("MULTIPLY", a, b)


def plus(a: Value, b: Value) -> Value:
    if is_zero(a) or is_zero(b):
        return b if is_zero(a) else a
    return _apply("ADD", a, b)


def minus(a: Value, b: Value) -> Value:
    return _apply("SUBTRACT", a, b)


def over(a: Value, b: Value) -> Value:
    """a / b, or zero where b is."""
    if isinstance(b, float):
        return times(a, 1 / b if b else 0.0)
    return a if is_zero(a) else _apply("DIVIDE", a, b)


def saturate(value: Value) -> Value:
    return min(max(value, 0.0), 1.0) if isinstance(value, float) else math("ADD", value, 0.0, clamp=True)


def mix(a: Value, b: Value, factor: Value) -> Value:
    if a == b or factor in (0.0, 1.0):
        return b if factor == 1.0 else a
    return plus(a, times(minus(b, a), factor))


def larger(a: Value, b: Value) -> Value:
    return _apply("MAXIMUM", a, b)


def highest(colour: Value) -> Value:
    return reduce(larger, channels(colour))


def lowest(colour: Value) -> Value:
    return reduce(partial(_apply, "MINIMUM"), channels(colour))


def mean(colour: Value) -> Value:
    if isinstance(colour, Link):
        return vector_math("DOT_PRODUCT", colour, (1 / 3, 1 / 3, 1 / 3))
    return over(reduce(plus, channels(colour)), 3.0)


def rising(value: Value, start: float, end: float) -> Value:
    """From 0 at `start` to 1 at `end`, and level beyond them."""
    return saturate(_apply("DIVIDE", minus(value, start), end - start))


def _apply(operation: str, a: Value, b: Value) -> Value:
    gives_triple = is_triple(a) or is_triple(b)
    if isinstance(a, Link) or isinstance(b, Link):
        return (vector_math if gives_triple else math)(operation, a, b)
    numbers = tuple(map(_ARITHMETIC[operation], _three_numbers(a), _three_numbers(b)))
    return numbers if gives_triple else numbers[0]


def _three_numbers(constant: float | tuple[float, ...]) -> tuple[float, ...]:
    return constant if isinstance(constant, tuple) else (constant,) * 3


def links_below(*values: Value) -> Iterator[Link]:
    """Every link that the values depend on, once."""
    seen: set[Link] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if isinstance(value, Link) and value not in seen:
            seen.add(value)
            pending.extend(value.op.inputs.values())
            yield value


class Rewiring:
    """Gives a graph with some links replaced. `replacement` gives None for a link that stays."""

    def __init__(self, replacement: Callable[[Link], Value | None]) -> None:
        self._replacement = cache(replacement)
        self._ops: dict[Op, Op] = {}

    def __call__(self, value: Value) -> Value:
        if not isinstance(value, Link):
            return value
        if (replacement := self._replacement(value)) is not None:
            return replacement
        op = value.op
        if op not in self._ops:
            inputs = {name: self(source) for name, source in op.inputs.items()}
            self._ops[op] = op if inputs == op.inputs else replace(op, inputs=inputs, is_rewired=True)
        return value._replace(op=self._ops[op])


class GraphReader:
    def __init__(self) -> None:
        self._ops: dict[tuple[Node, GroupPath], Op] = {}
        self._sources: dict[ID | None, dict[NodeSocket, NodeSocket]] = {}

    def read(self, socket: NodeSocket, path: GroupPath = ()) -> Value | None:
        """What arrives at an input socket. None for an empty shader socket."""
        value = self._linked(socket, path)
        return _constant(socket) if value is None else value

    def arriving(self, socket: NodeSocket, path: GroupPath = ()) -> Value | None:
        """What a link brings to an input socket, before it is converted to the socket's type."""
        source = self._source(socket)
        return None if source is None else self.output(source, path)

    def _linked(self, socket: NodeSocket, path: GroupPath) -> Value | None:
        value = self.arriving(socket, path)
        if value is None or (is_shader(value) and socket.type != "SHADER"):
            return None
        return _converted(value, socket.type)

    def _given(self, socket: NodeSocket, path: GroupPath) -> Value | None:
        """As `read`, but None for an empty vector socket with no field, which stands for a normal or a UV."""
        is_implicit = socket.type == "VECTOR" and socket.hide_value
        return self._linked(socket, path) if is_implicit else self.read(socket, path)

    def _menu(self, socket: NodeSocket, path: GroupPath) -> str:
        source = self._source(socket)
        if source is None:
            return default_of(socket)
        node = present(source.node)
        if node.type == "GROUP_INPUT":
            return self._menu(socket_by_identifier(path[-1].inputs, source.identifier), path[:-1])
        return self._menu(node.inputs[0], path) if node.inputs else default_of(socket)

    def _source(self, socket: NodeSocket) -> NodeSocket | None:
        tree = socket.id_data
        if tree not in self._sources:
            links = (link for link in links_of(expect(tree, NodeTree)) if link.is_valid and not link.is_muted)
            self._sources[tree] = {
                link.to_socket: link.from_socket for link in links if link.from_socket.enabled
            }
        return self._sources[tree].get(socket)

    def output(self, socket: NodeSocket, path: GroupPath = ()) -> Value | None:
        node = present(socket.node)
        if node.mute:
            inner = next((link.from_socket for link in node.internal_links if link.to_socket == socket), None)
            return self.read(inner, path) if inner and self._source(inner) else None
        if node.type == "REROUTE":
            return self.read(node.inputs[0], path) if self._source(node.inputs[0]) else None
        if node.type == "GROUP_INPUT":
            return self._given(socket_by_identifier(path[-1].inputs, socket.identifier), path[:-1])
        if node.type == "MENU_SWITCH":
            choice = self._menu(node.inputs[0], path)
            if socket != node.outputs[0]:
                return float(socket.name == choice)
            return next(
                (self.read(option, path) for option in node.inputs[1:] if option.name == choice), None
            )
        if hasattr(node, "node_tree"):
            tree = group_of(node)
            end = group_output(tree) if tree else None
            return (
                self.read(socket_by_identifier(end.inputs, socket.identifier), (*path, node)) if end else None
            )
        if node.bl_idname == "NodeUndefined" and socket.type != "SHADER":
            return None  # from another version of Blender; renders do without it too
        if (node, path) not in self._ops:
            kind = node.bl_idname.removeprefix("ShaderNode")
            self._ops[node, path] = Op(kind, self._inputs(node, path), node=node, path=path)
        return Link(self._ops[node, path], socket.identifier, socket.type)

    def _inputs(self, node: Node, path: GroupPath) -> dict[str, Value]:
        values = {socket.identifier: self._given(socket, path) for socket in node.inputs if socket.enabled}
        return {identifier: value for identifier, value in values.items() if value is not None}


def socket_by_identifier(sockets: Iterable[NodeSocket], identifier: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def group_output(tree: NodeTree) -> Node | None:
    return next(
        (node for node in tree.nodes if isinstance(node, NodeGroupOutput) and node.is_active_output), None
    )


def _constant(socket: NodeSocket) -> Value | None:
    if socket.type in _TRIPLES:
        return (*default_of(socket), 0.0)[:3]
    return float(default_of(socket)) if socket.type in _SCALARS else None


def _converted(value: Value, socket_type: str) -> Value:
    if socket_type in _TRIPLES and not is_triple(value):
        return combine(value, value, value) if isinstance(value, Link) else _three_numbers(value)
    if socket_type not in _SCALARS:
        return value
    if isinstance(value, Link) and value.type == "VECTOR":
        value = mean(value)
    elif is_triple(value):
        value = Link(Op("RGBToBW", {"Color": value}), "Val", "VALUE")
    if socket_type == "VALUE":
        return value
    return math("TRUNC", value) if socket_type == "INT" else math("GREATER_THAN", value, 0.0)
