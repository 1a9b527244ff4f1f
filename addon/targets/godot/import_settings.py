"""The `.import` files. Godot rewrites them and the user may change them, so later bakes only amend them."""

import re

from ...atlas.maps import ALBEDO, NORMAL
from ...files.ownership import fingerprint
from ..templates import template

LOSSLESS = "compress/mode=0"
_QUICK = "compress/mode=2"  # S3TC, or ETC2 on phones
_HIGH_QUALITY = "compress/mode=2\ncompress/high_quality=true"  # BC7, or ASTC on phones
_MODE = re.compile(rb"(?m)^compress/mode=(\d+)")
_QUALITY = re.compile(rb"(?m)^compress/high_quality=(\w+)\r?\n?")


def compression_for(kind: str) -> str:
    """Of a fitted map. The quick encoders bend normals, and BC7 takes ten times as long on opaque maps."""
    return _HIGH_QUALITY if kind in (ALBEDO.name, NORMAL.name) else _QUICK


def import_settings(compression: str) -> str:
    return template(__package__, "resources/texture.import", compression=compression)


def mesh_texture_settings() -> str:
    return template(__package__, "resources/mesh_texture.import", compression=_QUICK)


def mesh_settings() -> str:
    """Without Godot's own LODs, which take a crown's leaves away before the switch."""
    return template(__package__, "resources/mesh.import")


def with_compression_of(new: bytes, theirs: bytes, written: str) -> bytes | None:
    """Their file with the new one's compression, or None if they chose another than we had `written`."""
    known = {fingerprint(import_settings(each).encode()): each for each in (_QUICK, _HIGH_QUALITY)}
    known[fingerprint(mesh_texture_settings().encode())] = _QUICK
    if _compression_in(theirs) != known.get(written, LOSSLESS):
        return None
    lines = _compression_in(new).encode().replace(b"\n", b"\r\n" if b"\r\n" in theirs else b"\n")
    return (
        theirs
        if _compression_in(theirs) == _compression_in(new)
        else _MODE.sub(lines, _QUALITY.sub(b"", theirs))
    )


def _compression_in(settings: bytes) -> str:
    mode, quality = _MODE.search(settings), _QUALITY.search(settings)
    found = mode[0].decode() if mode else ""
    return _HIGH_QUALITY if found == _QUICK and quality and quality[1] == b"true" else found
