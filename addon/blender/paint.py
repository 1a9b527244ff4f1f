"""Keep unsaved texture paint through a render."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Image

from .arrays import read_pixels, write_pixels


def is_at_risk(image: Image) -> bool:
    """With no window, Blender 4's Cycles frees every image that it could load again, painted on or not."""
    return bpy.app.background and image.is_dirty and image.source != "GENERATED" and not image.packed_file


@contextmanager
def paint_kept(image: Image) -> Iterator[None]:
    pixels = read_pixels(image)
    image.pack(data=b"\0", data_len=1)  # Cycles spares a packed image, and reads it from memory
    try:
        yield
    finally:
        image.unpack(method="REMOVE")
        image.scale(pixels.shape[1], pixels.shape[0])
        write_pixels(image, pixels)
