"""Where each cell lies in the atlas. A cell is the picture of the model from one direction.

Cells are numbered row by row from the top-left. Users read "frame" for a cell.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

Layout = Literal["hemi", "full", "ring"]
Window = tuple[slice, slice]  # rows and columns of an image

# In texels. A smaller cell is too coarse to show a shape, and filtering mixes it with its neighbours.
SMALLEST_CELL = 8
FEWEST_FITTED_GRID = 8  # that a fit chooses by itself


@dataclass(frozen=True)
class LayoutKind:
    """Which directions the cells are seen from."""

    number: int  # OV_LAYOUT in the shader
    help: str
    is_octahedral: bool  # a grid of directions, and not some views at one elevation
    is_whole_sphere: bool = False


LAYOUTS: dict[Layout, LayoutKind] = {
    "hemi": LayoutKind(0, "From the horizon and above, for things that stand on the ground", True),
    "full": LayoutKind(1, "From every side", True, is_whole_sphere=True),
    "ring": LayoutKind(2, "From all around at one elevation, for billboards and sprite sheets", False),
}


@dataclass(frozen=True)
class AtlasLayout:
    """A square of `size` texels, divided into `grid` by `grid` cells. `size` need not divide by `grid`."""

    name: Layout
    grid: int
    size: int
    views: int = 1  # of a ring
    elevation: float = 0.0  # of a ring, in degrees

    @classmethod
    def from_settings(cls, name: Layout, grid: int, size: int, views: int, elevation: float) -> AtlasLayout:
        """Settings that do not apply are ignored. A ring gets the smallest grid that holds its views."""
        if LAYOUTS[name].is_octahedral:
            return cls(name, grid, size)
        return cls(name, math.isqrt(views - 1) + 1, size, views, elevation)

    @property
    def is_octahedral(self) -> bool:
        return LAYOUTS[self.name].is_octahedral

    @property
    def is_whole_sphere(self) -> bool:
        return LAYOUTS[self.name].is_whole_sphere

    @property
    def capacity(self) -> int:
        """How many cells there is room for. A ring may leave some empty."""
        return self.grid**2

    @property
    def cell_count(self) -> int:
        return self.capacity if self.is_octahedral else self.views

    @property
    def smallest_size(self) -> int:
        """The least `size` that this grid can be baked at."""
        return SMALLEST_CELL * self.grid

    @property
    def cell_texels(self) -> float:
        """The width of a cell."""
        return self.size / self.grid

    @property
    def mip_levels(self) -> int:
        """How many mip levels, the full size included, are safe to sample."""
        return max(self.size // self.grid // SMALLEST_CELL, 1).bit_length()

    @property
    def front_cell(self) -> int:
        """A view from the front, a little above the horizon."""
        if not self.is_octahedral:
            return 0
        last, lift = self.grid - 1, self.grid // 12
        if self.is_whole_sphere:
            return self.cell_at(row=last - lift, column=last // 2)
        return self.cell_at(row=lift, column=last - lift)

    def cell_at(self, row: int, column: int) -> int:
        return row * self.grid + column

    def row_and_column(self, cell: int) -> tuple[int, int]:
        return divmod(cell, self.grid)

    def window(self, cell: int) -> Window:
        """The texels whose centres lie in the cell."""
        row, column = self.row_and_column(cell)
        return self._span(row), self._span(column)

    def middle(self, cell: int) -> tuple[float, float]:
        """Where the impostor's centre shows in the cell, in texels down and across the atlas."""
        row, column = self.row_and_column(cell)
        return (row + 0.5) * self.size / self.grid, (column + 0.5) * self.size / self.grid

    def share_of_cell(self, texels: float) -> float:
        """How much of a cell's width that many texels take up."""
        return texels * self.grid / self.size

    def texel_width(self, radius: float) -> float:
        """In the unit of `radius`, which is half the width that a cell shows."""
        return 2 * radius * self.grid / self.size

    def cells_in_words(self, times: str, noun: str = "") -> str:
        """Such as "16 x 16 frames", for `times` " x " and `noun` " frames", or "8 views"."""
        return f"{self.grid}{times}{self.grid}{noun}" if self.is_octahedral else f"{self.views} views"

    def _span(self, line: int) -> slice:
        """Of a row or a column. Each end is ceil(edge * size / grid - 1/2), in whole numbers."""
        start, stop = (-((self.grid - 2 * edge * self.size) // (2 * self.grid)) for edge in (line, line + 1))
        return slice(start, stop)
