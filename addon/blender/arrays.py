"""Bulk reads from bpy."""

from typing import Any

import numpy as np


def read_array(collection: Any, name: str, width: int, dtype: type = np.float32) -> np.ndarray:
    """One property of every member, as (members, width)."""
    values: np.ndarray = np.empty((len(collection), width), dtype)
    collection.foreach_get(name, values.ravel())
    return values


def read_pixels(image: Any) -> np.ndarray:
    """(height, width, channels), bottom row first."""
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels
