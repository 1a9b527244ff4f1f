"""Bulk reads from bpy."""

from typing import Any

import numpy as np
from bpy.types import Image

from .typed import untyped

# An attribute's type: its field, and how many numbers that holds.
_ATTRIBUTE_FIELDS = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


def read_array(
    collection: Any, name: str, width: int, dtype: type = np.float32, *, count: int | None = None
) -> np.ndarray:
    """One property of every member, as (members, width). `count` spares counting a depsgraph's lists."""
    values: np.ndarray = np.empty((len(collection) if count is None else count, width), dtype)
    collection.foreach_get(name, values.ravel())
    return values


def read_matrices(collection: Any, count: int) -> np.ndarray:
    """(count, 4, 4) to the world."""
    matrices = np.empty((count, 4, 4), np.float32)
    collection.foreach_get("matrix_world", matrices.reshape(-1))
    return matrices.transpose(0, 2, 1).astype(np.float64, order="C")


def attribute_values(attribute: Any) -> np.ndarray | None:
    """(elements, 1 to 4), or None if it holds neither floats nor colours."""
    field = _ATTRIBUTE_FIELDS.get(attribute.data_type)
    return field and read_array(attribute.data, *field)


def read_positions(data: Any) -> np.ndarray:
    """The vertices or points (V, 3) of a mesh, hair or point cloud. Other data has none."""
    attribute = data.attributes.get("position") if hasattr(data, "attributes") else None
    return np.empty((0, 3), np.float32) if attribute is None else read_array(attribute.data, "vector", 3)


def read_pixels(image: Any) -> np.ndarray:
    """(height, width, channels), bottom row first."""
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def write_array(collection: object, name: str, values: np.ndarray) -> None:
    """One property of every member, from (members, width)."""
    untyped(collection).foreach_set(name, values.ravel())


def write_pixels(image: Image, pixels: np.ndarray) -> None:
    """From (height, width, channels) of float32, bottom row first."""
    untyped(image.pixels).foreach_set(pixels.ravel())
