"""The shader source as HLSL, for Unreal and Unity."""

import re

from ..formats.impostor.sidecar import Sidecar
from .constants import defines, engine_constants
from .source import MapReader, engine_source

# The source keeps to the part of GLSL that differs from HLSL in these words alone.
_WORDS = {
    **{f"vec{width}": f"float{width}" for width in (2, 3, 4)},
    "mix": "lerp",
    "fract": "frac",
    "atan": "atan2",
}
_STRUCT = re.compile(r"^struct \w+ \{$.*?^\};\n", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)


def translate(glsl: str) -> str:
    return re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), glsl)


def types_and_functions(sidecar: Sidecar, read: MapReader, unit: float = 1.0) -> tuple[str, str]:
    """The engines' source in two parts. The constants go with the types."""
    text = _COMMENT.sub("", engine_source(read, sidecar.maps))
    types = defines(engine_constants(sidecar, unit)) + "\n" + "\n".join(_STRUCT.findall(text))
    functions = re.sub(r"\n{3,}", "\n\n", _STRUCT.sub("", text)).lstrip()
    return translate(types), translate(functions)
