"""Bulk reads from bpy, and writes to it."""

from collections.abc import Sized

import numpy as np
from bpy.types import Attribute, Image, bpy_struct

from .typed import untyped

# An attribute's type: its field, and how many numbers that holds.
_ATTRIBUTE_FIELDS = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
_UNSIGNED = {"vertex_index", "vertices", "loops", "loop_start", "loop_total", "material_index", "random_id"}


def read_array(
    collection: Sized, name: str, width: int, dtype: type = np.float32, *, count: int | None = None
) -> np.ndarray:
    """One property of every member, as (members, width). `count` spares counting a depsgraph's lists."""
    values: np.ndarray = np.empty((len(collection) if count is None else count, width), dtype)
    untyped(collection).foreach_get(name, _as_stored(name, values))
    return values


def _as_stored(name: str, values: np.ndarray) -> np.ndarray:
    """Flat. Blender converts numbers one by one unless they have its very C type, and on Windows numpy's
    int32 is a `long`."""
    if values.dtype not in (np.int32, np.uint32):
        return values.ravel()
    return values.ravel().view(np.uintc if name in _UNSIGNED else np.intc)


def read_matrices(collection: Sized, count: int) -> np.ndarray:
    """(count, 4, 4) to the world."""
    matrices = np.empty((count, 4, 4), np.float32)
    untyped(collection).foreach_get("matrix_world", matrices.reshape(-1))
    return matrices.transpose(0, 2, 1).astype(np.float64, order="C")


def attribute_values(attribute: Attribute) -> np.ndarray | None:
    """(elements, 1 to 4), or None if it holds neither floats nor colours."""
    field = _ATTRIBUTE_FIELDS.get(attribute.data_type)
    return field and read_array(untyped(attribute).data, *field)


def write_attribute(attribute: Attribute, values: np.ndarray) -> None:
    write_array(untyped(attribute).data, _ATTRIBUTE_FIELDS[attribute.data_type][0], values)


def find_attribute(data: bpy_struct, name: str) -> Attribute | None:
    """Of a mesh, hair, a point cloud or a drawing. Other data has none."""
    return getattr(data, "attributes", {}).get(name)


def read_positions(data: bpy_struct) -> np.ndarray:
    """The vertices or points (V, 3) of a mesh, hair or point cloud."""
    attribute = find_attribute(data, "position")
    return (
        np.empty((0, 3), np.float32)
        if attribute is None
        else read_array(untyped(attribute).data, "vector", 3)
    )


def read_pixels(image: Image) -> np.ndarray:
    """(height, width, channels), bottom row first."""
    width, height = untyped(image.size)
    pixels = np.empty((height, width, image.channels), np.float32)
    untyped(image.pixels).foreach_get(pixels.ravel())
    return pixels


def write_array(collection: Sized, name: str, values: np.ndarray) -> None:
    """One property of every member, from (members, width)."""
    untyped(collection).foreach_set(name, _as_stored(name, values))


def write_pixels(image: Image, pixels: np.ndarray) -> None:
    """From (height, width, channels) of float32, bottom row first."""
    untyped(image.pixels).foreach_set(pixels.ravel())
