"""A fitted map in the block formats that browsers hand to the graphics card as they are."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from ...atlas.maps import COLOUR_MAPS
from ...core.impostor.compression import astc, bc3
from ...core.impostor.compression.mip_levels import mip_levels
from ...files.ktx import encode_ktx
from ..package import Package

_ROWS_AT_ONCE = 128


class Compression(NamedTuple):
    encode: Callable[[np.ndarray], np.ndarray]
    linear: int  # as OpenGL numbers the format
    srgb: int
    extensions: tuple[str, ...]  # of WebGL


# A device takes the first that it has. The fit is to S3TC, and some desktop drivers only emulate ASTC.
COMPRESSIONS = {
    "s3tc": Compression(
        bc3.encode, 0x83F3, 0x8C4F, ("WEBGL_compressed_texture_s3tc", "WEBGL_compressed_texture_s3tc_srgb")
    ),
    "astc": Compression(astc.encode, 0x93B0, 0x93D0, ("WEBGL_compressed_texture_astc",)),
}


def compressed_file(map_file: str, compression: str) -> str:
    return str(PurePosixPath(map_file).with_suffix(f".{compression}.ktx"))


def write_compressed(package: Package, kind: str) -> Iterator[None]:
    """Yields between short pieces of work."""
    is_srgb = kind in COLOUR_MAPS
    images = list(mip_levels(package.pixels(kind), is_srgb=is_srgb))
    height, width, _ = images[0].shape
    for name, compression in COMPRESSIONS.items():
        levels = [b""] * len(images)
        for level, image in enumerate(images):
            for top in range(0, len(image), _ROWS_AT_ONCE):
                yield
                levels[level] += compression.encode(image[top : top + _ROWS_AT_ONCE]).tobytes()
        gl_format = compression.srgb if is_srgb else compression.linear
        path = package.folder / compressed_file(package.sampled_maps[kind], name)
        path.write_bytes(encode_ktx(levels, width, height, gl_format))
