"""The one source of impostor sampling, which engines compile and Blender's node groups are built from."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from ..atlas.maps import SAMPLED_MAPS
from ..atlas.packed import PackedLayout
from .constants import literal

_BLACK = (0.0, 0.0, 0.0, 0.0)
# From the name of a map, to GLSL for its vec4 at `uv` and `lod`.
MapReader = Callable[[str], str]


@cache
def source() -> str:
    return Path(__file__).with_name("impostor.glsl").read_text(encoding="utf-8")


def with_lookups(lookups: str) -> str:
    """The source, with a wrapper's functions that read the maps between its types and its own functions."""
    start = source().index("vec3 ov_right")
    return f"{source()[:start]}{lookups}\n{source()[start:]}"


def constant_texel(name: str, packed: PackedLayout | None) -> Sequence[float]:
    """What stands in for a map that has no file."""
    return packed.constants.get(name, _BLACK) if packed else _BLACK


def lookup_functions(read: MapReader, maps: Collection[str], packed: PackedLayout | None = None) -> str:
    """A function for each map that the shader samples. Those that are not among `maps` give a constant."""

    def function(name: str) -> str:
        value = read(name) if name in maps else literal(constant_texel(name, packed))
        shift = packed.lod_shift(name) if packed and name in maps and name in packed.sizes else 0
        smaller = f"  lod = max(lod - {literal(shift)}, 0.0);\n" if shift else ""
        return (
            f"OvTexel ov_{name}(vec2 uv, float lod) {{\n{smaller}  vec4 value = {value};\n  OvTexel texel;\n"
            "  texel.rgb = value.rgb;\n  texel.a = value.a;\n  return texel;\n}\n\n"
        )

    return "".join(map(function, SAMPLED_MAPS))


def engine_source(read: MapReader, maps: Collection[str], packed: PackedLayout | None = None) -> str:
    """The sampling and the card, as GLSL without its constants."""
    card = Path(__file__).with_name("card.glsl").read_text(encoding="utf-8")
    return with_lookups(lookup_functions(read, maps, packed)) + card
