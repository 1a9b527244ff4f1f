"""Choose the grid, the size and the slots of a packed atlas: the least memory that gives enough views."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...atlas.layout import FEWEST_FITTED_GRID, SMALLEST_CELL, AtlasLayout
from ...atlas.maps import ALBEDO
from ...atlas.packed import BLOCK, BYTES_PER_TEXEL, WITH_MIP_LEVELS, PackedLayout
from ...atlas.quality import QUALITIES, Quality
from ...atlas.sheet import Room
from .cropping import extents, fit_crop
from .directions import cell_directions
from .framing import Framing
from .hull import Hull

# Areas are the albedo's, in texels. All other maps together take as much again.
USUAL_AREA = 2048**2
_MEBIBYTES_PER_TEXEL = 2 * BYTES_PER_TEXEL * WITH_MIP_LEVELS / 2**20
USUAL_MEBIBYTES = USUAL_AREA * _MEBIBYTES_PER_TEXEL
_SMALLEST_AREA = 16**2
# In metres. What is less wide is mostly seen far smaller than at its switch, and gets half the area.
_SMALL_THING = 3.0
# Texels for each pixel at the switch. One cell alone gains more from views than from sharpness.
_DENSITY, _DENSITY_ALONE = 0.95, 0.82
# For a hemisphere, in texels' worth of those: with as many cells along a side, more memory gains little.
_ENOUGH_GRID, _MOST_GRID = 19, 23
_LARGEST_PLAIN_SIZE = 8192  # the cells are rendered into a plain atlas first
_MARGIN_PIXELS = 1.5
_TYPICAL_CROP = 0.5  # of a cell's area


@dataclass(frozen=True)
class Wishes:
    layout: AtlasLayout  # its cells have as many texels as the switch has pixels
    quality: Quality
    keeps_grid: bool  # and otherwise the layout's is only there to give those pixels
    area: int  # a power of two, unless it is the room's
    spends_all: bool  # whether that area was asked for, and is not just a limit
    room: Room | None = None  # in shared maps

    @classmethod
    def within(cls, room: Room, layout: AtlasLayout, quality: Quality, keeps_grid: bool) -> "Wishes":
        return cls(layout, quality, keeps_grid, math.prod(room.inside), spends_all=True, room=room)


class Plan(NamedTuple):
    layout: AtlasLayout  # of the plain atlas that it is packed from
    packed: PackedLayout  # with the albedo alone, or with the sizes of a room
    density: float  # texels for each pixel at the switch


def usual_area(metres_across: float, quality: Quality) -> int:
    """One cell alone has no views to spare."""
    is_halved = metres_across < _SMALL_THING and QUALITIES[quality].cells > 1
    return USUAL_AREA // 2 if is_halved else USUAL_AREA


def area_within(texels: float) -> int:
    """Unity compresses only powers of two."""
    return max(1 << int(math.log2(max(texels, 1))), _SMALLEST_AREA)


def area_for(mebibytes: float) -> int:
    # 10.7 stands for 10.666, and 5.3 for 5.333.
    return area_within(1.01 * mebibytes / _MEBIBYTES_PER_TEXEL)


def has_room(room: Room, cells: int, pixels: float) -> bool:
    """For cells of a typical crop, with that many pixels across before it."""
    return any(math.prod(slot) >= _TYPICAL_CROP * pixels**2 for slot, _ in _arrangements(room.inside, cells))


def plan_atlas(hull: Hull, wishes: Wishes) -> Plan:
    pixels = max(round(wishes.layout.cell_texels), SMALLEST_CELL)
    density = _DENSITY_ALONE if QUALITIES[wishes.quality].cells == 1 else _DENSITY

    def planned(grid: int, area: int) -> Plan:
        return _plan(hull, replace(wishes.layout, grid=grid, size=grid * pixels), area, wishes.room)

    def least_area(grid: int) -> int:
        """That gives a grid the density, within the limit."""
        needed = wishes.area * (density / planned(grid, wishes.area).density) ** 2
        return wishes.area if wishes.spends_all else min(2 * area_within(needed), wishes.area)

    if wishes.keeps_grid or not wishes.layout.is_octahedral:
        return planned(wishes.layout.grid, least_area(wishes.layout.grid))
    more = _DENSITY / density * (2**0.5 if wishes.layout.is_whole_sphere else 1)
    area = least_area(round(_ENOUGH_GRID * more))
    most = round(_MOST_GRID * more * max(area / USUAL_AREA, 1) ** 0.25)
    most = max(min(most, _LARGEST_PLAIN_SIZE // pixels), 2)
    least = min(FEWEST_FITTED_GRID, most)
    # Density falls about as the grid grows, which gives a place to start from.
    start = math.ceil(least * planned(least, area).density / density) + 1
    for grid in range(min(start, most), least - 1, -1):
        if (plan := planned(grid, area)).density >= density:
            return plan
    # So little room is better spent on a later switch than on fewer views.
    pixels = max(int(pixels * planned(least, area).density / density), SMALLEST_CELL)
    return planned(least, area)


def _plan(hull: Hull, layout: AtlasLayout, area: int, room: Room | None) -> Plan:
    """The area grows if the slots would be too small to use. A room cannot, and gives a density of 0."""
    directions = cell_directions(layout)
    crop = fit_crop(hull, Framing(hull, layout).radius, directions, 2 * _MARGIN_PIXELS / layout.cell_texels)
    pixels = layout.cell_texels * np.sqrt(np.mean(extents(crop, directions).half ** 2, axis=0))
    sizes, origin = room or ({ALBEDO.name: _albedo_size(area)}, [0, 0])
    choices = list(_arrangements(room.inside if room else sizes[ALBEDO.name], len(directions)))
    if not choices:
        return (
            Plan(layout, PackedLayout(sizes, [0, 0], 1, crop), 0)
            if room
            else _plan(hull, layout, 2 * area, None)
        )

    def density(slot: list[int]) -> float:
        return float(np.mean((pixels / slot) ** 2) ** -0.5)

    slot, columns = max(choices, key=lambda choice: density(choice[0]))
    return Plan(layout, PackedLayout(sizes, slot, columns, crop, origin), density(slot))


def _albedo_size(area: int) -> list[int]:
    height = 1 << int(math.log2(area)) // 2
    return [area // height, height]


def _arrangements(size: list[int], cells: int) -> Iterator[tuple[list[int], int]]:
    """The slot's size, and the number of columns. No block is shared between slots."""
    width, height = size
    for columns in range(1, cells + 1):
        slot = [width // columns // BLOCK * BLOCK, height // -(-cells // columns) // BLOCK * BLOCK]
        if min(slot) >= SMALLEST_CELL:
            yield slot, columns
