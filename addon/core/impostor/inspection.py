"""The views from which an impostor is compared with its source."""

import numpy as np

from ...atlas.layout import AtlasLayout
from ..camera.view import View
from ..octahedral import frame_basis
from .directions import ring_directions, sphere_directions

_ORBIT_STEPS = 40
_ORBIT_ELEVATION = 20.0


def between_cells(layout: AtlasLayout, count: int) -> np.ndarray:
    """Up to `count` directions, spread over all that the layout covers. None is a cell's own."""
    if not layout.is_octahedral:
        halfway = ring_directions(2 * layout.views, layout.elevation)[1::2]
        return halfway[:: -(-layout.views // count)]
    return sphere_directions(count if layout.is_whole_sphere else 2 * count)[:count]


def orbits(layout: AtlasLayout) -> list[tuple[np.ndarray, np.ndarray]]:
    """Paths in steps of one degree, as directions and right vectors: around the side, and over the top."""
    around = ring_directions(360, _side_elevation(layout))[10 : 11 + _ORBIT_STEPS]
    paths = [(around, frame_basis(around)[0])]
    if layout.is_octahedral:
        tilt = np.radians(np.arange(_ORBIT_STEPS + 1) - _ORBIT_STEPS / 2)[:, None]
        over = np.sin(tilt) * np.array([0.6, 0.8, 0]) + np.cos(tilt) * np.array([0, 0, 1])
        paths.append((over, np.tile([0.8, -0.6, 0], (len(over), 1))))
    return paths


def turntable(layout: AtlasLayout, count: int) -> np.ndarray:
    return ring_directions(2 * count, _side_elevation(layout))[1::2]


def _side_elevation(layout: AtlasLayout) -> float:
    return _ORBIT_ELEVATION if layout.is_octahedral else layout.elevation


def square_views(
    center: np.ndarray, radius: float, pixels: int, directions: np.ndarray, rights: np.ndarray | None = None
) -> list[View]:
    """Orthographic views that just hold the sphere."""
    box = (-radius, radius, -radius, radius, 0.0, 2 * radius)
    return [
        View.orthographic(
            center + radius * direction, right, np.cross(direction, right), box, (pixels, pixels)
        )
        for direction, right in zip(
            directions, frame_basis(directions)[0] if rights is None else rights, strict=True
        )
    ]
