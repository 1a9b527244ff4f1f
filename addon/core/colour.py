"""sRGB and 8-bit encodings."""

import numpy as np

_TABLE_STEPS = 16383


def srgb_to_linear(encoded: np.ndarray) -> np.ndarray:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((np.abs(encoded) + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(linear: np.ndarray) -> np.ndarray:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def as_floats(values: np.ndarray) -> np.ndarray:
    """Bytes in 0..1. Floats stay as they are."""
    return values * np.float32(1 / 255) if values.dtype == np.uint8 else values


def to_bytes(values: np.ndarray) -> np.ndarray:
    """0..1 to uint8. Rounding noise around one half, a normal's zero, always gives 128."""
    return np.clip(values * 255 + 0.52, 0, 255).astype(np.uint8)


LINEAR_OF_BYTE = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_SRGB_BYTES = to_bytes(linear_to_srgb(np.arange(_TABLE_STEPS + 1) / _TABLE_STEPS))


def to_srgb_bytes(linear: np.ndarray) -> np.ndarray:
    return _SRGB_BYTES.take((np.clip(linear, 0, 1) * _TABLE_STEPS + 0.5).astype(np.uint16))
