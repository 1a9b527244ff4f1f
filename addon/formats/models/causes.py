"""Why a file cannot be read, where its first bytes tell."""

from __future__ import annotations

import re
from pathlib import Path

from ...errors import OctaviewError

# How a file starts, what it then is, the suffixes that may start so, and the remedy.
_SIGNS = [
    (rb"\Z", "empty", (), "It was cut short: copy or export it again."),
    (rb"version https://git-lfs", "a Git LFS pointer", (), "Fetch its content with 'git lfs pull'."),
    (rb"\S*/annex/objects/", "a git-annex pointer", (), "Fetch its content with 'git annex get'."),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", (), "Download the file itself."),
    (rb"PK\x03\x04|Rar!|7z\xbc\xaf", "an archive", (".usdz",), "Unpack it."),
    (rb"glTF[\x01\x02]\0", "a GLB file", (".glb", ".gltf"), "Rename it to end in .glb."),
    (rb"Kaydara FBX Binary", "an FBX file", (".fbx",), "Rename it to end in .fbx."),
    (rb"BLENDER[-_\d]", "a .blend file", (".blend",), "Rename it to end in .blend."),
]


def wrong_content(path: Path) -> tuple[str, str] | None:
    """What a file is in place of what its name says, and the remedy."""
    head = _head(path)
    for start, what, suffixes, remedy in _SIGNS:
        if re.match(start, head, re.DOTALL) and not path.suffix.lower().startswith(suffixes):
            return what, remedy
    return None


def require_content(path: Path) -> None:
    if sign := wrong_content(path):
        raise OctaviewError(f"'{path}' is {sign[0]}. {sign[1]}")


def blend_origin(path: Path) -> str | None:
    """Of a .blend that Blender did not recognise: the Blender that wrote it, if it is whole."""
    if version := re.match(rb"BLENDER\d\d-\d\dv(\d\d)(\d\d)", _head(path)):
        return f"{int(version[1])}.{int(version[2])}"
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4, 0))
        # Blender ends a compressed file with this mark, and Python cannot unpack its header.
        return "5.0 or later" if file.read() == b"\xb1\xea\x92\x8f" else None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)
