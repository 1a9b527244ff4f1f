"""A sheet: one set of packed maps that several impostors share, each in a region of its own."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from .layout import Window
from .maps import ALBEDO, NORMAL
from .packed import BLOCK, held_mebibytes

# What a map's width and height are divided by.
_FULL, _HALF, _QUARTER, _EIGHTH = (1, 1), (1, 2), (2, 2), (2, 4)
# For the normal, and for none, one or two more maps. Together they have half the albedo's texels, or as many.
_LEAN = ((_HALF,), (_QUARTER, _QUARTER), (_QUARTER, _EIGHTH, _EIGHTH))
_RICH = ((_FULL,), (_HALF, _HALF), (_HALF, _QUARTER, _QUARTER))
_SIDE_BITS = range(5, 14)  # 8192 is the most that phones and browsers take


class Region(NamedTuple):
    """In the albedo's texels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def window(self, scale: tuple[float, float]) -> Window:
        """In a map with that many texels for each of the albedo's."""
        across, down = scale
        return (
            slice(round(self.top * down), round(self.bottom * down)),
            slice(round(self.left * across), round(self.right * across)),
        )

    def overlaps(self, other: Region, margin: int = 0) -> bool:
        return (
            max(self.left, other.left) < min(self.right, other.right) + margin
            and max(self.top, other.top) < min(self.bottom, other.bottom) + margin
        )


class Room(NamedTuple):
    """A region as the impostor that is fitted into it sees it."""

    sizes: dict[str, list[int]]  # of the maps that it may have
    gutter: list[int]  # at each side, and above and below

    @property
    def inside(self) -> list[int]:
        return [side - 2 * gutter for side, gutter in zip(self.sizes[ALBEDO.name], self.gutter, strict=True)]


@dataclass(frozen=True)
class Sheet:
    sizes: dict[str, list[int]]  # the width and height of each map that it has room for
    mip_levels: int  # the most that any of its impostors reads

    @property
    def whole(self) -> Region:
        return Region(0, 0, *self.sizes[ALBEDO.name])

    @property
    def mebibytes(self) -> float:
        return held_mebibytes(self.sizes)

    @property
    def tile(self) -> list[int]:
        """Regions are made of these, so that no compressed block that is read lies in two."""
        return [BLOCK * side for side in self._coarsest_texel]

    @property
    def _coarsest_texel(self) -> list[int]:
        """Of any map and mip level that is read, in the albedo's texels."""
        width = 1 << max(self.mip_levels - 1, 1)
        return [width, 2 * width]

    def room(self, region: Region, maps: Collection[str] = ()) -> Room:
        """For an albedo, a normal and those other maps. Filtering reaches half a texel into the gutter."""
        sizes = {
            name: [
                length * side // full
                for length, side, full in zip(region[2:], size, self.sizes[ALBEDO.name], strict=True)
            ]
            for name, size in self.sizes.items()
            if name in (ALBEDO.name, NORMAL.name, *maps)
        }
        return Room(sizes, [max(side // 2, BLOCK) for side in self._coarsest_texel])


def possible_sizes(extras: Collection[str]) -> list[dict[str, list[int]]]:
    """From the least memory up, with those maps besides albedo and normal. Unity needs powers of two."""
    names = ALBEDO.name, NORMAL.name, *sorted(extras, reverse=True)
    albedos = sorted((1 << bits, 1 << bits - flat) for bits in _SIDE_BITS for flat in (0, 1))
    return [
        {
            name: [width // across, height // down]
            for name, (across, down) in zip(names, (_FULL, *divisors[len(extras)]), strict=True)
        }
        for width, height in albedos
        for divisors in (_LEAN, _RICH)
    ]


@dataclass(frozen=True)
class PoseSheet:
    """A sheet with equal regions in rows, one for each pose of an animation."""

    sheet: Sheet
    columns: int
    step: tuple[int, int]  # a region's width and height

    @classmethod
    def of(cls, sheet: Sheet, poses: int) -> PoseSheet:
        """With the largest regions, and of those the squarest. They may come out empty."""
        (width, height), (across, down) = sheet.sizes[ALBEDO.name], sheet.tile
        choices = (
            cls(
                sheet,
                columns,
                (width // columns // across * across, height // -(-poses // columns) // down * down),
            )
            for columns in range(1, poses + 1)
        )
        return max(
            choices, key=lambda each: (math.prod(max(side, 0) for side in each.room.inside), min(each.step))
        )

    @property
    def room(self) -> Room:
        return self.sheet.room(self.region(0))

    def region(self, pose: int) -> Region:
        row, column = divmod(pose, self.columns)
        return Region(column * self.step[0], row * self.step[1], *self.step)

    def sizes_with(self, extras: Collection[str]) -> dict[str, list[int]]:
        """For those maps too, in the same memory."""
        return possible_sizes(extras)[possible_sizes(()).index(self.sheet.sizes)]
