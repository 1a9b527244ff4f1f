"""File names that every system accepts."""

from __future__ import annotations

import re
from pathlib import PurePath

_RESERVED_ON_WINDOWS = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.I)
_LONGEST_NAME_BYTES = 120


def safe_name(name: str) -> str:
    """A user's text as one file name that every system accepts."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]', "_", name).lstrip(". ")
    name = f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name
    return name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").rstrip(". ") or "_"


SIDECAR_SUFFIX = ".octaview.json"


def name_of(sidecar: PurePath) -> str:
    return sidecar.name.removesuffix(SIDECAR_SUFFIX)


def mesh_file(impostor_name: str) -> str:
    return f"{impostor_name}_mesh.glb"
