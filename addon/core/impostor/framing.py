"""The orthographic camera that fills each cell of the atlas."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...atlas.layout import AtlasLayout, Window
from ..camera.view import View
from ..octahedral import frame_basis
from .directions import cell_directions
from .hull import Hull

# The empty rim of each cell: this share of its width, and at least this many texels.
_MARGIN_SHARE = 1 / 64
_MARGIN_TEXELS = 1.6
# Blender renders no picture narrower than this.
_SMALLEST_CROP = 4


class Cell(NamedTuple):
    """One picture of the atlas. Only `crop`, which is what `view` shows, can hold any of the model."""

    window: Window
    crop: Window
    view: View


@dataclass(frozen=True, eq=False)
class Framing:
    """A model's hull, fitted into the cells of a layout."""

    hull: Hull
    layout: AtlasLayout

    @property
    def radius(self) -> float:
        """Half the width that a cell shows, margin included."""
        margin = max(_MARGIN_SHARE, self.layout.share_of_cell(_MARGIN_TEXELS))
        return self.hull.radius / (1 - 2 * margin)

    @property
    def texel(self) -> float:
        """Its width, in the hull's units."""
        return self.layout.texel_width(self.radius)

    def cells(self) -> list[Cell]:
        return self._cells(cell_directions(self.layout))

    def views_from(self, directions: np.ndarray) -> list[View]:
        """Views at the cells' scale from any unit directions (n, 3), which have no place in the atlas."""
        return [self._cells(direction[None])[0].view for direction in directions]

    def _cells(self, directions: np.ndarray) -> list[Cell]:
        """The first cells, seen from those directions. Depth runs across the sphere, from 0."""
        rights, ups = frame_basis(directions)
        lefts, right_ends = self.hull.extent(rights)
        tops, bottoms = self.hull.extent(-ups)
        cells = []
        for index, direction in enumerate(directions):
            window, middle = self.layout.window(index), self.layout.middle(index)
            rows, (top, bottom) = self._crop(window[0], middle[0], tops[index], bottoms[index])
            columns, (left, right) = self._crop(window[1], middle[1], lefts[index], right_ends[index])
            view = View.orthographic(
                self.hull.center + self.radius * direction,
                rights[index],
                ups[index],
                box=(left, right, -bottom, -top, 0.0, 2 * self.radius),
                size=(columns.stop - columns.start, rows.stop - rows.start),
            )
            cells.append(Cell(window, (rows, columns), view))
        return cells

    def _crop(self, span: slice, middle: float, low: float, high: float) -> tuple[slice, tuple[float, float]]:
        """The texels of `span` that cover low..high, and where they start and stop.

        Those four lengths are in the hull's units, from the texel position `middle`.
        """
        start = min(max(math.floor(middle + low / self.texel), span.start), span.stop - _SMALLEST_CROP)
        stop = min(max(math.ceil(middle + high / self.texel), start + _SMALLEST_CROP), span.stop)
        return slice(start, stop), ((start - middle) * self.texel, (stop - middle) * self.texel)


def pixel_matrix(view: View) -> np.ndarray:
    """(3, 4) from a point to an orthographic view's pixel x, pixel y and height."""
    linear = view.axes * np.array([*view.focal, -1 / view.far])[:, None]
    return np.column_stack([linear, np.array([*view.principal_point, 1]) - linear @ view.eye])
