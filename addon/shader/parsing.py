"""Read the small part of GLSL that impostor.glsl keeps to. Its expressions are also Python's."""

import ast
import re
from dataclasses import dataclass, field


@dataclass
class Statement:
    kind: str  # "declare", "assign", "return", "if" or "for"
    name: str = ""  # the variable, with its field where one is assigned
    type: str = ""
    value: ast.expr | None = None  # also the condition of an `if`, and the count of a `for`
    body: list["Statement"] = field(default_factory=list)
    otherwise: list["Statement"] = field(default_factory=list)


@dataclass
class Function:
    type: str
    parameters: dict[str, str]  # name: type
    body: list[Statement]


def parse(source: str) -> tuple[dict[str, dict[str, str]], dict[str, Function]]:
    """The structs, each as its fields' types by name, and the functions."""
    source = re.sub(r"//.*", "", source)
    struct = re.compile(r"struct (\w+) \{(.*?)\};", re.S)
    structs = {name: _declarations(fields) for name, fields in struct.findall(source)}
    source = re.sub(r"for \(int (\w+) = 0; \1 < (\d+); \1\+\+\)", r"for \1 \2", struct.sub("", source))
    pieces = [(" ".join(text.split()), end) for text, end in re.findall(r"([^;{}]*)([;{}])", source)][::-1]
    functions = {}
    while pieces:
        result, name, parameters = re.split(r"[ (]", pieces.pop()[0], maxsplit=2)
        functions[name] = Function(result, _declarations(parameters), _block(pieces))
    return structs, functions


def _declarations(text: str) -> dict[str, str]:
    return {name: kind for kind, name in re.findall(r"(\w+) (\w+)", text)}


def _block(pieces: list[tuple[str, str]]) -> list[Statement]:
    """Takes statements from the end of the list, up to the closing brace."""
    block: list[Statement] = []
    while True:
        text, end = pieces.pop()
        first, _, rest = text.partition(" ")
        if end == "}":
            return block
        if first == "else":
            block[-1].otherwise = _block(pieces)
        elif first == "if":
            block.append(Statement("if", value=_expression(rest), body=_block(pieces)))
        elif first == "for":
            name, count = rest.split()
            block.append(Statement("for", name, value=_expression(count), body=_block(pieces)))
        elif first == "return":
            block.append(Statement("return", value=_expression(rest)))
        elif " = " in text:
            target, value = text.split(" = ")
            block.append(Statement("assign", target.split()[-1], value=_expression(value)))
        else:
            block.append(Statement("declare", rest, first))


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
