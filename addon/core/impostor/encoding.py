"""How normals, heights and emission are stored in texels. The rest is plain sRGB or linear bytes."""

import numpy as np

from ..colour import to_bytes, to_srgb_bytes

MIDDLE_HEIGHT = 0x8000
_HIGHEST = 0xFFFF
_FAINTEST_EMISSION = 1e-4
_LARGEST_HALF_FLOAT = 65504.0
_HALF_FLOAT_INFINITY = 0x7C00  # its bits


def encode_normals(normals: np.ndarray) -> np.ndarray:
    """Unit vectors to bytes."""
    return to_bytes(normals / 2 + 0.5)


def decode_normals(texels: np.ndarray, dtype: type[np.floating] = np.float32) -> np.ndarray:
    return texels.astype(dtype) / dtype(127.5) - 1


def encode_heights(heights: np.ndarray) -> np.ndarray:
    """From 0 at the back of the bounding sphere and 1 at its front, to 16 bits."""
    return np.clip(heights * _HIGHEST + 0.5, 0, _HIGHEST).astype(np.uint16)


def decode_heights(texels: np.ndarray) -> np.ndarray:
    return texels / np.float32(_HIGHEST)


def as_half_floats(light: np.ndarray) -> np.ndarray:
    """Emission, as it is kept until the atlas's brightest texel is known. `abs` clears the sign of -0."""
    return np.abs(np.clip(light, 0, _LARGEST_HALF_FLOAT)).astype(np.float16)


def encode_emission(half_floats: np.ndarray) -> tuple[np.ndarray, float] | None:
    """(h, w, 4) to sRGB bytes (h, w, 3) and the strength that multiplies them. None where all is dark."""
    # Positive half floats sort as their bits do, and numpy is far quicker with those.
    bits = half_floats.view(np.uint16)
    brightest = float(bits.max().view(np.float16))
    if brightest <= _FAINTEST_EMISSION:
        return None
    strength = max(brightest, 1.0)
    every_value = np.arange(_HALF_FLOAT_INFINITY, dtype=np.uint16).view(np.float16).astype(np.float32)
    return to_srgb_bytes(every_value / strength)[bits[..., :3]], strength
