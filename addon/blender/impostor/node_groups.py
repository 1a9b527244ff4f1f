"""Turn the functions of impostor.glsl into shader node groups, one for each."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy

from ...shader import source as shader
from ...shader.parsing import Function, Statement, parse
from ..scratch import Scratch
from .wiring import Wiring

# A value is a float, a tuple for a constant vector, a socket, or a dict for a struct.
# A vec2 is a vector whose third component is not to be relied on.
Lookup = Callable[[Wiring, Any], dict[str, Any]]

_FUNCTION = "octaview_function"
_ARITHMETIC: dict[type, tuple[str, Callable[..., float]]] = {
    ast.Add: ("ADD", operator.add),
    ast.Sub: ("SUBTRACT", operator.sub),
    ast.Mult: ("MULTIPLY", operator.mul),
    ast.Div: ("DIVIDE", operator.truediv),
}
# GLSL's name: the operation of a Math or Vector Math node, and its value for constants.
_BUILT_IN: dict[str, tuple[str, Any]] = {
    "abs": ("ABSOLUTE", abs),
    "floor": ("FLOOR", math.floor),
    "min": ("MINIMUM", min),
    "max": ("MAXIMUM", max),
    "sin": ("SINE", math.sin),
    "cos": ("COSINE", math.cos),
    "fract": ("FRACT", None),
    "sqrt": ("SQRT", None),
    "pow": ("POWER", None),
    "atan": ("ARCTAN2", None),
    "dot": ("DOT_PRODUCT", None),
    "cross": ("CROSS_PRODUCT", None),
    "length": ("LENGTH", None),
    "normalize": ("NORMALIZE", None),
}


def new_group(prefix: str, function: str, scratch: Scratch) -> Wiring:
    tree = scratch.own(bpy.data.node_groups.new(f".{prefix} {function}", "ShaderNodeTree"))
    tree[_FUNCTION] = function
    return Wiring(tree)


def function_of(tree: Any) -> str | None:
    """The function that one of our groups stands for. None for any other node tree."""
    if tree is None or not tree.name.startswith("."):
        return None
    if _FUNCTION in tree:
        return tree[_FUNCTION]
    # The first release left only the name, whose end Blender cuts off if it is long.
    if named := re.fullmatch(r".* impostor (ov_[a-z_]+)(\.\d+)?", tree.name):
        return named[1]
    sockets = [item.name for item in tree.interface.items_tree]
    if "result albedo" in sockets:
        return "ov_nearest" if "viewer" in sockets else "ov_best"
    return "ov_unnamed" if any(name.startswith("result") for name in sockets) else None


class NodeGroups:
    """`lookups` add the nodes that read a map at a UV, by the name of the wrapper's function."""

    def __init__(
        self, prefix: str, constants: Mapping[str, float], lookups: Mapping[str, Lookup], scratch: Scratch
    ) -> None:
        self._scratch = scratch
        self._prefix, self._constants, self._lookups = prefix, constants, lookups
        self._structs, self._functions = parse(shader.source())
        self._trees: dict[str, Any] = {}

    def tree(self, name: str) -> Any:
        if name not in self._trees:
            self._trees[name] = self._build(name, self._functions[name])
        return self._trees[name]

    def call(self, wire: Wiring, name: str, *arguments: Any) -> Any:
        """Nodes choose their own mip level, so a last argument `lod` is left out."""
        function = self._functions[name]
        values = [leaf for argument in arguments[: len(_parameters(function))] for leaf in _leaves(argument)]
        node = wire("ShaderNodeGroup", *values, node_tree=self.tree(name))
        return self._gather(function.type, iter(node.outputs))

    def _build(self, name: str, function: Function) -> Any:
        wire = new_group(self._prefix, name, self._scratch)
        for side, variables in (("INPUT", _parameters(function)), ("OUTPUT", {"result": function.type})):
            for variable, kind in variables.items():
                for field, field_kind in self._structs.get(kind, {"": kind}).items():
                    wire.add_socket(
                        f"{variable} {field}".strip(), side, "Float" if field_kind == "float" else "Vector"
                    )
        sockets = iter(wire("NodeGroupInput").outputs)
        scope = {variable: self._gather(kind, sockets) for variable, kind in _parameters(function).items()}
        result = self._run(wire, function.body, {**self._constants, "lod": 0.0, **scope})
        wire("NodeGroupOutput", *_leaves(result))
        wire.arrange()
        return wire.tree

    def _gather(self, kind: str, sockets: Iterator[Any]) -> Any:
        return (
            {field: next(sockets) for field in self._structs[kind]}
            if kind in self._structs
            else next(sockets)
        )

    def _run(self, wire: Wiring, block: list[Statement], scope: dict[str, Any]) -> Any:
        for statement in block:
            value: Any = statement.value and self._evaluate(wire, statement.value, scope)
            variable, _, field = statement.name.partition(".")
            if statement.kind == "return":
                return value
            if statement.kind == "if":
                self._run(wire, statement.body if value else statement.otherwise, scope)
            elif statement.kind == "for":
                for index in range(int(value)):
                    scope[variable] = float(index)
                    self._run(wire, statement.body, scope)
            elif statement.kind == "declare":
                scope[variable] = dict.fromkeys(self._structs[statement.type])
            else:
                scope[variable] = {**scope[variable], field: value} if field else value
        return None

    def _evaluate(self, wire: Wiring, node: Any, scope: dict[str, Any]) -> Any:
        def value(child: ast.expr) -> Any:
            return self._evaluate(wire, child, scope)

        match node:
            case ast.Constant(value=float(number) | int(number)):
                return float(number)
            case ast.Name(id=name):
                return scope[name]
            case ast.Attribute(value=owner, attr=name):
                return _component(wire, value(owner), name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _arithmetic(wire, ast.Mult, value(operand), -1.0)
            case ast.BinOp(left=left, op=op, right=right):
                return _arithmetic(wire, type(op), value(left), value(right))
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                return value(left) == value(right)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                values = [value(argument) for argument in arguments]
                if name in self._lookups:
                    return self._lookups[name](wire, values[0])
                return (
                    self.call(wire, name, *values)
                    if name in self._functions
                    else _built_in(wire, name, *values)
                )
        raise SyntaxError(f"nodes cannot express {ast.unparse(node)}")


def _parameters(function: Function) -> dict[str, str]:
    return {name: kind for name, kind in function.parameters.items() if name != "lod"}


def _leaves(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else [value]


def _is_vector(value: Any) -> bool:
    return isinstance(value, tuple) or getattr(value, "type", "") in ("VECTOR", "RGBA")


def _component(wire: Wiring, value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return value[name]
    return (value if isinstance(value, tuple) else wire("ShaderNodeSeparateXYZ", value).outputs)[
        "xyz".index(name)
    ]


def _apply(wire: Wiring, operation: str, fold: Any, *values: Any) -> Any:
    if fold and all(isinstance(value, float) for value in values):
        return float(fold(*values))
    return (wire.vector if any(map(_is_vector, values)) else wire.math)(operation, *values)


def _arithmetic(wire: Wiring, kind: type, a: Any, b: Any) -> Any:
    if kind is ast.Mult and _is_vector(a) and not _is_vector(b):
        return wire.vector("SCALE", a, b)
    return _apply(wire, *_ARITHMETIC[kind], a, b)


def _built_in(wire: Wiring, name: str, *values: Any) -> Any:
    match name, values:
        case "float", [value]:
            return value
        case "vec2" | "vec3", _:
            parts = (*values, 0.0)[:3]
            return (
                parts
                if all(isinstance(part, float) for part in parts)
                else wire.out("ShaderNodeCombineXYZ", *parts)
            )
        case "exp2", [float(value)]:
            return 2.0**value
        case "step", [edge, value]:
            return wire.math("SUBTRACT", 1.0, wire.math("LESS_THAN", value, edge))
        case "clamp", [value, low, high]:
            return _built_in(wire, "min", _built_in(wire, "max", value, low), high)
        case "mix", [a, b, share]:
            kind = "VECTOR" if _is_vector(a) else "FLOAT"
            return wire.out("ShaderNodeMix", share, a, b, data_type=kind, clamp_factor=False)
    return _apply(wire, *_BUILT_IN[name], *values)
