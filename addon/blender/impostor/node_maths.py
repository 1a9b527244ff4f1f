"""GLSL's operators and built-in functions as nodes, or as numbers where their operands are constants."""

import math
import operator
from collections.abc import Callable

import numpy as np
from bpy.types import NodeSocket

from ..typed import untyped
from .wiring import Wiring

# A float or a vector. A vec2's third component can be anything.
Numeric = NodeSocket | float | tuple[float, ...]

# By GLSL's name: the operation of a Math or Vector Math node.
_OPERATIONS = {
    **{"+": "ADD", "-": "SUBTRACT", "*": "MULTIPLY", "/": "DIVIDE"},
    **{"abs": "ABSOLUTE", "floor": "FLOOR", "fract": "FRACT", "min": "MINIMUM", "max": "MAXIMUM"},
    **{"sin": "SINE", "cos": "COSINE", "atan": "ARCTAN2", "sqrt": "SQRT", "pow": "POWER"},
    **{"dot": "DOT_PRODUCT", "cross": "CROSS_PRODUCT", "length": "LENGTH", "normalize": "NORMALIZE"},
}
_ON_CONSTANTS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&&": min,
    "||": max,
    "abs": abs,
    "floor": math.floor,
    "min": min,
    "max": max,
    "sin": math.sin,
    "cos": math.cos,
    "pow": math.pow,
}


def component(wire: Wiring, vector: Numeric, index: int) -> Numeric:
    if isinstance(vector, tuple):
        return vector[index]
    return wire("ShaderNodeSeparateXYZ", vector).outputs[index]


def apply(wire: Wiring, name: str, *values: Numeric) -> Numeric:
    """An operator, a constructor or a built-in function, in one of the forms that the parser leaves."""
    constants = [value for value in values if isinstance(value, float)]
    is_constant = len(constants) == len(values)
    if is_constant and name in _ON_CONSTANTS:
        return float(_ON_CONSTANTS[name](*constants))
    if name in ("+", "-", "*") and not any(isinstance(value, NodeSocket) for value in values):
        return tuple(untyped(_ON_CONSTANTS[name](*map(np.array, values))).tolist())
    match name, values:
        case "vec2" | "vec3", _:
            return (
                (*constants, 0.0)[:3]
                if is_constant
                else wire.out("ShaderNodeCombineXYZ", *(*values, 0.0)[:3])
            )
        case "*", [value, 1.0]:
            return value
        case "*", [vector, factor] if _is_vector(vector) and not _is_vector(factor):
            return wire.vector("SCALE", vector, factor)
        case "step", [float(edge), value]:
            return wire.math("GREATER_THAN", value, _just_below(edge))
        case "step", [edge, value]:
            return wire.math("SUBTRACT", 1.0, wire.math("LESS_THAN", value, edge))
        case "clamp", [value, low, high]:
            return apply(wire, "min", apply(wire, "max", value, low), high)
        case "mix", [a, b, share]:
            kind = "VECTOR" if _is_vector(a) else "FLOAT"
            return wire.out("ShaderNodeMix", share, a, b, data_type=kind, clamp_factor=False)
    return (wire.vector if any(map(_is_vector, values)) else wire.math)(_OPERATIONS[name], *values)


def multiply_add(wire: Wiring, a: Numeric, b: Numeric, term: Numeric) -> Numeric:
    """In one node, where that saves one."""
    sockets = [value for value in (a, b, term) if isinstance(value, NodeSocket)]
    is_vector = any(map(_is_vector, (a, b, term)))
    if not {a, b}.intersection(sockets) or any(_is_vector(socket) != is_vector for socket in sockets):
        return apply(wire, "+", apply(wire, "*", a, b), term)
    return (wire.vector if is_vector else wire.math)("MULTIPLY_ADD", a, b, term)


def _just_below(number: float) -> float:
    return min(float(np.nextafter(np.float32(number), np.float32(-np.inf))), number - 1e-30)


def _is_vector(value: Numeric) -> bool:
    return isinstance(value, tuple) or (isinstance(value, NodeSocket) and value.type in ("VECTOR", "RGBA"))
