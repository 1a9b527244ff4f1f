"""An image's pixels as the pool stores them: with alpha applied, sampled at spots, or as mip levels."""

from itertools import accumulate, pairwise

import numpy as np
from bpy.types import Image

from ...core.colour import as_floats, linear_to_srgb, to_bytes
from .. import colour_space
from ..scene.image_pixels import facts_of, stored_pixels
from ..typed import present
from .errors import Unsupported
from .lookups import Lookup, Mask

Shape = tuple[int, ...]  # rows and columns

_BAND_VALUES = 1 << 15
_FAINTEST = 1e-6  # a weight that only counts where there is no other


def straight_pixels(image: Image) -> np.ndarray:
    """(height, width, 4) as bytes or in 0..1, bottom row first, as an 8-bit file would hold them."""
    pixels = stored_pixels(image)
    if not facts_of(image).is_float:
        return pixels
    is_colour = not present(image.colorspace_settings).is_data
    if pixels.shape[2] == 4 and is_colour:
        if image.alpha_mode in ("STRAIGHT", "PREMUL"):
            np.divide(pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=pixels[..., 3:] > 0)
        if (matrix := colour_space.to_rec709()) is not None:
            pixels[..., :3] = pixels[..., :3] @ matrix.T.astype(np.float32)
    if pixels.shape[2] != 4 or not -0.002 <= pixels.min() <= pixels.max() <= 1.002:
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
    (rows, down), (columns, across) = (
        _jittered(lookup, pixels.shape[axis], random.random(count)) for axis, count in enumerate(shape)
    )
    has_colour = pixels.shape[2] == 4
    across = across[:, None].repeat(pixels.shape[2], axis=1)
    spots = np.empty((*shape, pixels.shape[2]), np.float32)
    for band in _bands(spots):
        low, high = as_floats(pixels[rows[:, band]])
        if has_colour and lookup.alpha in ("weighted", "multiplied"):
            low, high = _multiplied(low), _multiplied(high)
        lines = low + (high - low) * down[band, None, None]
        left, right = (lines.take(side, axis=1) for side in columns)
        spots[band] = left + (right - left) * across
    if has_colour and lookup.alpha == "weighted":
        spots[..., :3] /= np.maximum(spots[..., 3:], 1e-8)
    elif has_colour and lookup.alpha != "separate":
        spots[..., 3] = 1
    return spots


def _jittered(lookup: Lookup, length: int, jitter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis: the texels (2, spots) on either side of each spot, and how far between them it is."""
    places = (np.arange(len(jitter)) + jitter) * length / len(jitter) - 0.5
    lower, between = np.divmod(np.round(places) if lookup.is_closest else places, 1)
    pairs = np.stack([lower, lower + 1]).astype(int)
    pairs = pairs % length if lookup.extension == "REPEAT" else pairs.clip(0, length - 1)
    return pairs, between.astype(np.float32)


def _bands(pixels: np.ndarray) -> list[slice]:
    """Going band by band keeps the work in the processor's cache."""
    rows = max(_BAND_VALUES // pixels[0].size, 1)
    return [slice(first, first + rows) for first in range(0, len(pixels), rows)]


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
    pixels = as_floats(pixels)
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
    is_linear = weights is None and not lookup.is_srgb  # then the mean of the texels is that of any spots
    light = (
        _box_means(lookup, pixels, shapes[0])
        if is_linear
        else _light(lookup, spot_samples(lookup, pixels, spots), weights)
    )
    means = list(accumulate(shapes, _shrunk, initial=light))[1:]
    if weights is not None:
        return _masked(lookup, pixels, means)
    return [alpha_applied(lookup, pixels) if m.shape == pixels.shape else _encoded(lookup, m) for m in means]


def _box_means(lookup: Lookup, pixels: np.ndarray, shape: Shape) -> np.ndarray:
    """A row at a time, so that a large image never becomes floats as a whole."""
    if shape == pixels.shape[:2]:
        return alpha_applied(lookup, pixels)
    edges = np.arange(shape[0] + 1) * len(pixels) // shape[0]
    rows = (alpha_applied(lookup, pixels[first:end]).mean(0, keepdims=True) for first, end in pairwise(edges))
    return np.concatenate([_shrunk(row, (1, shape[1])) for row in rows])


def _light(lookup: Lookup, spots: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """In place. With weights, they multiply the colour and replace the alpha."""
    for band in _bands(spots):
        alpha = spots[band, :, 3].copy() if weights is None else 1
        if lookup.is_srgb:
            spots[band] = _nearly_linear(spots[band])
        spots[band, :, 3] = alpha
        if weights is not None:
            spots[band] *= np.maximum(weights[band], _FAINTEST).repeat(4, axis=2)
    return spots


def _masked(lookup: Lookup, pixels: np.ndarray, means: list[np.ndarray]) -> list[np.ndarray]:
    """The colour of what shows, with how much does as alpha.

    Where nothing shows, a texel takes the colour of the next level, since a shader may land there too.
    """
    levels: list[np.ndarray] = []
    for mean in reversed(means):
        weight = mean[..., 3:]
        shows = weight > 2 * _FAINTEST
        if mean.shape == pixels.shape:  # it may be magnified, so it has to blend as the image itself does
            level = mean
            level[:] = alpha_applied(lookup, pixels)
            weight = level[..., 3:] if lookup.alpha == "weighted" else np.ones_like(weight)
            shows = _widened(_widened(shows)) & (weight > 0)
        else:
            level = _encoded(lookup, mean / weight)
        if levels:
            np.copyto(level, _enlarged(levels[-1], level.shape[:2]), where=~shows)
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
    """Means of boxes."""
    for axis, count in enumerate(shape):
        edges = np.arange(count + 1) * pixels.shape[axis] // count
        if pixels.shape[axis] == 2 * count:  # far quicker
            pixels = (pixels.take(edges[:-1], axis) + pixels.take(edges[:-1] + 1, axis)) * np.float32(0.5)
        elif pixels.shape[axis] > count:
            sizes = np.diff(edges).astype(np.float32).reshape(-1, *[1] * (2 - axis))
            if axis == 0:
                pixels = np.stack([pixels[first:end].sum(0) for first, end in pairwise(edges)]) / sizes
            else:
                pixels = np.add.reduceat(pixels, edges[:-1], axis) / sizes
    return pixels
