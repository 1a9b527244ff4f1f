"""The first release recorded nothing. These are the signs that a file of its making was never touched."""

from __future__ import annotations

import re
import struct
import zlib
from dataclasses import replace

from .ownership import PNG_END, PNG_START
from .sidecar import Sidecar


def is_untouched_png(data: bytes) -> bool:
    """One chunk of run-length deflate whose first row has the Up filter, which no editor writes."""
    if not (data.startswith(PNG_START) and data.endswith(PNG_END) and data[37:43] == b"IDAT\x78\x01"):
        return False
    chunk = data[37:-16]
    if data[33:37] + data[-16:-12] != struct.pack(">II", len(chunk) - 4, zlib.crc32(chunk)):
        return False
    return zlib.decompressobj().decompress(chunk[4:], 1) == b"\2"


def is_untouched_blend(data: bytes) -> bool:
    """Ours are uncompressed libraries. Saving one in Blender adds a window manager."""
    is_whole = data.startswith(b"BLENDER") and re.search(rb"ENDB\0{16,28}\Z", data[-32:])
    return bool(is_whole) and b"WMWinMan" not in data


def is_untouched_sidecar(sidecar: Sidecar) -> bool:
    """It has all that a bake wrote, and what follows from its other values still does."""
    derived = replace(sidecar, switch_distance=None, screen_size=None).completed()
    return bool(sidecar.source and sidecar.shell) and derived == sidecar
