"""Parse the body of a function."""

from collections.abc import Mapping

from .built_ins import BUILT_INS
from .expressions import ASSIGNMENTS, ExpressionParser
from .scope import Scope
from .tokens import Tokens
from .tree import (
    LOD,
    NUMERIC_TYPES,
    Assignment,
    Expression,
    Field,
    For,
    Function,
    If,
    Name,
    Number,
    Shader,
    Signature,
    Statement,
    components,
    from_components,
    is_constant,
)

_OTHER_LOOP = "a `for` loop with run-time bounds, or of another form than `for (int i = 0; i < 4; i++)`"
_EARLY_RETURN = "an early `return`"


class BlockParser:
    """Reads the statements of one scope."""

    def __init__(
        self, tokens: Tokens, shader: Shader, scope: Scope, signatures: Mapping[str, Signature]
    ) -> None:
        self._tokens, self._shader, self._scope, self._signatures = tokens, shader, scope, signatures
        self._expressions = ExpressionParser(tokens, scope, signatures)

    def function(self, signature: Signature) -> Function:
        """From after its opening brace."""
        for name, kind in signature.parameters.items():
            self._declare(Name(kind, name), has_value=True)
        if signature.takes_lod:
            self._scope.declare(Name("float", LOD), has_value=True)
        body: list[Statement] = []
        while not self._tokens.accept("return"):
            if self._tokens.accept("}"):
                raise self._tokens.refusal("a function that does not end with `return`")
            body += self._statement()
        result = self._of_type(signature.type, self._expressions.expression())
        self._tokens.require(";")
        self._tokens.require("}", otherwise=_EARLY_RETURN)
        return Function(signature, body, result)

    def _statement(self) -> list[Statement]:
        word = self._tokens.take()
        if word == "if":
            return [self._if()]
        if word == "for":
            return [self._for()]
        if word == "return":
            raise self._tokens.refusal(_EARLY_RETURN)
        if word == "int":
            raise self._tokens.refusal("an `int` variable")
        if word in NUMERIC_TYPES or word in self._shader.structs:
            return self._declaration(word)
        if word in ("++", "--"):
            return [self._assignment(self._tokens.name(), prefix=word)]
        if word not in self._scope.variables:
            raise self._tokens.refusal(f"a statement that starts with `{word}`")
        return [self._assignment(word)]

    def _inner(self) -> "BlockParser":
        return BlockParser(self._tokens, self._shader, self._scope.inner(), self._signatures)

    def _block(self) -> list[Statement]:
        if not self._tokens.accept("{"):
            return self._statement()
        block: list[Statement] = []
        while not self._tokens.accept("}"):
            block += self._statement()
        return block

    def _if(self) -> If:
        self._tokens.require("(")
        condition = self._of_type("bool", self._expressions.expression())
        if not is_constant(condition):
            raise self._tokens.refusal("a run-time `if` (use `mix` and `step`)")
        self._tokens.require(")")
        first, second = self._inner(), self._inner()
        statement = If(condition, first._block(), second._block() if self._tokens.accept("else") else [])
        self._scope.follow(first._scope, second._scope)
        return statement

    def _for(self) -> For:
        self._tokens.require("(", "int", otherwise=_OTHER_LOOP)
        counter = self._tokens.name()
        inner = self._inner()
        inner._declare(Name("int", counter, is_constant=True), has_value=True)
        self._tokens.require("=", otherwise=_OTHER_LOOP)
        start = self._bound()
        self._tokens.require(";", counter, "<", otherwise=_OTHER_LOOP)
        values = range(start, self._bound())
        self._tokens.require(";", counter, "++", ")", otherwise=_OTHER_LOOP)
        statement = For(counter, values, inner._block())
        if values:
            self._scope.follow(inner._scope)
        return statement

    def _bound(self) -> int:
        bound = self._expressions.expression()
        if not (isinstance(bound, Number) and bound.type == "int"):
            raise self._tokens.refusal(_OTHER_LOOP)
        return int(bound.value)

    def _declare(self, variable: Name, *, has_value: bool) -> None:
        name = variable.name
        if name == LOD:
            raise self._tokens.refusal(f"a `{LOD}` that is not the last parameter, or no float")
        if any(name in names for names in (self._scope.variables, self._signatures, BUILT_INS)):
            raise self._tokens.refusal(f"a variable that hides another `{name}`")
        self._scope.declare(variable, has_value=has_value)

    def _declaration(self, kind: str) -> list[Statement]:
        name = self._tokens.name()
        value = self._of_type(kind, self._expressions.expression()) if self._tokens.accept("=") else None
        if self._tokens.accept(","):
            raise self._tokens.refusal("several variables in one declaration")
        self._tokens.require(";")
        self._declare(Name(kind, name), has_value=value is not None)
        return [] if value is None else [Assignment(name, None, value)]

    def _assignment(self, name: str, prefix: str | None = None) -> Assignment:
        """Of a whole variable or field: `v.x += 1.0` becomes `v = vec2(v.x + 1.0, v.y)`."""
        expressions = self._expressions
        if name == LOD or expressions.variable(name).is_constant:
            raise self._tokens.refusal(f"an assignment to `{name}`")
        place = expressions.place(name)
        if self._tokens.accept("."):
            indices, scalars = expressions.swizzle(place), components(expressions.read(name, place))
            if len(set(indices)) < len(indices):
                raise self._tokens.refusal("an assignment to a swizzle that repeats a component")
            part = self._new_value(from_components([scalars[index] for index in indices]), prefix)
            for index, scalar in zip(indices, components(part), strict=True):
                scalars[index] = scalar
            value = from_components(scalars)
        else:
            value = self._new_value(
                place if self._tokens.next == "=" else expressions.read(name, place), prefix
            )
        self._tokens.require(";")
        field = None
        if isinstance(place, Field):
            field = place.name
            self._shader.field_values.setdefault((place.owner.type, field), []).append(value)
        self._scope.assign(name, field)
        return Assignment(name, field, value)

    def _new_value(self, old: Expression, prefix: str | None) -> Expression:
        operator = prefix or self._tokens.take()
        if operator not in ASSIGNMENTS:
            raise self._tokens.refusal(f"`{operator}` in place of an assignment")
        value = Number("float", 1.0) if operator in ("++", "--") else self._expressions.expression()
        if operator != "=":
            value = self._expressions.binary(operator[0], old, value)
        return self._of_type(old.type, value)

    def _of_type(self, kind: str, value: Expression) -> Expression:
        if value.type != kind:
            raise self._tokens.refusal(f"`{value.type}` in place of `{kind}`")
        return value
