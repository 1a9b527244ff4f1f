"""PNG and JPEG files with nothing but their pixels.

What else they hold may name the maker's folders, or have a browser turn or recolour what Blender does not.
"""

from .ownership import PNG_START

_PNG_KEPT = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_JPEG_START, _JPEG_SCAN = b"\xff\xd8", b"\xff\xda"
# Comments, and the application segments but JFIF's and Adobe's, which say how colours are coded.
_JPEG_DROPPED = {0xFE, *range(0xE1, 0xEE), 0xEF}


def bare_image(data: bytes) -> bytes | None:
    """None for any other format."""
    if data.startswith(PNG_START):
        return _bare_png(data)
    return _bare_jpeg(data) if data.startswith(_JPEG_START) else None


def _bare_png(data: bytes) -> bytes:
    kept, at = [PNG_START], len(PNG_START)
    while at < len(data) and kept[-1][4:8] != b"IEND":
        end = at + 12 + int.from_bytes(data[at : at + 4], "big")
        if data[at + 4 : at + 8] in _PNG_KEPT:
            kept.append(data[at:end])
        at = end
    return b"".join(kept)


def _bare_jpeg(data: bytes) -> bytes | None:
    kept, at = [_JPEG_START], len(_JPEG_START)
    while data[at : at + 1] == b"\xff" and at + 4 < len(data):
        if data[at : at + 2] == _JPEG_SCAN:
            return b"".join([*kept, data[at:]])
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4], "big")
        if data[at + 1] not in _JPEG_DROPPED:
            kept.append(data[at:end])
        at = end
    return None
