"""A parsed shader. Its types have been checked, and its short forms written out."""

from dataclasses import dataclass, field

VECTOR_SIZES = {"vec2": 2, "vec3": 3}
NUMERIC_TYPES = ("float", *VECTOR_SIZES)
LOD = "lod"


@dataclass(frozen=True)
class Number:
    type: str
    value: float


@dataclass(frozen=True)
class Name:
    type: str
    name: str
    is_constant: bool = False  # the wrapper's, or a loop's counter


@dataclass(frozen=True)
class Field:
    type: str
    owner: "Expression"
    name: str


@dataclass(frozen=True)
class Component:
    type: str
    vector: "Expression"
    index: int


@dataclass(frozen=True)
class Binary:
    type: str
    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Call:
    """A constructor has one argument for each component. A last argument `lod` is left out."""

    type: str
    function: str
    arguments: tuple["Expression", ...]


Expression = Number | Name | Field | Component | Binary | Call


@dataclass(frozen=True)
class Assignment:
    variable: str
    field: str | None
    value: Expression


@dataclass(frozen=True)
class If:
    condition: Expression  # a constant
    body: list["Statement"]
    otherwise: list["Statement"]


@dataclass(frozen=True)
class For:
    counter: str
    values: range
    body: list["Statement"]


Statement = Assignment | If | For


@dataclass(frozen=True)
class Signature:
    type: str
    parameters: dict[str, str]  # types by name, without `lod`
    takes_lod: bool


@dataclass(frozen=True)
class Function:
    signature: Signature
    body: list[Statement]
    result: Expression


@dataclass
class Shader:
    structs: dict[str, dict[str, str]] = field(default_factory=dict)  # the types of each one's fields
    functions: dict[str, Function] = field(default_factory=dict)
    # By struct and field: every value that is assigned to it.
    field_values: dict[tuple[str, str], list[Expression]] = field(default_factory=dict)


def is_constant(expression: Expression) -> bool:
    """Whether its value is known while the nodes are built."""
    if isinstance(expression, Binary):
        return is_constant(expression.left) and is_constant(expression.right)
    return isinstance(expression, Number) or (isinstance(expression, Name) and expression.is_constant)


def components(expression: Expression) -> list[Expression]:
    """Those of a vector. A scalar is its own only one."""
    if expression.type not in VECTOR_SIZES:
        return [expression]
    return [Component("float", expression, index) for index in range(VECTOR_SIZES[expression.type])]


def from_components(scalars: list[Expression]) -> Expression:
    kind = f"vec{len(scalars)}"
    return scalars[0] if len(scalars) == 1 else Call(kind, kind, tuple(scalars))
