"""Read the file of one of a bake's maps."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...errors import OctaviewError
from ..arrays import read_pixels
from ..scene.image_pixels import has_pixels
from ..scratch import Scratch
from ..typed import untyped


def load_map(path: Path, scratch: Scratch, *, is_colour: bool) -> Image:
    try:
        image = scratch.own(bpy.data.images.load(str(path)))
    except RuntimeError as error:
        raise OctaviewError(f"The map '{path}' is missing. Bake again.") from error
    untyped(image.colorspace_settings).name = "sRGB" if is_colour else "Non-Color"
    image.alpha_mode = "CHANNEL_PACKED"
    if not has_pixels(image):
        raise OctaviewError(f"The map '{path}' is damaged. Bake again.")
    return image


def read_map(path: Path) -> np.ndarray:
    """(height, width, 4) of uint8 as stored, top row first."""
    with Scratch() as scratch:
        pixels = read_pixels(load_map(path, scratch, is_colour=False))
    return np.rint(np.multiply(pixels, 255, out=pixels), out=pixels)[::-1].astype(np.uint8)
