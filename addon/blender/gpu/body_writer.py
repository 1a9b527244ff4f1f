"""Write the body of one GLSL function, and gather the numbers, attributes and images that it reads."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..materials.graph import Link, Op, Value, is_triple
from ..materials.surface import ReducedMaterial
from ..scene.meshes import Attribute
from .errors import Unsupported
from .lookups import Lookup


@dataclass(eq=False)
class CodeInputs:
    """What a material's code reads. Its two function bodies fill these in turn."""

    slots: list[Attribute] = field(default_factory=list)
    parameters: list[Sequence[float]] = field(default_factory=list)  # four numbers in each row
    lookups: dict[int, Lookup] = field(default_factory=dict)  # by the first parameter that they fill

    def slot(self, attribute: Attribute | None) -> int:
        assert attribute
        if attribute not in self.slots:
            self.slots.append(attribute)
        return self.slots.index(attribute)

    def add_rows(self, rows: Sequence[Sequence[float]]) -> int:
        """Gives the number of the first."""
        self.parameters.extend(rows)
        return len(self.parameters) - len(rows)


@dataclass(eq=False, kw_only=True)
class BodyWriter:
    """Methods that give a string give a GLSL expression."""

    material: ReducedMaterial
    used: set[Link]  # every output that the material reads
    origin: Sequence[float]  # the world position that the shader's positions count from
    inputs: CodeInputs
    translate: Callable[[BodyWriter, Link], str]
    in_opacity: bool  # whether this is the alpha test, which knows less than the surface does
    knows_viewer: bool  # whether the shader sets `g_to_viewer`
    sharp: set[Op]  # the nodes whose results must not be blurred
    reads_exact_image: bool = False
    _lines: list[str] = field(default_factory=list)
    _names: dict[Hashable, str] = field(default_factory=dict)

    def body(self, results: Mapping[str, Value]) -> str:
        """`results` has the start of each closing statement, such as "return", and its value."""
        try:
            endings = [
                f"{start} {self.value(value, triple=not self.in_opacity)};"
                for start, value in results.items()
            ]
        except RecursionError:
            raise Unsupported(f"material '{self.material.name}' has too long a chain of nodes") from None
        return "\n".join(self._lines + endings)

    def value(self, value: Value, *, triple: bool = False) -> str:
        """With `triple`, a single number is widened to a vec3."""
        if not isinstance(value, Link):
            text = self.number(value)
        else:
            text = self.once(
                value, "vec3" if is_triple(value) else "float", lambda: self.translate(self, value)
            )
        return f"vec3({text})" if triple and not is_triple(value) else text

    def once(self, key: Hashable, glsl_type: str, expression: Callable[[], str]) -> str:
        """A variable that holds the expression, declared when `key` is first met."""
        if key not in self._names:
            text = expression()
            self._names[key] = f"v{len(self._lines)}"
            self._lines.append(f"{glsl_type} {self._names[key]} = {text};")
        return self._names[key]

    def number(self, value: ArrayLike) -> str:
        """One to four numbers, as a new parameter."""
        numbers = np.atleast_1d(value).tolist()
        return f"param({self.inputs.add_rows([[*numbers, 0, 0, 0][:4]])}).{'xyzw'[: len(numbers)]}"

    def attribute(self, attribute: Attribute | None) -> str:
        slot = self.inputs.slot(attribute)
        return (
            f"a{slot}" if self.in_opacity else self.once(attribute, "vec4", lambda: f"interpolated({slot})")
        )

    def fill(self, op: Op, formula: str | None, *, triple: bool = False, **aliases: str) -> str:
        """Put the op's inputs into a formula. An alias stands for an input's identifier, or for code."""
        if formula is None:
            raise self.refusal(op, "in this mode")
        writer = self

        class Operands(dict[str, str]):
            def __missing__(self, name: str) -> str:
                source = aliases.get(name, name)
                if source in op.inputs:
                    source = writer.value(op.inputs[source], triple=triple and name in aliases)
                self[name] = source
                return source

        return formula.format_map(Operands())

    def refusal(self, op: Op, detail: str = "") -> Unsupported:
        reason = f"material '{self.material.name}' uses the {op}"
        return Unsupported(f"{reason} ({detail})" if detail else reason)


def glsl_bool(value: bool) -> str:
    return "true" if value else "false"
