"""GLSL's constructors and built-in functions, reduced to the forms that nodes have."""

from collections.abc import Sequence
from dataclasses import replace

from .tree import NUMERIC_TYPES, VECTOR_SIZES, Call, Expression, Number, components, from_components

# The forms of each function's arguments. T is one type throughout, and F is a float.
_FORMS = {
    **dict.fromkeys(("abs", "floor", "fract", "sin", "cos", "sqrt", "exp2", "length", "normalize"), ("T",)),
    **dict.fromkeys(("pow", "dot", "cross"), ("TT",)),
    **dict.fromkeys(("min", "max"), ("TT", "TF")),
    "atan": ("TT", "T"),
    "step": ("TT", "FT"),
    "clamp": ("TTT", "TFF"),
    "mix": ("TTF", "TTT"),
}
_NODES_TAKE_FLOATS = ("fract", "sqrt", "exp2", "pow", "atan", "step")
_TYPES = {**dict.fromkeys(("dot", "length", "normalize"), tuple(VECTOR_SIZES)), "cross": ("vec3",)}
BUILT_INS = (*NUMERIC_TYPES, *_FORMS)


def built_in_call(name: str, arguments: Sequence[Expression]) -> Expression | None:
    """None if it does not take such arguments."""
    if name in NUMERIC_TYPES:
        return _constructed(name, arguments)
    given = [argument.type for argument in arguments]
    for kind in _TYPES.get(name, NUMERIC_TYPES):
        if any(given == [kind if letter == "T" else "float" for letter in form] for form in _FORMS[name]):
            return _call(name, kind, arguments)
    return None


def _call(name: str, kind: str, arguments: Sequence[Expression]) -> Expression:
    if kind != "float" and (name in _NODES_TAKE_FLOATS or (name == "mix" and arguments[2].type == kind)):
        columns = [_spread(components(argument), VECTOR_SIZES[kind]) for argument in arguments]
        return from_components([_call(name, "float", row) for row in zip(*columns, strict=True)])
    if name == "exp2":
        return Call(kind, "pow", (Number("float", 2.0), *arguments))
    if name == "atan" and len(arguments) == 1:
        return Call(kind, name, (*arguments, Number("float", 1.0)))
    return Call("float" if name in ("dot", "length") else kind, name, tuple(arguments))


def _constructed(kind: str, arguments: Sequence[Expression]) -> Expression | None:
    if not arguments or any(argument.type not in ("int", *NUMERIC_TYPES) for argument in arguments):
        return None
    size = VECTOR_SIZES.get(kind, 1)
    scalars = _spread([scalar for argument in arguments for scalar in components(argument)], size)
    # The last argument may be longer than is needed, but must not be spare.
    if len(scalars) < size or sum(len(components(argument)) for argument in arguments[:-1]) >= size:
        return None
    return from_components([replace(scalar, type="float") for scalar in scalars[:size]])


def _spread(scalars: list[Expression], size: int) -> list[Expression]:
    return scalars * size if len(scalars) == 1 else scalars
