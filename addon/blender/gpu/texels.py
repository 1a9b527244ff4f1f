"""An image's pixels as the pool stores them: with alpha applied, thinned out, or as mip levels."""

from collections.abc import Callable, Iterator

import numpy as np
from bpy.types import Image

from ...core.colour import linear_to_srgb
from .. import colour_space
from ..arrays import read_pixels
from ..typed import present
from .errors import Unsupported
from .lookups import Lookup

_THINNEST = 512  # pixels along the shorter side


def straight_pixels(image: Image) -> np.ndarray:
    """(height, width, 4) in 0..1, bottom row first, as an 8-bit file would hold them."""
    pixels = read_pixels(image)
    if not image.is_float:
        return pixels
    is_colour = not present(image.colorspace_settings).is_data
    if image.channels == 4 and is_colour:
        if image.alpha_mode in ("STRAIGHT", "PREMUL"):
            np.divide(pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=pixels[..., 3:] > 0)
        if (matrix := colour_space.to_rec709()) is not None:
            pixels[..., :3] = pixels[..., :3] @ matrix.T.astype(np.float32)
    if image.channels != 4 or not -0.002 <= pixels.min() <= pixels.max() <= 1.002:
        raise Unsupported(f"image '{image.name}' holds more than 8 bits can")
    if is_colour:
        for row in pixels:
            row[:, :3] = linear_to_srgb(row[:, :3])
    return pixels


def thinned_out(pixels: np.ndarray, stride: int) -> np.ndarray:
    """Single texels, not means, so an alpha test keeps its share. Jitter keeps stripes from aliasing."""
    stride = min(stride, min(pixels.shape[:2]) // _THINNEST)
    if stride < 2:
        return pixels
    random = np.random.default_rng(0)
    counts = [max(length // stride, 1) for length in pixels.shape[:2]]
    rows, columns = (
        ((np.arange(count) + random.random(count)) * length / count).astype(int)
        for count, length in zip(counts, pixels.shape, strict=False)
    )
    return pixels[rows[:, None], columns]


def alpha_applied(lookup: Lookup, pixels: np.ndarray) -> np.ndarray:
    if lookup.alpha in ("separate", "weighted") or pixels[..., 3].min() == 1:
        return pixels
    pixels = pixels * (pixels[..., 3:] if lookup.alpha == "multiplied" else 1)
    pixels[..., 3] = 1
    return pixels


def mip_levels(lookup: Lookup, pixels: np.ndarray, finest: int) -> Iterator[np.ndarray]:
    """From level `finest` down to one texel, averaged in linear light."""

    def linear(rows: np.ndarray) -> np.ndarray:
        rows = alpha_applied(lookup, rows)
        light = _nearly_linear(rows) if lookup.is_srgb else rows.copy()
        light[..., 3] = rows[..., 3]
        return light

    if finest == 0:
        yield alpha_applied(lookup, pixels)
    level = _shrunk(pixels, 2 ** max(finest, 1), linear)
    while True:
        stored = level.copy()
        if lookup.is_srgb:
            stored[..., :3] = _ENCODED.take(
                (np.sqrt(stored[..., :3]) * 4095 + 0.5).astype(np.uint16), mode="clip"
            )
        yield stored
        if level.size == 4:
            return
        level = _shrunk(level, 2, np.asarray)


def _nearly_linear(encoded: np.ndarray) -> np.ndarray:
    """A cubic close to the sRGB curve. _ENCODED is its exact inverse, so flat colours keep their value."""
    return encoded * encoded * (0.3 * encoded + 0.7)


_STEPS = np.linspace(0, 1, 4096)
_ENCODED = np.interp(_STEPS**2, _nearly_linear(_STEPS), _STEPS).astype(np.float32)


def _shrunk(pixels: np.ndarray, factor: int, prepare: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Means of boxes. Going band by band keeps the work in the processor's cache."""
    rows, columns = (np.linspace(0, n, max(n // factor, 1) + 1).astype(int) for n in pixels.shape[:2])
    bands = np.empty((len(rows) - 1, *pixels.shape[1:]), np.float32)
    for index, band in enumerate(bands):
        prepare(pixels[rows[index] : rows[index + 1]]).sum(0, out=band)
    areas = np.outer(np.diff(rows), np.diff(columns)).astype(np.float32)
    return np.add.reduceat(bands, columns[:-1], axis=1) / areas[..., None]
