"""Every image of a bake in one pool, at no more detail than the bake can show.

Shaders filter the pool themselves. Python cannot make mip levels or set samplers in every Blender that we
support, and a pool lets one shader serve any number of images.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from bpy.types import Image
from gpu.types import GPUTexture

from ...steps import Progress, Steps
from ..scene.image_pixels import facts_of
from .errors import Unsupported
from .lookups import Lookup, Mask
from .rims import with_rim
from .tables import MOST_TABLE_ENTRIES, TABLE_WIDTH, empty_table, upload
from .texels import (
    Shape,
    alpha_applied,
    level_shapes,
    mip_levels,
    opacities,
    spot_samples,
    straight_pixels,
)

DETAILS = 20  # how many footprints, each half as wide as the last, a mip-mapped image has a level for
# An image that is read exactly is thinned out to spots. That moves each sample a little, which adds noise.
_SPOTS_PER_SAMPLE = 2.5
_FEWEST_SPOTS, _MOST_SPOTS = 512, 2048  # along a side
_MOST_BLUR = 1.4  # half a mip level


class Blend(IntEnum):
    BLEND_AS_STORED = 0  # as Cycles blends an image's own texels
    BLEND_AS_LIGHT = 1  # or else mip levels in sRGB would darken
    NO_BLEND = 2  # for texels that were not neighbours: blending would widen the fringe of a cut-out


class Level(NamedTuple):
    """Where an image lies in the pool, at one size. The shaders read it as a vec4."""

    first_row: int
    width: int
    height: int
    blend: Blend


class Pool:
    def __init__(self) -> None:
        self.levels: dict[Lookup, list[Level]] = {}
        self._images: list[tuple[int, np.ndarray]] = []
        self._rows = 0
        self._weights: dict[tuple[Mask, Shape], np.ndarray] = {}

    def load(self, footprints: Mapping[Lookup, float]) -> Steps[None]:
        """footprints: the least width in UV that a sample of each lookup stands for. Zero if unknown."""
        by_image: dict[Image, list[Lookup]] = defaultdict(list)
        for lookup in footprints:
            by_image[lookup.image].append(lookup)
        for done, (image, lookups) in enumerate(by_image.items()):
            yield Progress("Loading textures", done, len(by_image))
            pixels = straight_pixels(image)
            for lookup in lookups:
                texels_per_sample = (
                    footprints[lookup] * lookup.stretch * math.sqrt(pixels.shape[0] * pixels.shape[1])
                )
                add = self._add_exact if lookup.exact else self._add_levels
                self.levels[lookup] = add(lookup, pixels, texels_per_sample)
            del pixels  # before the next is read
        self._weights.clear()

    def upload(self) -> GPUTexture:
        table = empty_table(self._rows * TABLE_WIDTH)
        while self._images:
            row, texels = self._images.pop()
            np.divide(texels, np.float32(255), out=table[row * TABLE_WIDTH :][: len(texels)])
        return upload(table, "RGBA8")

    def _add_exact(self, lookup: Lookup, pixels: np.ndarray, texels_per_sample: float) -> list[Level]:
        side = min(pixels.shape[:2])
        wanted = max(int(texels_per_sample / _SPOTS_PER_SAMPLE), side // _MOST_SPOTS)
        stride = min(wanted, int(texels_per_sample), side // _FEWEST_SPOTS)
        if lookup.channel is not None:
            pixels = pixels[..., lookup.channel, None]
        if stride < 2:
            whole = pixels if lookup.channel else alpha_applied(lookup, pixels)
            return [self._store(lookup, with_rim(lookup, whole, pixels))]
        spots = spot_samples(lookup, pixels, tuple(length // stride for length in pixels.shape[:2]))
        return [self._store(lookup, with_rim(lookup, spots, pixels), Blend.NO_BLEND)]

    def _add_levels(self, lookup: Lookup, pixels: np.ndarray, texels_per_sample: float) -> list[Level]:
        shapes = level_shapes(pixels, max(int(texels_per_sample).bit_length() - 1, 0))
        images = [lookup.image, *([lookup.mask.lookup.image] if lookup.mask else [])]
        enough = min(_FEWEST_SPOTS, 4 * max(max(facts_of(image)[:2]) for image in images))
        # Two or more along each texel of the first level that is made of them.
        each = max(enough // max(shapes[0]), 1 if shapes[0] == pixels.shape[:2] else 2)
        spots = tuple(count * each for count in shapes[0])
        weights = self._mask_weights(lookup.mask, lookup.image, pixels, spots) if lookup.mask else None
        levels = mip_levels(lookup, pixels, shapes, spots, weights)
        stored = [
            self._store(
                lookup,
                with_rim(lookup, level, pixels),
                Blend.BLEND_AS_STORED if level.shape == pixels.shape else Blend.BLEND_AS_LIGHT,
            )
            for level in levels
        ]
        # For each footprint, the smallest level whose texels are no larger.
        sizes = np.sqrt([level.width * level.height for level in stored]) * lookup.stretch
        return [stored[max(np.count_nonzero(sizes >= 2**detail) - 1, 0)] for detail in range(DETAILS)]

    def _mask_weights(self, mask: Mask, image: Image, pixels: np.ndarray, spots: Shape) -> np.ndarray:
        """`pixels` are those of `image`, which need not be the mask's."""
        if (mask, spots) not in self._weights:
            own = pixels if mask.lookup.image == image else straight_pixels(mask.lookup.image)
            self._weights[mask, spots] = opacities(mask, own, spots)
        return self._weights[mask, spots]

    def _store(self, lookup: Lookup, texels: np.ndarray, blend: Blend = Blend.BLEND_AS_STORED) -> Level:
        """`texels` are from `with_rim`."""
        if lookup.channel is not None and lookup.extension != "CLIP" and texels.min() == texels.max():
            texels = texels[:3, :3]
        height, width = len(texels) - 2, texels.shape[1] - 2
        if lookup.channel is not None:  # as `sample_channel` reads it
            rows = np.pad(texels[..., 0], ((0, 0), (0, 2)))
            texels = np.stack([rows[:, first : first + width + 1 : 3] for first in range(4)], axis=-1)
        row = self._rows
        self._images.append((row, texels.reshape(-1, 4)))
        self._rows += -(-texels.size // (4 * TABLE_WIDTH))
        if self._rows * TABLE_WIDTH > MOST_TABLE_ENTRIES:
            raise Unsupported("its textures are too large to hold at once")
        return Level(row, width, height, blend)


class KeptPool:
    """An uploaded pool, which the poses of a model share for as long as it has enough detail."""

    pool: Pool
    texture: GPUTexture

    def __init__(self) -> None:
        self._footprints: Mapping[Lookup, float] | None = None

    def provide(self, footprints: Mapping[Lookup, float]) -> Steps[None]:
        held = self._footprints
        if held is None or any(
            held.get(key, math.inf) > _MOST_BLUR * each for key, each in footprints.items()
        ):
            self._footprints, self.pool = None, Pool()
            yield from self.pool.load(footprints)
            self._footprints, self.texture = footprints, self.pool.upload()
