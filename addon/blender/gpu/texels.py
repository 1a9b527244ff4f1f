"""An image's pixels as the pool stores them: with alpha applied, sampled at spots, or as mip levels."""

from itertools import accumulate
from typing import Literal

import numpy as np
from bpy.types import Image

from ...core.colour import linear_to_srgb, to_bytes
from .. import colour_space
from ..arrays import read_pixels
from ..typed import present
from .errors import Unsupported
from .lookups import Lookup, Mask

Shape = tuple[int, ...]  # rows and columns

_FAINTEST = 1e-6  # a weight that only counts where there is no other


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


def spot_samples(lookup: Lookup, pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """What a shader reads at one spot in each box of a grid. Any function of these keeps its mean.

    Jitter keeps stripes from aliasing. It depends on the shape alone, so that two images stay in register.
    """
    random = np.random.default_rng(0)
    multiplies = lookup.alpha in ("weighted", "multiplied") and pixels.shape[2] == 4
    for axis, count in enumerate(shape):
        places = (np.arange(count) + random.random(count)) * pixels.shape[axis] / count - 0.5
        lower, between = np.divmod(np.round(places) if lookup.is_closest else places, 1)
        mode: Literal["wrap", "clip"] = "wrap" if lookup.extension == "REPEAT" else "clip"
        low, high = (pixels.take(lower.astype(int) + step, axis, mode=mode) for step in (0, 1))
        if multiplies and axis == 0:
            low, high = _multiplied(low), _multiplied(high)
        high -= low
        high *= between.astype(np.float32).reshape(-1, *[1] * (2 - axis))
        pixels = np.add(low, high, out=low)
    if multiplies and lookup.alpha == "weighted":
        pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-8)
    elif pixels.shape[2] == 4 and lookup.alpha != "separate":
        pixels[..., 3] = 1
    return pixels


def _multiplied(pixels: np.ndarray) -> np.ndarray:
    alpha = pixels[..., 3].copy()
    if alpha.min() < 1:
        pixels *= alpha[..., None]
        pixels[..., 3] = alpha
    return pixels


def opacities(mask: Mask, pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """(*shape, 1) at the spots of `spot_samples`, from the pixels of the mask's image."""
    if not mask.channels[3]:
        values = spot_samples(mask.lookup, pixels, shape) @ np.array(mask.channels, np.float32)[:, None]
    elif mask.lookup.alpha == "ignored":
        values = np.ones((*shape, 1), np.float32)
    else:
        values = spot_samples(mask.lookup, pixels[..., 3:], shape)
    return (np.frombuffer(mask.opacities, np.uint8) / np.float32(255)).take(to_bytes(values))


def alpha_applied(lookup: Lookup, pixels: np.ndarray) -> np.ndarray:
    if lookup.alpha in ("separate", "weighted") or pixels[..., 3].min() == 1:
        return pixels
    pixels = pixels * (pixels[..., 3:] if lookup.alpha == "multiplied" else 1)
    pixels[..., 3] = 1
    return pixels


def level_shapes(pixels: np.ndarray, finest: int) -> list[Shape]:
    """From level `finest` down to one texel."""
    height, width = pixels.shape[:2]
    last = max(height, width).bit_length() - 1
    return [(max(height >> level, 1), max(width >> level, 1)) for level in range(min(finest, last), last + 1)]


def mip_levels(
    lookup: Lookup, pixels: np.ndarray, shapes: list[Shape], spots: Shape, weights: np.ndarray | None
) -> list[np.ndarray]:
    """Means of `spot_samples`, in linear light. `weights` are the `opacities` of the lookup's mask."""
    light = spot_samples(lookup, pixels, spots)
    if lookup.is_srgb:
        alpha, light = light[..., 3], _nearly_linear(light)
        light[..., 3] = alpha
    if weights is not None:
        light[..., 3] = 1
        light *= np.maximum(weights, _FAINTEST)
    means = list(accumulate(shapes, _shrunk, initial=light))[1:]
    if weights is not None:
        return _masked(lookup, pixels, means)
    return [alpha_applied(lookup, pixels) if m.shape == pixels.shape else _encoded(lookup, m) for m in means]


def _masked(lookup: Lookup, pixels: np.ndarray, means: list[np.ndarray]) -> list[np.ndarray]:
    """The colour of what shows, with how much does as alpha.

    Where nothing shows, a texel takes the colour of the next level, since a shader may land there too.
    """
    levels: list[np.ndarray] = []
    for mean in reversed(means):
        weight = mean[..., 3:]
        shows = weight > 2 * _FAINTEST
        if mean.shape == pixels.shape:  # it may be magnified, so it has to blend as the image itself does
            level = alpha_applied(lookup, pixels).copy()
            weight = level[..., 3:] if lookup.alpha == "weighted" else np.ones_like(weight)
            shows = _widened(_widened(shows)) & (weight > 0)
        else:
            level = _encoded(lookup, mean / weight)
        if levels:
            level = np.where(shows, level, _enlarged(levels[-1], level.shape[:2]))
        level[..., 3:] = np.maximum(weight, 1 / 255)
        levels.append(level)
    return levels[::-1]


def _widened(flags: np.ndarray) -> np.ndarray:
    for axis in (0, 1):
        flags = flags | np.roll(flags, 1, axis) | np.roll(flags, -1, axis)
    return flags


def _enlarged(pixels: np.ndarray, shape: Shape) -> np.ndarray:
    for axis, count in enumerate(shape):
        pixels = pixels.take(np.arange(count) * pixels.shape[axis] // count, axis)
    return pixels


def _encoded(lookup: Lookup, light: np.ndarray) -> np.ndarray:
    if not lookup.is_srgb:
        return light
    encoded = _ENCODED.take((np.sqrt(light) * 4095 + 0.5).astype(np.uint16), mode="clip")
    encoded[..., 3] = light[..., 3]
    return encoded


def _nearly_linear(encoded: np.ndarray) -> np.ndarray:
    """A cubic close to the sRGB curve. _ENCODED is its exact inverse, so flat colours keep their value."""
    return encoded * encoded * (0.3 * encoded + 0.7)


_STEPS = np.linspace(0, 1, 4096)
_ENCODED = np.interp(_STEPS**2, _nearly_linear(_STEPS), _STEPS).astype(np.float32)


def _shrunk(pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """Means of boxes. Each axis takes turns at being the first, where numpy sums fastest."""
    for count in shape:
        size, rest = divmod(len(pixels), count)
        if rest:
            edges = np.arange(count + 1) * len(pixels) // count
            pixels = np.add.reduceat(pixels, edges[:-1]) / np.diff(edges).astype(np.float32)[:, None, None]
        else:
            pixels = pixels.reshape(count, size, -1, 4).mean(1)
        pixels = np.ascontiguousarray(pixels.swapaxes(0, 1))
    return pixels
