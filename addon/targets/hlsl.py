"""What Unreal's and Unity's wrappers share: the sampling source as HLSL, the card, and plain names."""

import hashlib
import re
from collections.abc import Callable

from ..shader import source as shader
from .package import Package, engine_source

CARD_TRIANGLES = [(0, corner, corner + 1) for corner in range(1, 7)]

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


def source(package: Package, read: Callable[[str], str]) -> tuple[str, str]:
    """The constants with the types, and the functions. `read(kind)` gives a map's value at `uv` and `lod`."""
    text = _COMMENT.sub("", engine_source(package.lookups(read)))
    types = shader.defines(package.constants()) + "\n" + "\n".join(_STRUCT.findall(text))
    functions = re.sub(r"\n{3,}", "\n\n", _STRUCT.sub("", text)).lstrip()
    return translate(types), translate(functions)


def plain_name(name: str) -> str:
    """Letters of any script, digits and inner underscores. Different names stay different."""
    plain = "_".join(re.findall(r"[^\W_]+", name))
    return name if plain == name else f"{plain or 'Impostor'}_{digest(name.encode())[:6]}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
