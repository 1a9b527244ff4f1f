"""The one source of impostor sampling, which engines compile and Blender's node groups are built from."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ..atlas.layout import LAYOUTS
from ..formats.impostor.sidecar import Sidecar


@cache
def source() -> str:
    return Path(__file__).with_name("impostor.glsl").read_text(encoding="utf-8")


def card_source() -> str:
    return Path(__file__).with_name("card.glsl").read_text(encoding="utf-8")


def with_lookups(lookups: str) -> str:
    """The source, with a wrapper's functions that read the maps between its types and its own functions."""
    start = source().index("vec3 ov_right")
    return f"{source()[:start]}{lookups}\n{source()[start:]}"


def constants(sidecar: Sidecar) -> dict[str, float]:
    return {
        "OV_LAYOUT": float(LAYOUTS[sidecar.layout].number),
        "OV_GRID": float(sidecar.grid),
        "OV_SIZE": float(sidecar.size),
        "OV_VIEWS": float(sidecar.views or 1),
        "OV_ELEVATION": math.radians(sidecar.elevation or 0),
    }


def defines(values: Mapping[str, float | Sequence[float]]) -> str:
    return "".join(f"#define {name} {literal(value)}\n" for name, value in values.items())


def literal(value: float | Sequence[float]) -> str:
    """A float or a vector, as GLSL."""
    if isinstance(value, Sequence):
        return f"vec{len(value)}({', '.join(f'{float(part):.7}' for part in value)})"
    return f"({float(value):.7})"
