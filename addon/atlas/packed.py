"""A packed atlas, format 2: each cell is cropped to the model and stretched over a slot of one size."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from .layout import Window
from .maps import ALBEDO, SAMPLED_MAPS

# Coverage is the stored alpha, stretched about 0.5 by this much. A fit sharpens edges with the overshoot.
COVERAGE_GAIN = 1.5
# Mip levels blur more than a pixel does, so each is read half a level late.
LOD_BIAS = -0.5
BLOCK = 4  # texels along a side of a compressed block
BYTES_PER_TEXEL = 1  # in BC3, BC7, ETC2 with alpha, and ASTC 4 x 4
WITH_MIP_LEVELS = 4 / 3
CROP_TERMS = ("x_middle", "x_spread", "y_middle", "y_bend", "y_spread", "y_skew")


@dataclass(frozen=True)
class PackedLayout:
    """Slots are numbered as cells are, and fill rows of `columns` from `origin`.

    Lengths are in the albedo's texels. A smaller map shows the same layout, scaled.
    """

    sizes: dict[str, list[int]]  # the width and height of each map
    slot: list[int]
    columns: int
    crop: dict[str, list[float]]  # three numbers for each of CROP_TERMS: see core.impostor.cropping
    origin: list[int] = field(default_factory=lambda: [0, 0])
    region: list[int] | None = None  # its own part of shared maps: left, top, width and height
    constants: dict[str, list[float]] = field(default_factory=dict)  # linear RGBA, in place of a map
    translucency: list[float] | None = None  # times the albedo and ORM's alpha
    poses: list[int] | None = None  # how many regions stand in a row, and the width and height of each

    def scale(self, name: str) -> tuple[float, float]:
        """That map's texels for each of the albedo's, across and down."""
        (width, height), (full_width, full_height) = self.sizes[name], self.sizes[ALBEDO.name]
        return width / full_width, height / full_height

    def slot_in(self, name: str) -> tuple[int, int]:
        """A slot's width and height in that map's own texels."""
        across, down = self.scale(name)
        return round(self.slot[0] * across), round(self.slot[1] * down)

    def window(self, cell: int, name: str = ALBEDO.name) -> Window:
        row, column = divmod(cell, self.columns)
        (width, height), (across, down) = self.slot_in(name), self.scale(name)
        left, top = (
            round(self.origin[0] * across) + column * width,
            round(self.origin[1] * down) + row * height,
        )
        return slice(top, top + height), slice(left, left + width)

    def at_pose(self, pose: int) -> PackedLayout:
        """That pose alone, as if it shared the maps with the others."""
        columns, width, height = self.poses or (1, *self.sizes[ALBEDO.name])
        left, top = pose % columns * width, pose // columns * height
        origin = [self.origin[0] + left, self.origin[1] + top]
        return replace(self, origin=origin, region=[left, top, width, height], poses=None)

    def lod_shift(self, name: str) -> int:
        """How many whole mip levels smaller than the albedo that map is."""
        return int(math.log2(1 / max(self.scale(name))))

    @property
    def mebibytes(self) -> float:
        """What an engine holds. Of shared maps, only its own region counts."""
        share = math.prod(self.region[2:]) / math.prod(self.sizes[ALBEDO.name]) if self.region else 1
        return share * held_mebibytes(self.sizes)


def is_within(mebibytes: float, budget: float) -> bool:
    """A budget of 5.3 stands for 5.333, but none of 15.9 for 16."""
    return mebibytes <= budget * (1.01 if round(mebibytes, 3) % 0.5 else 1.000001)


def held_mebibytes(sizes: dict[str, list[int]]) -> float:
    """Of maps with those sizes in an engine: compressed, and with mip levels."""
    texels = sum(math.prod(size) for name, size in sizes.items() if name in SAMPLED_MAPS)
    return texels * BYTES_PER_TEXEL * WITH_MIP_LEVELS / 2**20
