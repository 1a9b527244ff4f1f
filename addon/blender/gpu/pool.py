"""Every image of a bake in one pool, at no more detail than the bake can show.

Shaders filter the pool themselves. Python cannot make mip levels or set samplers in every Blender that we
support, and a pool lets one shader serve any number of images.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Image
from gpu.types import GPUTexture

from ...core.colour import to_bytes
from ...steps import Progress, Steps
from .errors import Unsupported
from .lookups import Extension, Lookup
from .tables import MOST_TABLE_ENTRIES, TABLE_WIDTH, empty_table, upload
from .texels import alpha_applied, mip_levels, straight_pixels, thinned_out

DETAILS = 20  # how many footprints, each half as wide as the last, a mip-mapped image has a level for
_PADDING: dict[Extension, Literal["wrap", "edge", "constant"]] = {
    "REPEAT": "wrap",
    "EXTEND": "edge",
    "MIRROR": "edge",
    "CLIP": "constant",
}
# An image that is sampled exactly is thinned out while this many texels remain between two samples.
_TEXELS_BETWEEN_SAMPLES = 1.25


class Level(NamedTuple):
    """Where an image lies in the pool, at one size. The shaders read it as a vec4."""

    first_row: int
    width: int
    height: int
    is_thinned: bool = False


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
            pixels = straight_pixels(image)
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
            thinned = thinned_out(pixels, int(texels_per_sample / _TEXELS_BETWEEN_SAMPLES))
            level = self._store(lookup, thinned if lookup.channel else alpha_applied(lookup, thinned))
            # Texels that were not neighbours are not blended: that would widen the fringe of a cut-out.
            return [level._replace(is_thinned=thinned is not pixels)]
        finest = max(int(texels_per_sample).bit_length() - 1, 0)
        stored = [self._store(lookup, level) for level in mip_levels(lookup, pixels, finest)]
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
