"""The one rule for whether a file is ours: it still holds what we recorded when we wrote it.

An impostor's record is in its sidecar. Another file's is a seal inside it, or else in its folder's ledger.
"""

from __future__ import annotations

import hashlib
import os
import re
import struct
import zlib
from codecs import BOM_UTF8
from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path

from ..errors import OctaviewError
from . import godot_text

PNG_START, PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"
BLANK_SEAL = "Octaview checksum " + "0" * 16
_SEAL = re.compile(rb"Octaview checksum ([0-9a-f]{16})")
_PNG_SEAL = re.compile(rb"\0{3}.tEXtComment\0" + _SEAL.pattern + rb".{4}", re.DOTALL)
_SEAL_WITHIN = 400  # bytes from the start of a text, or from the end of a PNG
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
    """Of what a file at that path says. Line ends do not count, nor a seal, nor Godot's way of saving."""
    if data.startswith(PNG_START):
        data = data[:-_SEAL_WITHIN] + _PNG_SEAL.sub(b"", data[-_SEAL_WITHIN:])
    elif b"\0" not in data[:_SNIFFED_BYTES]:
        data = as_text(data)
        data = _SEAL.sub(BLANK_SEAL.encode(), data[:_SEAL_WITHIN], count=1) + data[_SEAL_WITHIN:]
        if path and path.suffix in godot_text.SUFFIXES:
            data = godot_text.meaning(data, path.parent)
    return hashlib.sha256(data).hexdigest()[:16]


def sealed(data: bytes) -> bytes:
    """A PNG, or a text with BLANK_SEAL near its start, that carries its own fingerprint wherever it goes."""
    seal = f"Octaview checksum {fingerprint(data)}".encode()
    if not data.startswith(PNG_START):
        return data.replace(BLANK_SEAL.encode(), seal, 1)
    chunk = b"tEXtComment\0" + seal
    return (
        data[:-12]
        + struct.pack(">I", len(chunk) - 4)
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + data[-12:]
    )


def seal_of(data: bytes) -> str | None:
    seal = _SEAL.search(data[-_SEAL_WITHIN:] if data.startswith(PNG_START) else data[:_SEAL_WITHIN])
    return seal[1].decode() if seal else None


def standing(path: Path, recorded: Collection[str]) -> Standing:
    """`recorded` are the fingerprints of what we wrote there, if anything."""
    if not path.is_file():
        return Standing.FOREIGN if os.path.lexists(path) else Standing.LOST
    if not path.stat().st_size:
        return Standing.LOST
    data = path.read_bytes()
    recorded = [*recorded, *filter(None, [seal_of(data)])]
    if not recorded:
        return Standing.FOREIGN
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
