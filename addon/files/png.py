"""PNG encoding. Blender's own writer colour-manages pixels, and cannot work in steps."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from ..steps import Progress, Steps

_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}
_FILTER_UP = 2
_ROWS_AT_ONCE = 64


def encode_png(pixels: np.ndarray, text: Mapping[str, str] | None = None) -> bytes:
    """pixels: (height, width, 1 | 3 | 4) of uint8 or uint16, top row first."""
    return assemble_png(pixels, compressed_bands(pixels), text)


def png_steps(pixels: np.ndarray, progress: Progress) -> Steps[bytes]:
    bands = []
    for band in compressed_bands(pixels):
        bands.append(band)
        yield progress
    return assemble_png(pixels, bands)


def compressed_bands(pixels: np.ndarray) -> Iterator[bytes]:
    """The slow part of `encode_png`, a few rows at a time."""
    deflate, above = zlib.compressobj(level=1), 0
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        band = _as_bytes(pixels[top : top + _ROWS_AT_ONCE])
        filtered = np.empty((len(band), 1 + band.shape[1]), np.uint8)
        filtered[:, 0] = _FILTER_UP
        filtered[0, 1:], above = band[0] - above, band[-1]
        np.subtract(band[1:], band[:-1], out=filtered[1:, 1:])
        yield deflate.compress(filtered.data)
    yield deflate.flush()


def _as_bytes(pixels: np.ndarray) -> np.ndarray:
    """(rows, bytes), as the file has them."""
    stored = pixels.dtype.newbyteorder(">")
    if not pixels.flags.c_contiguous:  # numpy copies three channels of four far sooner one by one
        pixels = np.stack([pixels[..., channel] for channel in range(pixels.shape[2])], axis=-1)
    return pixels.astype(stored, order="C", copy=False).reshape(len(pixels), -1).view(np.uint8)


def assemble_png(pixels: np.ndarray, bands: Iterable[bytes], text: Mapping[str, str] | None = None) -> bytes:
    chunks = [(b"tEXt", f"{key}\0{value}".encode("latin-1")) for key, value in (text or {}).items()]
    return _file(pixels, [*chunks, (b"IDAT", b"".join(bands))])


def assemble_animation(first: np.ndarray, pictures: Sequence[tuple[bytes, float]]) -> bytes:
    """An APNG that loops. Each picture is its joined bands and its seconds, and has the shape of `first`."""
    chunks, numbers = [(b"acTL", struct.pack(">II", len(pictures), 0))], count()
    for index, (bands, seconds) in enumerate(pictures):
        delay = min(max(round(1000 * seconds), 1), 0xFFFF)
        control = struct.pack(">III8xHH2x", next(numbers), first.shape[1], first.shape[0], delay, 1000)
        data = (b"fdAT", struct.pack(">I", next(numbers)) + bands) if index else (b"IDAT", bands)
        chunks += [(b"fcTL", control), data]
    return _file(first, chunks)


def _file(pixels: np.ndarray, chunks: Iterable[tuple[bytes, bytes]]) -> bytes:
    height, width, channels = pixels.shape
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, _COLOUR_TYPES[channels])
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
        for kind, data in ((b"IHDR", header), *chunks, (b"IEND", b""))
    )
