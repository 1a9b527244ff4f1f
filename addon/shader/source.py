"""The one source of impostor sampling, which engines compile and Blender's node groups are built from."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from ..atlas.maps import ALBEDO, NORMAL, SAMPLED_MAPS
from .constants import BLACK, CONSTANT_MAPS, literal

# From the name of a map, to GLSL for its vec4 at `uv` and `lod`.
MapReader = Callable[[str], str]


def source() -> str:
    return _read("impostor.glsl")


def controls_source() -> str:
    """It stands alone."""
    return _read("controls.glsl")


def playback_source() -> str:
    """It needs the constants, and `controls_source` before it."""
    return _read("playback.glsl")


def engine_source(read: MapReader, maps: Collection[str] = SAMPLED_MAPS) -> str:
    """The sampling and the card, as GLSL without its constants. `maps` are those that the wrapper binds."""
    start = source().index("vec3 ov_right")
    lookups = "".join(_lookup(name, read(name) if name in maps else None) for name in SAMPLED_MAPS)
    return f"{source()[:start]}{lookups}\n{source()[start:]}{_read('card.glsl')}"


def _lookup(name: str, read: str | None) -> str:
    shift = f"OV_{name.upper()}_SHIFT"
    body = "" if name == ALBEDO.name else f"  lod = max(lod - {shift}, 0.0);\n"
    if read and name in (ALBEDO.name, NORMAL.name):
        body += f"  vec4 value = {read};\n"
    else:
        body += (
            f"  vec4 value = {f'OV_{name.upper()}_CONSTANT' if name in CONSTANT_MAPS else literal(BLACK)};\n"
        )
        body += f"  if ({shift} >= 0.0) {{\n    value = {read};\n  }}\n" if read else ""
    return (
        f"OvTexel ov_{name}(vec2 uv, float lod) {{\n{body}  OvTexel texel;\n"
        "  texel.rgb = value.rgb;\n  texel.a = value.a;\n  return texel;\n}\n\n"
    )


@cache
def _read(file: str) -> str:
    return Path(__file__).with_name(file).read_text(encoding="utf-8")
