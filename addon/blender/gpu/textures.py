"""Every image of a bake in one pool, at no more detail than the bake can show.

Shaders filter the pool themselves. Python cannot make mip levels or set samplers in every Blender that we
support, and a pool lets one shader serve any number of images.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from bpy.types import Image, ShaderNodeTexImage
from gpu.types import GPUTexture

from ...core.colour import linear_to_srgb, to_bytes
from ...steps import Progress, Steps
from .. import colour_space
from ..arrays import read_pixels
from ..scene.meshes import Attribute
from ..typed import present, untyped
from .errors import Unsupported
from .tables import MOST_TABLE_ENTRIES, TABLE_WIDTH, empty_table, upload

#: What an image node does outside its image.
Extension = Literal["REPEAT", "EXTEND", "MIRROR", "CLIP"]
#: What an image's alpha does: nothing, or it is a channel of its own, or it weights or multiplies the colour.
AlphaUse = Literal["ignored", "separate", "weighted", "multiplied"]

EXTENSIONS: tuple[Extension, ...] = get_args(Extension)
DETAILS = 20  # how many footprints, each half as wide as the last, a mip-mapped image has a level for
_BYTE_COLOUR_SPACES = ("sRGB", "Linear Rec.709")
_PADDING: dict[Extension, Literal["wrap", "edge", "constant"]] = {
    "REPEAT": "wrap",
    "EXTEND": "edge",
    "MIRROR": "edge",
    "CLIP": "constant",
}
# An image that is sampled exactly is thinned out while this many texels remain between two samples.
_TEXELS_BETWEEN_SAMPLES = 1.25
_THINNEST = 512


class Level(NamedTuple):
    """Where an image lies in the pool, at one size. The shaders read it as a vec4."""

    first_row: int
    width: int
    height: int
    is_thinned: bool = False


@dataclass(frozen=True)
class Lookup:
    """One way of reading an image."""

    image: Image
    extension: Extension
    uv: Attribute | None
    stretch: float  # by how much Mapping nodes scale the UVs
    exact: bool  # no mip levels
    alpha: AlphaUse
    channel: int | None = None  # where only one is read

    @classmethod
    def of(
        cls, node: ShaderNodeTexImage, uv: Attribute | None, stretch: float, *, exact: bool, alpha_used: bool
    ) -> "Lookup":
        image = present(node.image)
        alpha: AlphaUse
        if image.alpha_mode == "NONE" or not _has_alpha(image):
            alpha = "ignored"
        elif image.alpha_mode == "CHANNEL_PACKED" or present(image.colorspace_settings).is_data:
            alpha = "separate"
        else:  # Cycles leaves colours multiplied by an alpha that nothing reads
            alpha = "weighted" if alpha_used else "multiplied"
        return cls(image, node.extension, uv, stretch, exact, alpha)

    def for_opacity(self, output: str) -> "Lookup":
        return replace(self, channel=3) if output == "Alpha" else self

    @property
    def is_srgb(self) -> bool:
        """Whether the pool holds it encoded as sRGB."""
        space = present(self.image.colorspace_settings)
        return not space.is_data and (self.image.is_float or space.name == "sRGB")


def image_problem(node: ShaderNodeTexImage) -> str:
    image, mapping = node.image, untyped(node.texture_mapping)
    if image is None:
        return "no image"
    space = present(image.colorspace_settings)
    problems = {
        f"{node.projection.lower()} projection": node.projection != "FLAT",
        f"{node.interpolation.lower()} interpolation": node.interpolation not in ("Linear", "Closest"),
        f"a {image.source.lower()} image": image.source not in ("FILE", "GENERATED"),
        f"colour space {space.name}": not (
            image.is_float or space.is_data or space.name in _BYTE_COLOUR_SPACES
        ),
        "premultiplied alpha": image.alpha_mode == "PREMUL" and not image.is_float and _has_alpha(image),
        "its own texture mapping": (*mapping.translation, *mapping.rotation, *mapping.scale)
        != (0,) * 6 + (1,) * 3,
    }
    return next((problem for problem, applies in problems.items() if applies), "")


class Pool:
    def __init__(self) -> None:
        self.levels: dict[Lookup, list[Level]] = {}
        self._images: list[tuple[int, np.ndarray]] = []
        self._rows = 0

    def load(self, footprints: Mapping[Lookup, float]) -> Steps[None]:
        """footprints: the least width in UV that a sample of each lookup stands for. Zero if unknown."""
        by_image: dict[Image, list[Lookup]] = defaultdict(list)
        for lookup in footprints:
            by_image[lookup.image].append(lookup)
        for done, (image, lookups) in enumerate(by_image.items()):
            yield Progress("Loading textures", done, len(by_image))
            pixels = _straight_pixels(image)
            for lookup in lookups:
                texels_per_sample = (
                    footprints[lookup] * lookup.stretch * math.sqrt(pixels.shape[0] * pixels.shape[1])
                )
                self.levels[lookup] = self._add(lookup, pixels, texels_per_sample)

    def upload(self) -> GPUTexture:
        table = empty_table(self._rows * TABLE_WIDTH)
        while self._images:
            row, texels = self._images.pop()
            np.divide(texels, np.float32(255), out=table[row * TABLE_WIDTH :][: len(texels)])
        return upload(table, "RGBA8")

    def _add(self, lookup: Lookup, pixels: np.ndarray, texels_per_sample: float) -> list[Level]:
        if lookup.exact:
            thinned = _thinned(pixels, int(texels_per_sample / _TEXELS_BETWEEN_SAMPLES))
            level = self._store(lookup, thinned if lookup.channel else _alpha_applied(lookup, thinned))
            # Texels that were not neighbours are not blended: that would widen the fringe of a cut-out.
            return [level._replace(is_thinned=thinned is not pixels)]
        finest = max(int(texels_per_sample).bit_length() - 1, 0)
        stored = [self._store(lookup, level) for level in _mip_levels(lookup, pixels, finest)]
        # For each footprint, the smallest level whose texels are no larger.
        sizes = np.sqrt([level.width * level.height for level in stored]) * lookup.stretch
        return [stored[max(np.count_nonzero(sizes >= 2**detail) - 1, 0)] for detail in range(DETAILS)]

    def _store(self, lookup: Lookup, pixels: np.ndarray) -> Level:
        if lookup.channel is None:
            texels = to_bytes(pixels)
        else:
            texels = to_bytes(pixels[..., lookup.channel, None])
            if lookup.alpha == "ignored":
                texels[:] = 255
            if lookup.extension != "CLIP" and texels.min() == texels.max():
                texels = texels[:1, :1]
        height, width = texels.shape[:2]
        texels = np.pad(texels, ((1, 1), (1, 1), (0, 0)), _PADDING[lookup.extension])
        if lookup.channel is not None:
            texels = np.concatenate(
                [np.roll(texels, (-y, -x), (0, 1)) for y in (0, 1) for x in (0, 1)], axis=2
            )
        row = self._rows
        self._images.append((row, texels.reshape(-1, 4)))
        self._rows += -(-texels.size // (4 * TABLE_WIDTH))
        if self._rows * TABLE_WIDTH > MOST_TABLE_ENTRIES:
            raise Unsupported("its textures are too large to hold at once")
        return Level(row, width, height)


def _has_alpha(image: Image) -> bool:
    return image.depth not in ((32, 96) if image.is_float else (8, 24))


def _straight_pixels(image: Image) -> np.ndarray:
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


def _thinned(pixels: np.ndarray, stride: int) -> np.ndarray:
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


def _alpha_applied(lookup: Lookup, pixels: np.ndarray) -> np.ndarray:
    if lookup.alpha in ("separate", "weighted") or pixels[..., 3].min() == 1:
        return pixels
    pixels = pixels * (pixels[..., 3:] if lookup.alpha == "multiplied" else 1)
    pixels[..., 3] = 1
    return pixels


def _mip_levels(lookup: Lookup, pixels: np.ndarray, finest: int) -> Iterator[np.ndarray]:
    """From level `finest` down to one texel, averaged in linear light."""

    def linear(rows: np.ndarray) -> np.ndarray:
        rows = _alpha_applied(lookup, rows)
        light = _nearly_linear(rows) if lookup.is_srgb else rows.copy()
        light[..., 3] = rows[..., 3]
        return light

    if finest == 0:
        yield _alpha_applied(lookup, pixels)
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
