"""Add and link nodes in a tree of our own."""

from typing import Any

_COLUMN_WIDTH, _ROW_HEIGHT = 220, 190


class Wiring:
    """`wire("ShaderNodeMath", a, 2.0, operation="ADD")` adds a node. Equal requests share one node.

    Values feed the available inputs in order, and `inputs` feeds them by name. Keywords set properties.
    """

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self._nodes: dict[tuple[Any, ...], Any] = {}
        self._columns: dict[Any, int] = {}

    def __call__(self, kind: str, *values: Any, inputs: dict[str, Any] | None = None, **settings: Any) -> Any:
        if kind == "ShaderNodeVectorMath":
            spread = 1 if settings["operation"] == "SCALE" else len(values)
            values = (*map(self._as_vector, values[:spread]), *values[spread:])
        key = kind, values, tuple((inputs or {}).items()), tuple(settings.items())
        if key not in self._nodes:
            node = self._nodes[key] = self.tree.nodes.new(kind)
            node.select, self._columns[node] = False, 0
            for name, setting in settings.items():
                setattr(node, name, setting)
            feeds = list(zip((socket for socket in node.inputs if socket.enabled), values, strict=False))
            for socket, value in feeds + [
                (node.inputs[name], value) for name, value in (inputs or {}).items()
            ]:
                self.feed(socket, value)
        return self._nodes[key]

    def out(self, kind: str, *values: Any, **settings: Any) -> Any:
        """The node's first available output."""
        return next(socket for socket in self(kind, *values, **settings).outputs if socket.enabled)

    def math(self, operation: str, *values: Any, **settings: Any) -> Any:
        return self.out("ShaderNodeMath", *values, operation=operation, **settings)

    def vector(self, operation: str, *values: Any) -> Any:
        return self.out("ShaderNodeVectorMath", *values, operation=operation)

    def _as_vector(self, value: Any) -> Any:
        """Before 5.0, Cycles runs nodes in the order of their making, but an implicit conversion or clamp
        last. All that follows one is put off, and a long graph then overflows its stack."""
        return (
            self.out("ShaderNodeCombineXYZ", value, value, value)
            if getattr(value, "type", "") == "VALUE"
            else value
        )

    def feed(self, socket: Any, value: Any) -> None:
        if hasattr(value, "is_output"):
            self.tree.links.new(value, socket)
            self._columns[socket.node] = max(self._columns[socket.node], self._columns[value.node] + 1)
        elif value is not None:
            spread = socket.type in ("VECTOR", "RGBA") and isinstance(value, float)
            value = (value,) * 3 if spread else value
            socket.default_value = (*value, 1.0)[:4] if socket.type == "RGBA" else value

    def add_socket(self, name: str, side: str, kind: str) -> Any:
        return self.tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")

    def arrange(self) -> None:
        """Left to right, in the order in which values flow."""
        filled: dict[int, int] = {}
        for node, column in self._columns.items():
            row = filled[column] = filled.get(column, -1) + 1
            node.location = column * _COLUMN_WIDTH, -row * _ROW_HEIGHT
