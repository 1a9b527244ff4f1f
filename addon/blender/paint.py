"""Keep unsaved texture paint through a render."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .arrays import read_pixels


def is_at_risk(image: Any) -> bool:
    """With no window, Blender 4's Cycles frees every image that it could load again, painted on or not."""
    return bpy.app.background and image.is_dirty and image.source != "GENERATED" and not image.packed_file


@contextmanager
def paint_kept(image: Any) -> Iterator[None]:
    pixels = read_pixels(image)
    image.pack(data=b"\0", data_len=1)  # Cycles spares a packed image, and reads it from memory
    try:
        yield
    finally:
        image.unpack(method="REMOVE")
        image.scale(pixels.shape[1], pixels.shape[0])
        image.pixels.foreach_set(pixels.ravel())
