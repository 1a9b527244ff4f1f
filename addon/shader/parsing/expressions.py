"""Parse expressions, and check their types."""

import re
from collections.abc import Mapping

from .built_ins import BUILT_INS, built_in_call
from .scope import Scope
from .tokens import Tokens
from .tree import (
    LOD,
    NUMERIC_TYPES,
    VECTOR_SIZES,
    Binary,
    Call,
    Expression,
    Field,
    Name,
    Number,
    Signature,
    components,
    from_components,
)

_LOGIC, _COMPARISONS = ("||", "&&"), ("==", "!=", "<", "<=", ">", ">=")
_PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/"))
_INT, _FLOAT = re.compile(r"0|[1-9]\d*"), re.compile(r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][+-]?\d+)?")
_SWIZZLE_LETTERS = ("xyz", "rgb", "stp")
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "++", "--")
_LOD = Name("float", LOD)
_LEVELS = (_LOD, Call("float", "floor", (Binary("float", "+", _LOD, Number("float", 0.5)),)))


class ExpressionParser:
    """`signatures` are those of the functions that can be called, apart from the built-in ones."""

    def __init__(self, tokens: Tokens, scope: Scope, signatures: Mapping[str, Signature]) -> None:
        self._tokens, self._scope, self._signatures = tokens, scope, signatures

    def expression(self) -> Expression:
        value = self._operations(0)
        if operator := self._tokens.accept(*ASSIGNMENTS):
            raise self._tokens.refusal(f"`{operator}` inside an expression")
        return value

    def variable(self, name: str) -> Name:
        if name not in self._scope.variables:
            raise self._tokens.refusal(f"the unknown name `{name}`")
        return self._scope.variables[name]

    def place(self, name: str) -> Name | Field:
        """The variable that has just been named, with the field that follows if it is a struct."""
        variable = self.variable(name)
        if variable.type in self._scope.structs and self._tokens.accept("."):
            return self._field(variable)
        return variable

    def read(self, name: str, place: Name | Field) -> Expression:
        """The value of a `place` of the variable with that name."""
        field = place.name if isinstance(place, Field) else None
        if not self._scope.has_value(name, field):
            whole = f"{name}.{field}" if field else name
            raise self._tokens.refusal(f"a use of `{whole}` that may come before it has a value")
        return place

    def swizzle(self, vector: Expression) -> list[int]:
        """The indices of the components that the next token names."""
        letters, size = self._tokens.name(), VECTOR_SIZES.get(vector.type, 0)
        for known in _SWIZZLE_LETTERS:
            if len(letters) <= 3 and set(letters) <= set(known[:size]):
                return [known.index(letter) for letter in letters]
        raise self._tokens.refusal(f"the swizzle `.{letters}` of a {vector.type}")

    def binary(self, operator: str, left: Expression, right: Expression) -> Expression:
        types = {left.type, right.type}
        if operator in _LOGIC:
            kind = "bool" if types == {"bool"} else None
        elif operator in _COMPARISONS:
            kind = "bool" if types in ({"float"}, {"int"}) else None
        elif "int" in types:
            raise self._tokens.refusal(f"int arithmetic (`{operator}`)")
        else:
            kind = next((each for each in NUMERIC_TYPES if types <= {"float", each}), None)
        if kind is None:
            raise self._tokens.refusal(f"`{left.type} {operator} {right.type}`")
        return Binary(kind, operator, left, right)

    def _operations(self, level: int) -> Expression:
        if level == len(_PRECEDENCE):
            return self._unary()
        value = self._operations(level + 1)
        while operator := self._tokens.accept(*_PRECEDENCE[level]):
            value = self.binary(operator, value, self._operations(level + 1))
        return value

    def _unary(self) -> Expression:
        operator = self._tokens.accept("-", "+", "!")
        if operator is None:
            return self._selections(self._primary())
        operand = self._unary()
        if operand.type not in (("bool",) if operator == "!" else ("int", *NUMERIC_TYPES)):
            raise self._tokens.refusal(f"`{operator}` on a {operand.type}")
        if operator == "!":
            return Binary("bool", "==", operand, Number("bool", 0.0))
        return Binary(operand.type, "*", operand, Number("float", -1.0)) if operator == "-" else operand

    def _selections(self, value: Expression) -> Expression:
        while self._tokens.accept("."):
            if value.type in self._scope.structs:
                value = self._field(value)
            else:
                value = from_components([components(value)[index] for index in self.swizzle(value)])
        return value

    def _field(self, owner: Expression) -> Field:
        name, fields = self._tokens.name(), self._scope.structs[owner.type]
        if name not in fields:
            raise self._tokens.refusal(f"the unknown field `{name}` of {owner.type}")
        return Field(fields[name], owner, name)

    def _primary(self) -> Expression:
        text = self._tokens.take()
        if text == "(":
            value = self.expression()
            self._tokens.require(")")
            return value
        if text.isidentifier():
            return self._call(text) if self._tokens.accept("(") else self.read(text, self.place(text))
        if _INT.fullmatch(text):
            return Number("int", float(text))
        if _FLOAT.fullmatch(text):
            return Number("float", float(text))
        raise self._tokens.refusal(f"`{text}` inside an expression")

    def _call(self, name: str) -> Expression:
        if name == self._tokens.function:
            raise self._tokens.refusal("recursion")
        if name in self._scope.structs or name == "int":
            raise self._tokens.refusal(f"the constructor `{name}()`")
        if name not in self._signatures and name not in BUILT_INS:
            raise self._tokens.refusal(f"the unknown function `{name}`")
        arguments: list[Expression] = []
        while not self._tokens.accept(")"):
            if arguments:
                self._tokens.require(",")
            arguments.append(self.expression())
        call = built_in_call(name, arguments) if name in BUILT_INS else self._own_call(name, arguments)
        if call is None:
            raise self._tokens.refusal(f"`{name}({', '.join(argument.type for argument in arguments)})`")
        return call

    def _own_call(self, name: str, arguments: list[Expression]) -> Call | None:
        signature = self._signatures[name]
        if signature.takes_lod:
            if not arguments or arguments[-1] not in _LEVELS:
                raise self._tokens.refusal(
                    f"a call of `{name}` whose last argument is not `{LOD}` itself, or rounded"
                )
            arguments = arguments[:-1]
        if [argument.type for argument in arguments] != list(signature.parameters.values()):
            return None
        return Call(signature.type, name, tuple(arguments))
