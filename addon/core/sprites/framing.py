"""The views of a model's poses. All share one scale, and their pixels are locked to its pivot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..camera.view import View
from ..impostor.directions import ring_directions
from ..impostor.figures import Figure

_MARGIN = 1  # pixels
_SMALLEST_CROP = 4  # Blender renders no picture narrower than this
# All views have one anchor, unless a pivot far to one side would shrink the model by more than this.
_MOST_SHRINKAGE = 2.5


class Shot(NamedTuple):
    view: View
    corner: np.ndarray  # its top-left, in pixels from the pivot


def reach(figure: Figure, bases: np.ndarray) -> np.ndarray:
    """(2, n, 2): its least and greatest reach from the pivot, rightwards and downwards in each view."""
    axes = (bases[:, :2] * [[1], [-1]]).reshape(-1, 3)
    return (np.array(figure.hull.extent(axes)) + axes @ (figure.hull.center - figure.pivot)).reshape(2, -1, 2)


def ring_bases(views: int, elevation: float) -> np.ndarray:
    """(views, 3, 3): right, up and towards the viewer. They also turn when they look straight down."""
    towards, rights = ring_directions(views, elevation), np.cross((0, 0, 1), ring_directions(views, 0))
    return np.stack([rights, np.cross(towards, rights), towards], axis=1)


@dataclass(frozen=True, eq=False)
class SpriteFraming:
    bases: np.ndarray
    pixels_per_unit: float
    size: tuple[int, int]  # of a cell before it is trimmed
    anchors: np.ndarray  # (views, 2): where the pivot is in it, in whole pixels

    @classmethod
    def around(
        cls, figures: Sequence[Figure], bases: np.ndarray, cell: int, pixels_per_unit: float = 0.0
    ) -> "SpriteFraming":
        """Given a scale, the cell is as large as that needs."""
        reaches = np.array([reach(figure, bases) for figure in figures])
        low, high = reaches[:, 0].min(0), reaches[:, 1].max(0)
        if (high.max(0) - low.min(0)).max() <= _MOST_SHRINKAGE * (high - low).max():
            low[:], high[:] = low.min(0), high.max(0)
        extent, rim = (high - low).max(0), 2 * _MARGIN + 1  # one more, as the anchor is rounded
        scale = pixels_per_unit or (cell - rim) / float(extent.max())
        width, height = (
            (math.ceil(side * scale) + rim for side in extent) if pixels_per_unit else (cell, cell)
        )
        anchors = np.rint(np.array([width, height]) / 2 - scale * (low + high) / 2).astype(np.int64)
        return cls(bases, scale, (width, height), anchors)

    def shots(self, figure: Figure, bases: np.ndarray) -> list[Shot]:
        """Cropped to the figure, from any bases (n, 3, 3)."""
        hull, scale = figure.hull, self.pixels_per_unit
        low, high = reach(figure, bases) * scale
        starts = np.floor(low).astype(np.int64)
        stops = np.maximum(np.ceil(high).astype(np.int64), starts + _SMALLEST_CROP)
        radius, shots = hull.radius + 1 / scale, []
        for (right, up, towards), start, stop in zip(bases, starts, stops, strict=True):
            offset = np.array([right, -up]) @ (hull.center - figure.pivot)
            (left, top), (right_end, bottom) = start / scale - offset, stop / scale - offset
            box = left, right_end, -bottom, -top, 0.0, 2 * radius
            view = View.orthographic(hull.center + radius * towards, right, up, box, (stop - start).tolist())
            shots.append(Shot(view, start))
        return shots
