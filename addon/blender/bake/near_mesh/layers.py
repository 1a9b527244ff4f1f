"""One of a surface's values as glTF holds it: a factor, times texels or nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from bpy.types import Image, ShaderNodeTexImage

from ....core.colour import as_floats, srgb_to_linear, to_bytes, to_srgb_bytes
from ....files.bare_images import bare_image
from ... import colour_space
from ...gpu.errors import Unsupported
from ...gpu.lookups import Lookup, image_problem
from ...gpu.texels import alpha_applied, straight_pixels
from ...scene.image_files import stored_bytes
from ...scene.image_pixels import facts_of
from ...typed import expect
from .products import ALPHA, RGB, Reading

Role = Literal["albedo", "alpha", "roughness", "metallic", "occlusion", "normal", "emission", "translucency"]
COLOURS: tuple[Role, ...] = ("albedo", "emission", "translucency")
TRIPLES: tuple[Role, ...] = (*COLOURS, "normal")

_STEPS = np.arange(256, dtype=np.float32) / 255
_DECODED = srgb_to_linear(_STEPS).astype(np.float32)
_IMAGES_AT_HAND = 4


@dataclass(frozen=True)
class Layer:
    """Colours are Rec.709, and their texels sRGB. A normal's factor is its strength."""

    role: Role
    factor: np.ndarray  # (3,)
    read: Callable[[], np.ndarray] | None = None  # (height, width, 1 or 3) of uint8, bottom row first
    file: bytes | None = None  # that holds those very texels
    channels: tuple[int, ...] = RGB  # where it does

    def with_channels(self, channels: list[int]) -> "Layer":
        if not self.read or tuple(channels) == RGB:
            return self
        texels = self.read().take(channels, axis=2)
        return Layer(self.role, self.factor, lambda: texels)

    def values(self) -> np.ndarray:
        """Linear, without the factor."""
        return _decoded(self.read(), self.role in COLOURS) if self.read else np.ones((1, 1, 1), np.float32)


def in_rec709(colours: np.ndarray) -> np.ndarray:
    matrix = colour_space.to_rec709()
    return colours if matrix is None else colours @ matrix.T.astype(np.float32)


def layer_of(role: Role, values: np.ndarray) -> Layer:
    """From linear values (height, width, 1 or 3)."""
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    if role == "normal":
        texels = to_bytes(values / 2 + 0.5)
        is_plain = 127 <= texels[..., :2].min() <= texels[..., :2].max() <= 128
        return Layer(role, np.ones(3), None if is_plain else lambda: texels)
    if role in COLOURS:
        values = np.broadcast_to(values, (*values.shape[:2], 3))
    scale = max(float(values.max()), 1e-9) if role == "emission" else 1.0
    texels = to_srgb_bytes(values / scale) if role in COLOURS else to_bytes(values[..., :1])
    if (texels == texels[0, 0]).all():
        return Layer(role, np.resize(values[0, 0, : texels.shape[2]].clip(0, scale), 3).astype(float))
    return Layer(role, np.full(3, scale), lambda: texels)


class Images:
    """Layers straight from the user's images."""

    def __init__(self) -> None:
        self._texels = lru_cache(_IMAGES_AT_HAND)(_texels)
        self._file = cache(_file)

    def layer(self, role: Role, reading: Reading, factor: np.ndarray, *, alpha_used: bool) -> Layer | None:
        """None for an image that only Cycles reads aright."""
        node = expect(reading.op.node, ShaderNodeTexImage)
        if image_problem(node):
            return None
        lookup, channels = Lookup.of(node, None, 1.0, alpha_used=alpha_used), reading.channels
        if channels == ALPHA and lookup.alpha == "ignored":
            return Layer(role, factor)
        try:
            is_opaque = (
                lookup.alpha == "ignored" and not facts_of(lookup.image).is_float
            ) or self._is_opaque(lookup)
        except Unsupported:
            return None
        is_srgb = lookup.is_srgb and channels != ALPHA
        if not channels:
            light = _decoded(self._texels(lookup)[..., :3], is_srgb) @ np.array(
                colour_space.luminance(), np.float32
            )
            return layer_of(role, light[..., None] * factor.astype(np.float32)[: 3 if role in TRIPLES else 1])
        chosen = list(channels if role in TRIPLES else channels[:1])

        def read() -> np.ndarray:
            return self._texels(lookup).take(chosen, axis=2)

        if role == "normal":
            texels = (lambda: to_bytes(_DECODED).take(read())) if is_srgb else read
            return Layer(role, factor, texels, None if is_srgb or not is_opaque else self._file(lookup.image))
        if is_srgb != (role in COLOURS) or not _can_be_factor(role, factor):
            return layer_of(role, _decoded(read(), is_srgb) * factor.astype(np.float32)[: len(chosen)])
        # An engine may change the colours under an alpha that is none of their business.
        return Layer(role, factor, read, self._file(lookup.image) if is_opaque else None, channels)

    def _is_opaque(self, lookup: Lookup) -> bool:
        return self._texels(lookup)[..., 3].min() == 255


def _can_be_factor(role: Role, factor: np.ndarray) -> bool:
    if role == "emission":  # Godot takes the texture's colour alone
        return factor.min() == factor.max() > 0
    return factor.min() >= (1 if role == "occlusion" else 0) and factor.max() <= 1


def _decoded(texels: np.ndarray, is_srgb: bool) -> np.ndarray:
    return (_DECODED if is_srgb else _STEPS).take(texels)


def _texels(lookup: Lookup) -> np.ndarray:
    """With the image's own alpha, whatever that does to the colours."""
    pixels = straight_pixels(lookup.image)
    texels = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), 16):  # in the processor's cache
        band = as_floats(pixels[top : top + 16])
        texels[top : top + 16] = to_bytes(alpha_applied(lookup, band))
        texels[top : top + 16, :, 3] = to_bytes(band[..., 3])
    return texels


def _file(image: Image) -> bytes | None:
    if image.source != "FILE" or image.is_dirty:
        return None
    if (
        facts_of(image).is_float
        and image.colorspace_settings
        and image.colorspace_settings.name not in ("sRGB", "Non-Color")
    ):
        return None
    return bare_image(stored_bytes(image))
