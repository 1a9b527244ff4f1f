"""Add and link nodes in a tree of our own."""

from collections.abc import Hashable, Mapping
from typing import Literal

from bpy.types import ID, Node, NodeSocket, NodeTree

from ..nodes import set_default
from ..typed import expect, present, untyped

# What an input takes: an output to link, or a constant. None leaves it as it is.
Feed = NodeSocket | float | tuple[float, ...] | str | ID | None
Inputs = Mapping[str, Feed]
Setting = str | bool | ID | None
_Kind = Literal["Float", "Vector", "Color", "Shader", "Geometry"]

_KINDS: dict[str, _Kind] = {"VALUE": "Float", "VECTOR": "Vector", "SHADER": "Shader"}
_COLUMN_WIDTH, _ROW_HEIGHT = 220, 190


class Wiring:
    """`wire("ShaderNodeMath", a, 2.0, operation="ADD")` adds a node. Equal requests share one node.

    Values feed the available inputs in order, and `inputs` feeds them by name. Keywords set properties.
    """

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._nodes: dict[Hashable, Node] = {}
        self._columns: dict[Node | None, int] = {}

    def __call__(self, kind: str, *values: Feed, inputs: Inputs | None = None, **settings: Setting) -> Node:
        inputs = inputs or {}
        if kind == "ShaderNodeVectorMath":
            spread = 1 if settings["operation"] == "SCALE" else len(values)
            values = (*map(self._as_vector, values[:spread]), *values[spread:])
        key = kind, values, tuple(inputs.items()), tuple(settings.items())
        if key not in self._nodes:
            node = self._nodes[key] = self.tree.nodes.new(kind)
            node.select, self._columns[node] = False, 0
            for name, setting in settings.items():
                setattr(node, name, setting)
            in_order = zip([socket for socket in node.inputs if socket.enabled], values, strict=False)
            by_name = [(node.inputs[name], value) for name, value in inputs.items()]
            for socket, value in (*in_order, *by_name):
                self.feed(socket, value)
        return self._nodes[key]

    def out(self, kind: str, *values: Feed, inputs: Inputs | None = None, **settings: Setting) -> NodeSocket:
        """The node's first available output."""
        node = self(kind, *values, inputs=inputs, **settings)
        return next(socket for socket in node.outputs if socket.enabled)

    def math(self, operation: str, *values: Feed) -> NodeSocket:
        return self.out("ShaderNodeMath", *values, operation=operation)

    def vector(self, operation: str, *values: Feed) -> NodeSocket:
        return self.out("ShaderNodeVectorMath", *values, operation=operation)

    def _as_vector(self, value: Feed) -> Feed:
        """Before 5.0, Cycles runs nodes in the order of their making, but an implicit conversion or clamp
        last. All that follows one is put off, and a long graph then overflows its stack."""
        if isinstance(value, NodeSocket) and value.type == "VALUE":
            return self.out("ShaderNodeCombineXYZ", value, value, value)
        return value

    def feed(self, socket: NodeSocket, value: Feed) -> None:
        if isinstance(value, NodeSocket):
            self.tree.links.new(value, socket)
            if socket.node in self._columns:
                self._columns[socket.node] = max(
                    self._columns[socket.node], self._columns.get(value.node, 0) + 1
                )
        elif value is not None:
            if isinstance(value, float) and socket.type in ("VECTOR", "RGBA"):
                value = (value, value, value)
            if isinstance(value, tuple) and socket.type == "RGBA":
                value = (*value, 1.0)[:4]
            set_default(socket, value)

    def geometry(self, output: str) -> NodeSocket:
        return self("ShaderNodeNewGeometry").outputs[output]

    def light_path(self, output: str) -> NodeSocket:
        return self("ShaderNodeLightPath").outputs[output]

    def add_socket(
        self, name: str, side: Literal["INPUT", "OUTPUT"], kind: _Kind, **settings: object
    ) -> None:
        socket = untyped(self.tree.interface).new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")
        for setting, value in settings.items():
            setattr(socket, setting, value)

    def take(self, **kinds: _Kind) -> list[NodeSocket]:
        """Give the group these inputs."""
        for name, kind in kinds.items():
            self.add_socket(name, "INPUT", kind)
        return [self("NodeGroupInput").outputs[name] for name in kinds]

    def give(self, **values: NodeSocket | float | tuple[float, ...]) -> None:
        """Give the group these outputs."""
        for name, value in values.items():
            self.add_socket(name, "OUTPUT", _KINDS[expect(value, NodeSocket).type])
        self("NodeGroupOutput", *values.values())

    def arrange(self) -> None:
        """Left to right, in the order in which values flow."""
        filled: dict[int, int] = {}
        for node, column in self._columns.items():
            row = filled[column] = filled.get(column, -1) + 1
            present(node).location = column * _COLUMN_WIDTH, -row * _ROW_HEIGHT
