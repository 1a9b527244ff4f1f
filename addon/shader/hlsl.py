"""The shader source as HLSL, for Unreal and Unity."""

import re
from collections.abc import Collection
from pathlib import Path

from ..atlas.maps import SAMPLED_MAPS
from .source import MapReader, controls_source, engine_source, playback_source
from .table import table_defines

# The source keeps to the part of GLSL that differs from HLSL in these words alone.
_WORDS = {
    **{f"vec{width}": f"float{width}" for width in (2, 3, 4)},
    "mix": "lerp",
    "fract": "frac",
    "atan": "atan2",
    # Keywords in HLSL, which glslang lets pass.
    **{word: f"{word}_" for word in ("point", "line", "triangle", "linear", "pass", "vector", "matrix")},
}
_STRUCT = re.compile(r"^struct \w+ \{$.*?^\};\n", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)


def translate(glsl: str) -> str:
    return re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), glsl)


def types_and_functions(read: MapReader, row: str, maps: Collection[str] = SAMPLED_MAPS) -> tuple[str, str]:
    """The source for any impostor, in two parts. Its table is in uniforms: `row`, followed by a number."""
    types, functions = _apart(engine_source(read, maps) + controls_source() + playback_source())
    constants = re.sub(r"ov_row\((\d+)\)", rf"{row}\1", table_defines())
    return f"{constants}\n{types}", functions


def controls() -> str:
    """They stand alone."""
    return _apart(controls_source())[1]


def near_mesh() -> tuple[str, str]:
    """The type and the function of a near mesh's pixel."""
    return _apart(Path(__file__).with_name("near_mesh.hlsl").read_text(encoding="utf-8"))


def _apart(source: str) -> tuple[str, str]:
    text = translate(_COMMENT.sub("", source))
    return "\n".join(_STRUCT.findall(text)), re.sub(r"\n{3,}", "\n\n", _STRUCT.sub("", text)).lstrip()
