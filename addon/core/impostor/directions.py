"""Sets of unit directions, each pointing from the impostor's centre to a viewer."""

import math

import numpy as np

from ...atlas.layout import AtlasLayout
from ..octahedral import frame_directions, three_frames


def cell_directions(layout: AtlasLayout) -> np.ndarray:
    """The direction (n, 3) of each cell."""
    if layout.is_octahedral:
        return frame_directions(layout.name, layout.grid).reshape(-1, 3)
    return ring_directions(layout.views, layout.elevation)


def cells_around(layout: AtlasLayout, directions: np.ndarray) -> list[int]:
    """All cells of an octahedral layout that the shader may read from those directions (n, 3), in order."""
    corners = three_frames(directions, layout.name, layout.grid)[0][:, 0].tolist()
    square = ((0, 0), (0, 1), (1, 0), (1, 1))
    return sorted(
        {layout.cell_at(row + down, column + across) for column, row in corners for down, across in square}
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
