"""The one source of impostor sampling, which engines compile and Blender's node groups are built from."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from ..atlas.maps import SAMPLED_MAPS

_BLACK = "vec4(0.0, 0.0, 0.0, 0.0)"
# From the name of a map, to GLSL for its vec4 at `uv` and `lod`.
MapReader = Callable[[str], str]


@cache
def source() -> str:
    return Path(__file__).with_name("impostor.glsl").read_text(encoding="utf-8")


def with_lookups(lookups: str) -> str:
    """The source, with a wrapper's functions that read the maps between its types and its own functions."""
    start = source().index("vec3 ov_right")
    return f"{source()[:start]}{lookups}\n{source()[start:]}"


def lookup_functions(read: MapReader, maps: Collection[str]) -> str:
    """A function for each map that the shader samples. Those that are not among `maps` give black."""
    values = {name: read(name) if name in maps else _BLACK for name in SAMPLED_MAPS}
    return "".join(
        f"OvTexel ov_{name}(vec2 uv, float lod) {{\n  vec4 value = {value};\n  OvTexel texel;\n"
        "  texel.rgb = value.rgb;\n  texel.a = value.a;\n  return texel;\n}\n\n"
        for name, value in values.items()
    )


def engine_source(read: MapReader, maps: Collection[str]) -> str:
    """The sampling and the card, as GLSL without its constants."""
    card = Path(__file__).with_name("card.glsl").read_text(encoding="utf-8")
    return with_lookups(lookup_functions(read, maps)) + card
