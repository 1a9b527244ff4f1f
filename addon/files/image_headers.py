"""What a PNG or JPEG file holds, without decoding it."""

import struct
import zlib
from typing import NamedTuple

from .ownership import PNG_START

JPEG_START = b"\xff\xd8"
_JPEG_FRAMES, _JPEG_SCAN, _JPEG_END = (0xC0, 0xC1, 0xC2), 0xDA, b"\xff\xd9"
_LONGEST_SIDE = 1 << 15


class ImageFacts(NamedTuple):
    width: int  # 0 if it cannot be read
    height: int
    is_float: bool  # as Blender holds more than 8 bits
    has_alpha: bool


def header_facts(data: bytes) -> ImageFacts | None:
    """None for other formats, and for a file that is unusual or not whole."""
    try:
        facts = _png_facts(data) if data.startswith(PNG_START) else _jpeg_facts(data)
    except struct.error:
        return None
    return facts if facts and 0 < min(facts[:2]) <= max(facts[:2]) <= _LONGEST_SIDE else None


def is_cut_jpeg(data: bytes) -> bool:
    """Blender fills in the lost part with grey. Other formats fail to load."""
    scan = _jpeg_segments(data).get(_JPEG_SCAN)
    return scan is not None and data.find(_JPEG_END, scan) < 0


def _png_facts(data: bytes) -> ImageFacts | None:
    kinds, at = [b""], len(PNG_START)
    while kinds[-1] != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        end = at + 8 + length
        if struct.unpack_from(">I", data, end)[0] != zlib.crc32(memoryview(data)[at + 4 : end]):
            return None
        kinds.append(kind)
        at = end + 4
    if kinds[1] != b"IHDR" or b"IDAT" not in kinds:
        return None
    width, height, bits, colour_type = struct.unpack_from(">IIBB", data, len(PNG_START) + 8)
    return ImageFacts(width, height, bits == 16, colour_type in (4, 6) or b"tRNS" in kinds)


def _jpeg_facts(data: bytes) -> ImageFacts | None:
    segments = _jpeg_segments(data)
    frame = next((segments[kind] for kind in _JPEG_FRAMES if kind in segments), None)
    if frame is None or _JPEG_SCAN not in segments or is_cut_jpeg(data):
        return None
    bits, height, width, channels = struct.unpack_from(">BHHB", data, frame + 4)
    return ImageFacts(width, height, False, False) if bits == 8 and channels in (1, 3) else None


def _jpeg_segments(data: bytes) -> dict[int, int]:
    """Where each kind starts, up to the picture's own data. A thumbnail lies inside one of them."""
    starts: dict[int, int] = {}
    at = len(JPEG_START) if data.startswith(JPEG_START) else len(data)
    while data[at : at + 1] == b"\xff" and at + 1 < len(data) and _JPEG_SCAN not in starts:
        starts[data[at + 1]] = at
        at += 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return starts
