"""Read the uncompressed 32-bit EXR files that our own renders write. bpy gives no access to passes."""

import struct
from pathlib import Path

import numpy as np

_MULTI_PART = 0x1000


def read_exr(path: Path) -> dict[str, np.ndarray]:
    """Each channel by its full name, such as "ViewLayer.Combined.R", as (height, width), top row first."""
    data = path.read_bytes()
    multi_part = bool(struct.unpack_from("<I", data, 4)[0] & _MULTI_PART)
    position = 8
    headers: list[dict[bytes, bytes]] = []
    while not headers or (multi_part and data[position]):
        header, position = _read_header(data, position)
        headers.append(header)
    position += multi_part
    channels: dict[str, np.ndarray] = {}
    for header in headers:
        left, top, right, bottom = struct.unpack("<4i", header[b"dataWindow"])
        width, height = right - left + 1, bottom - top + 1
        names = _channel_names(header[b"channels"])
        # Scan lines follow each other, each led by its row, its length and, if there are parts, its part.
        line = np.dtype([("lead", "<i4", 2 + multi_part), ("values", "<f4", (len(names), width))])
        lines = np.frombuffer(data, line, height, struct.unpack_from("<Q", data, position)[0])
        channels.update(zip(names, lines["values"].swapaxes(0, 1), strict=True))
        position += 8 * height
    return channels


def _read_header(data: bytes, position: int) -> tuple[dict[bytes, bytes], int]:
    attributes = {}
    while data[position]:
        name_end = data.index(0, position)
        start = data.index(0, name_end + 1) + 5
        end = start + struct.unpack_from("<i", data, start - 4)[0]
        attributes[data[position:name_end]] = data[start:end]
        position = end
    return attributes, position + 1


def _channel_names(listing: bytes) -> list[str]:
    names, position = [], 0
    while listing[position]:
        end = listing.index(0, position)
        names.append(listing[position:end].decode())
        position = end + 17
    return names
