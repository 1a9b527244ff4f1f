"""Turn the functions of a shader into node groups, one for each. shader/parsing says what GLSL it takes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Literal

from bpy.types import NodeSocket, NodeTree

from ...shader.constants import Constants
from ...shader.parsing.definitions import parse
from ...shader.parsing.tree import (
    LOD,
    Assignment,
    Binary,
    Call,
    Component,
    Expression,
    Field,
    For,
    Function,
    If,
    Name,
    Number,
    Statement,
)
from ..scratch import Scratch
from .group_marks import new_group
from .node_maths import Numeric, apply, component, multiply_add
from .wiring import Wiring

Struct = dict[str, Numeric]
Value = Numeric | Struct
# Adds the nodes that read a map at a UV, and gives an OvTexel. Or it names a constant for each field.
Lookup = Callable[[Wiring, Numeric], Struct] | dict[str, str]
_Variables = dict[str, Value]

_SUMS_COMPONENTS = ("dot", "length", "normalize")


class NodeGroups:
    """`prefix` starts the groups' names. `constants` and `lookups` go by the names that `source` uses.

    The groups take the constants in `passed` as inputs, and so serve other values of them too.
    """

    def __init__(
        self,
        source: str,
        prefix: str,
        constants: Constants,
        lookups: Mapping[str, Lookup],
        scratch: Scratch,
        passed: Collection[str] = (),
    ) -> None:
        self._prefix, self._lookups, self._scratch, self._passed = prefix, lookups, scratch, passed
        self.constants: dict[str, Numeric] = {
            name: (*map(float, value), 0.0)[:3] if isinstance(value, Sequence) else value
            for name, value in constants.items()
        }
        types = {
            name: f"vec{len(v)}" if isinstance(v, Sequence) else "float" for name, v in constants.items()
        }
        self._shader = parse(source, types, lookups)
        self.trees: dict[str, NodeTree] = {}
        self.marks: dict[str, str] = {}  # custom properties for the groups to come

    def tree(self, name: str) -> NodeTree:
        if name not in self.trees:
            self.trees[name] = self._build(name)
        return self.trees[name]

    def call(self, wire: Wiring, name: str, *arguments: Value) -> Value:
        """Add a function's group node. `arguments` are without `lod`."""
        return self._call(wire, name, arguments, self.constants)

    def _call(self, wire: Wiring, name: str, arguments: Sequence[Value], known: Mapping[str, Value]) -> Value:
        function = self._shader.functions[name]
        signature = function.signature
        if wire.tree.type != "SHADER":  # which cannot hold a shader's groups
            variables = {
                **self.constants,
                LOD: 0.0,
                **dict(zip(signature.parameters, arguments, strict=True)),
            }
            self._run(wire, function.body, variables)
            return self._evaluate(wire, function.result, variables)
        typed = zip(signature.parameters.values(), arguments, strict=True)
        values = [leaf for kind, argument in typed for leaf in self._leaves(kind, argument)]
        values += [as_numeric(known[constant]) for constant in self._passed_to(function)]
        node = wire("ShaderNodeGroup", *values, node_tree=self.tree(name))
        return self._gather(signature.type, iter(node.outputs))

    def _passed_to(self, function: Function) -> list[str]:
        return sorted(self._mentioned(function).intersection(self._passed)) if self._passed else []

    def _mentioned(self, part: object) -> set[str]:
        """The names in a part of the shader, and in all that it calls."""
        match part:
            case Name(name=name):
                return {name}
            case Call(function=name, arguments=arguments):
                called = self._shader.functions.get(name) or self._lookups.get(name)
                return self._mentioned((called, arguments))
            case dict():
                return set(part.values())
            case list() | tuple():
                return set().union(*map(self._mentioned, part))
        return self._mentioned(list(vars(part).values())) if is_dataclass(part) else set()

    def _build(self, name: str) -> NodeTree:
        function, wire = self._shader.functions[name], new_group(self._prefix, name, self._scratch)
        signature = function.signature
        wire.tree.id_properties_ensure().update(self.marks)
        passed = {
            constant: "vec3" if isinstance(self.constants[constant], tuple) else "float"
            for constant in self._passed_to(function)
        }
        parameters = signature.parameters | passed
        self._add_sockets(wire, "INPUT", parameters)
        self._add_sockets(wire, "OUTPUT", {"result": signature.type})
        sockets = iter(wire("NodeGroupInput").outputs)
        variables: _Variables = {**self.constants, LOD: 0.0}
        for parameter, kind in parameters.items():
            variables[parameter] = self._gather(kind, sockets)
        self._run(wire, function.body, variables)
        wire(
            "NodeGroupOutput", *self._leaves(signature.type, self._evaluate(wire, function.result, variables))
        )
        wire.arrange()
        return wire.tree

    def _add_sockets(self, wire: Wiring, side: Literal["INPUT", "OUTPUT"], types: Mapping[str, str]) -> None:
        for name, kind in types.items():
            if fields := self._shader.structs.get(kind):
                self._add_sockets(wire, side, {f"{name} {field}": each for field, each in fields.items()})
            else:
                wire.add_socket(name, side, "Float" if kind == "float" else "Vector")

    def _leaves(self, kind: str, value: Value) -> list[Numeric]:
        """One for each socket that a value of that type has."""
        return [value[field] for field in self._shader.structs[kind]] if isinstance(value, dict) else [value]

    def _gather(self, kind: str, sockets: Iterator[NodeSocket]) -> Value:
        fields = self._shader.structs.get(kind)
        return {field: next(sockets) for field in fields} if fields else next(sockets)

    def _run(self, wire: Wiring, block: list[Statement], variables: _Variables) -> None:
        for statement in block:
            match statement:
                case If(condition, body, otherwise):
                    self._run(
                        wire, body if self._evaluate(wire, condition, variables) else otherwise, variables
                    )
                case For(counter, values, body):
                    for index in values:
                        variables[counter] = float(index)
                        self._run(wire, body, variables)
                case Assignment(name, None, value):
                    variables[name] = self._evaluate(wire, value, variables)
                case Assignment(name, str(field), value):
                    so_far = variables.get(name)
                    others = so_far if isinstance(so_far, dict) else {}
                    variables[name] = {**others, field: as_numeric(self._evaluate(wire, value, variables))}

    def _evaluate(self, wire: Wiring, expression: Expression, variables: _Variables) -> Value:
        def numeric(child: Expression) -> Numeric:
            return as_numeric(self._evaluate(wire, child, variables))

        match expression:
            case Number(value=number):
                return number
            case Name(name=name):
                return variables[name]
            case Field(owner=owner, name=name):
                return as_struct(self._evaluate(wire, owner, variables))[name]
            case Component(vector=vector, index=index):
                return component(wire, numeric(vector), index)
            case (
                Binary(operator="+", left=Binary(operator="*") as product, right=term)
                | Binary(operator="+", left=term, right=Binary(operator="*") as product)
            ):
                return multiply_add(wire, numeric(product.left), numeric(product.right), numeric(term))
            case Binary(operator="-", left=Binary(operator="*") as product, right=Number(value=number)):
                return multiply_add(wire, numeric(product.left), numeric(product.right), -number)
            case Binary(operator=operator, left=left, right=right):
                return apply(wire, operator, numeric(left), numeric(right))
            case Call(function=name, arguments=arguments):
                if isinstance(lookup := self._lookups.get(name), dict):
                    return {field: as_numeric(variables[constant]) for field, constant in lookup.items()}
                if lookup:
                    return lookup(wire, numeric(arguments[0]))
                if name in self._shader.functions:
                    given = [self._evaluate(wire, each, variables) for each in arguments]
                    return self._call(wire, name, given, variables)
                values = list(map(numeric, arguments))
                if (
                    name in _SUMS_COMPONENTS
                    and arguments[0].type == "vec2"
                    and not self._is_flat(arguments[0])
                ):
                    values[0] = wire.vector("MULTIPLY", values[0], (1.0, 1.0, 0.0))
                return apply(wire, name, *values)

    def _is_flat(self, vec2: Expression, *, through_fields: bool = True) -> bool:
        """Whether its third component is sure to be 0 in the nodes."""
        match vec2:
            case Call(function="vec2"):
                return True
            case Binary(operator="*" | "/", left=left):
                return self._is_flat(left, through_fields=through_fields)
            case Field(owner=owner, name=name) if through_fields:
                values = self._shader.field_values.get((owner.type, name), [])
                return bool(values) and all(self._is_flat(value, through_fields=False) for value in values)
        return False


def as_struct(value: Value) -> Struct:
    assert isinstance(value, dict)
    return value


def as_numeric(value: Value) -> Numeric:
    assert not isinstance(value, dict)
    return value
