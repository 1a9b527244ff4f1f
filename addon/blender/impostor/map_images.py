"""Read the file of one of a bake's maps."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...atlas.maps import COLOUR_MAPS
from ...errors import OctaviewError
from ..arrays import read_pixels
from ..scratch import Scratch


def load_map(path: Path, kind: str, scratch: Scratch) -> Any:
    try:
        image = scratch.own(bpy.data.images.load(str(path)))
    except RuntimeError as error:
        raise OctaviewError(f"The map '{path}' is missing. Bake again.") from error
    image.colorspace_settings.name = "sRGB" if kind in COLOUR_MAPS else "Non-Color"
    image.alpha_mode = "CHANNEL_PACKED"
    if not image.size[0]:
        raise OctaviewError(f"The map '{path}' is damaged. Bake again.")
    return image


def read_map(path: Path) -> np.ndarray:
    """(height, width, 4) of uint8 as stored, top row first."""
    with Scratch() as scratch:
        pixels = read_pixels(load_map(path, "data", scratch))
    return np.rint(np.multiply(pixels, 255, out=pixels), out=pixels)[::-1].astype(np.uint8)
