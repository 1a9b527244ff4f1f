"""Parse a whole file: its structs and functions."""

from collections.abc import Iterable, Mapping

from .built_ins import BUILT_INS
from .scope import Scope
from .statements import BlockParser
from .tokens import Tokens
from .tree import LOD, NUMERIC_TYPES, Name, Shader, Signature

_LOOKUP = Signature("OvTexel", {"uv": "vec2"}, takes_lod=True)


def parse(source: str, constants: Mapping[str, str], lookups: Iterable[str]) -> Shader:
    """The wrapper provides `constants`, given with their types, and the functions named in `lookups`."""
    tokens, shader = Tokens(source), Shader()
    signatures = dict.fromkeys(lookups, _LOOKUP)
    names = {name: Name(kind, name, is_constant=True) for name, kind in constants.items()}
    outermost = Scope(shader.structs, names)
    while not tokens.is_at_end:
        is_struct = tokens.accept("struct")
        kind = None if is_struct else _type(tokens, shader)
        name = tokens.name()
        if name in signatures or name in shader.structs or name in BUILT_INS:
            raise tokens.refusal(f"an overload or second definition of `{name}`")
        if kind is None:
            shader.structs[name] = _fields(tokens, shader)
            continue
        tokens.require("(", otherwise=f"the global variable `{name}`")
        tokens.function = name
        signature = _signature(tokens, shader, kind)
        tokens.require("{", otherwise="a prototype")
        shader.functions[name] = BlockParser(tokens, shader, outermost.inner(), signatures).function(
            signature
        )
        signatures[name], tokens.function = signature, None
    return shader


def _type(tokens: Tokens, shader: Shader) -> str:
    kind = tokens.take()
    if kind not in NUMERIC_TYPES and kind not in shader.structs:
        raise tokens.refusal(f"the type `{kind}`")
    return kind


def _add_variable(tokens: Tokens, shader: Shader, variables: dict[str, str]) -> None:
    kind, name = _type(tokens, shader), tokens.name()
    if name in variables:
        raise tokens.refusal(f"a second `{name}`")
    variables[name] = kind


def _fields(tokens: Tokens, shader: Shader) -> dict[str, str]:
    fields: dict[str, str] = {}
    tokens.require("{")
    while not (fields and tokens.accept("}")):
        if tokens.next in shader.structs:
            raise tokens.refusal(f"a struct inside a struct (`{tokens.next}`)")
        _add_variable(tokens, shader, fields)
        tokens.require(";")
    tokens.require(";")
    return fields


def _signature(tokens: Tokens, shader: Shader, kind: str) -> Signature:
    parameters: dict[str, str] = {}
    while not tokens.accept(")"):
        if parameters:
            tokens.require(",")
        _add_variable(tokens, shader, parameters)
    takes_lod = list(parameters.items())[-1:] == [(LOD, "float")]
    if takes_lod:
        del parameters[LOD]
    return Signature(kind, parameters, takes_lod)
