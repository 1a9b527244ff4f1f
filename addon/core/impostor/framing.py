"""Where each frame lies in the atlas, and the orthographic camera that fills it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..camera.view import View
from ..octahedral import frame_basis, frame_directions
from .hull import Hull

Window = tuple[slice, slice]  # rows and columns of an image

# The empty rim of each frame: this share of its width, and at least this many texels.
_MARGIN_SHARE = 1 / 64
_MARGIN_TEXELS = 1.6
# Blender renders no picture narrower than this.
_SMALLEST_CROP = 4


class Tile(NamedTuple):
    """One frame of the atlas. Only `crop`, which is what `view` shows, can hold any of the model."""

    cell: Window
    crop: Window
    view: View


@dataclass(frozen=True, eq=False)
class Framing:
    hull: Hull
    grid: int
    size: int

    @property
    def radius(self) -> float:
        """Half the width of a frame, margin included."""
        margin = max(_MARGIN_SHARE, _MARGIN_TEXELS * self.grid / self.size)
        return self.hull.radius / (1 - 2 * margin)

    @property
    def texel(self) -> float:
        return 2 * self.radius * self.grid / self.size

    def tiles(self, directions: np.ndarray) -> list[Tile]:
        """Frames from unit directions (n, 3), row by row. Depth runs across the sphere, from 0."""
        rights, ups = frame_basis(directions)
        lefts, right_ends = self.hull.extent(rights)
        tops, bottoms = self.hull.extent(-ups)
        tiles = []
        for index, direction in enumerate(directions):
            row, column = divmod(index, self.grid)
            columns, (left, right) = self._crop(column, lefts[index], right_ends[index])
            rows, (top, bottom) = self._crop(row, tops[index], bottoms[index])
            view = View.orthographic(
                self.hull.center + self.radius * direction,
                rights[index],
                ups[index],
                box=(left, right, -bottom, -top, 0.0, 2 * self.radius),
                size=(columns.stop - columns.start, rows.stop - rows.start),
            )
            cell = frame_span(row, self.grid, self.size), frame_span(column, self.grid, self.size)
            tiles.append(Tile(cell, (rows, columns), view))
        return tiles

    def _crop(self, frame: int, low: float, high: float) -> tuple[slice, tuple[float, float]]:
        """The texels that cover low..high along one axis, and their own reach from the frame's centre."""
        span, middle = frame_span(frame, self.grid, self.size), (frame + 0.5) * self.size / self.grid
        start = min(max(math.floor(middle + low / self.texel), span.start), span.stop - _SMALLEST_CROP)
        stop = min(max(math.ceil(middle + high / self.texel), start + _SMALLEST_CROP), span.stop)
        return slice(start, stop), ((start - middle) * self.texel, (stop - middle) * self.texel)


def frame_span(frame: int, grid: int, size: int) -> slice:
    """The texels along one axis whose centres lie in that frame."""
    start, stop = (-((grid - 2 * edge * size) // (2 * grid)) for edge in (frame, frame + 1))
    return slice(start, stop)


def pixel_matrix(view: View) -> np.ndarray:
    """(3, 4) from a point to an orthographic view's pixel x, pixel y and height."""
    linear = view.axes * np.append(view.focal, -1 / view.far)[:, None]
    return np.column_stack([linear, np.append(view.principal_point, 1) - linear @ view.eye])


def layout_directions(layout: str, grid: int, views: int, elevation: float) -> np.ndarray:
    """The direction (n, 3) of each frame, row by row."""
    return (
        ring_directions(views, elevation)
        if layout == "ring"
        else frame_directions(layout, grid).reshape(-1, 3)
    )


def ring_directions(views: int, elevation: float) -> np.ndarray:
    """Directions (views, 3) at one elevation in degrees: from -Y, the front, anticlockwise from above."""
    turn, tilt = 2 * np.pi * np.arange(views) / views, math.radians(elevation)
    flat = math.cos(tilt)
    return np.column_stack([flat * np.sin(turn), -flat * np.cos(turn), np.full(views, math.sin(tilt))])


def sphere_directions(count: int) -> np.ndarray:
    """Directions (count, 3) spread evenly over the sphere, from the top down, on a Fibonacci spiral."""
    z = 1 - (2 * np.arange(count) + 1) / count
    turn, flat = np.arange(count) * np.pi * (3 - math.sqrt(5)), np.sqrt(1 - z * z)
    return np.column_stack([flat * np.cos(turn), flat * np.sin(turn), z])
