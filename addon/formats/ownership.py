"""The one rule for whether a file is ours: it still holds what we recorded when we wrote it.

An impostor's record is in its sidecar, that of other files in their folder's ledger.
"""

from __future__ import annotations

import hashlib
import os
from codecs import BOM_UTF8
from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path

from ..errors import OctaviewError
from . import godot_text

PNG_START, PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"
_SNIFFED_BYTES = 8000  # as Git tells text from binary


class Standing(Enum):
    LOST = auto()  # missing, empty or cut short, so that writing there destroys nothing
    OURS = auto()
    CHANGED = auto()
    FOREIGN = auto()  # there is no record of it

    @property
    def is_theirs(self) -> bool:
        return self in (Standing.CHANGED, Standing.FOREIGN)


def as_text(data: bytes) -> bytes:
    """Without the differences that Git and editors make on their own."""
    return data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def fingerprint(data: bytes, path: Path | None = None) -> str:
    """Of what a file at that path says. Line ends do not count, nor does Godot's way of saving."""
    if b"\0" not in data[:_SNIFFED_BYTES]:
        data = as_text(data)
        if path and path.suffix in godot_text.SUFFIXES:
            data = godot_text.meaning(data, path.parent)
    return hashlib.sha256(data).hexdigest()[:16]


def standing(path: Path, recorded: Collection[str]) -> Standing:
    """`recorded` are the fingerprints of what we wrote there, if anything."""
    if not path.is_file():
        return Standing.FOREIGN if os.path.lexists(path) else Standing.LOST
    if not path.stat().st_size:
        return Standing.LOST
    if not recorded:
        return Standing.FOREIGN
    data = path.read_bytes()
    if fingerprint(data, path) in recorded:
        return Standing.OURS
    is_cut_short = data.startswith(PNG_START) and PNG_END not in data
    return Standing.LOST if is_cut_short else Standing.CHANGED


def is_intact(path: Path) -> bool:
    """Whether it has content, and a PNG both its ends. It reads little, as reruns ask this of a library."""
    size = path.stat().st_size if path.is_file() else 0
    if not size or path.suffix != ".png":
        return bool(size)
    with path.open("rb") as file:
        start = file.read(len(PNG_START))
        file.seek(max(size - 4096, 0))
        return start == PNG_START and PNG_END in file.read()


def holds(path: Path, content: str) -> bool:
    """Whether the file has that fingerprint, whoever wrote it."""
    return path.is_file() and fingerprint(path.read_bytes(), path) == content


def refusal(path: Path, found: Standing, remedy: str) -> OctaviewError:
    if found is Standing.CHANGED:
        return OctaviewError(f"'{path}' was changed after Octaview wrote it, and would be lost. {remedy}")
    return OctaviewError(f"'{path}' exists and Octaview did not write it, or has no record of that. {remedy}")
