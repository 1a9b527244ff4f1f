"""KTX 1, the container of block-compressed textures that OpenGL and WebGL take as they are."""

import struct
from collections.abc import Sequence

_IDENTIFIER = b"\xabKTX 11\xbb\r\n\x1a\n"
_BYTE_ORDER, _RGBA = 0x04030201, 0x1908
_TOP_ROW_FIRST = b"KTXorientation\0S=r,T=d\0"


def encode_ktx(levels: Sequence[bytes], width: int, height: int, gl_format: int) -> bytes:
    """`levels` holds the blocks of each mip level, from the largest."""
    keys = _counted(_TOP_ROW_FIRST)
    header = struct.pack(
        "<13I", _BYTE_ORDER, 0, 1, 0, gl_format, _RGBA, width, height, 0, 0, 1, len(levels), len(keys)
    )
    return b"".join([_IDENTIFIER, header, keys, *map(_counted, levels)])


def _counted(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data + bytes(-len(data) % 4)
