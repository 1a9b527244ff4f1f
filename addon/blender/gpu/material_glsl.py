"""The GLSL that a shader needs around the function bodies of a `Program`.

The shader itself supplies `param(index)`, `instance_matrix(instance)` and the texture `pool`.
"""

from collections.abc import Mapping
from pathlib import Path

from .compiling import Variables, define_lines, read_glsl
from .lookups import EXTENSIONS
from .pool import DETAILS, Blend
from .tables import RAMP_STEPS, TABLE_SHIFT, TABLE_WIDTH

_CONSTANTS: dict[str, str | int] = {
    **{str(name): number for number, name in enumerate(EXTENSIONS)},
    **{blend.name: f"{blend.value}.0" for blend in Blend},
    "TABLE_SHIFT": TABLE_SHIFT,
    "TABLE_WIDTH": TABLE_WIDTH,
    "RAMP_STEPS": RAMP_STEPS,
    "DETAILS": DETAILS,
}


def head(macros: Mapping[str, str | int]) -> str:
    """The start of a stage's source, with its own `macros`."""
    return define_lines({**_CONSTANTS, **macros}) + read_glsl(Path(__file__).with_name("common.glsl"))


def node_functions() -> str:
    """What a program's code calls."""
    return read_glsl(Path(__file__).with_name("nodes.glsl"))


def opacity_function(body: str, slots: int) -> str:
    """`float opacity(...)`, which takes a vec4 for each attribute slot, after the functions that it calls."""
    arguments = ", ".join(f"vec4 a{slot}" for slot in range(slots))
    return f"{node_functions()}float opacity({arguments})\n{{\n{body}\n}}\n"


def passed_attributes(slots: int) -> Variables:
    """The variables that take the arguments of `opacity` from the vertices to the fragments."""
    return {f"passed{slot}": "VEC4" for slot in range(slots)}


def passing_macros(values: list[str]) -> dict[str, str]:
    """PASS_ATTRIBUTES sets the `passed_attributes` to these expressions, and PASSED_ATTRIBUTES lists them."""
    names = passed_attributes(len(values))
    return {
        "PASS_ATTRIBUTES": " ".join(f"{name} = {value};" for name, value in zip(names, values, strict=True)),
        "PASSED_ATTRIBUTES": ", ".join(names),
    }
