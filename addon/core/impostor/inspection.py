"""The views from which an impostor is compared with its source."""

import numpy as np

from ..camera.view import View
from ..octahedral import frame_basis
from .framing import ring_directions, sphere_directions

ORBIT_STEPS = 40
_ORBIT_ELEVATION = 20.0


def between_frames(layout: str, count: int, views: int = 1, elevation: float = 0.0) -> np.ndarray:
    """Directions spread over all that the layout covers. They follow no grid, so none is a frame."""
    if layout == "ring":
        halves = ring_directions(2 * views, elevation)[1::2]
        return halves[:: -(-views // count)]
    return sphere_directions(count if layout == "full" else 2 * count)[:count]


def orbits(layout: str, elevation: float = 0.0) -> list[tuple[np.ndarray, np.ndarray]]:
    """Paths in steps of one degree, as directions and right vectors: around the side, and over the top."""
    around = ring_directions(360, elevation if layout == "ring" else _ORBIT_ELEVATION)[10 : 11 + ORBIT_STEPS]
    paths = [(around, frame_basis(around)[0])]
    if layout != "ring":
        tilt = np.radians(np.arange(ORBIT_STEPS + 1) - ORBIT_STEPS / 2)[:, None]
        over = np.sin(tilt) * np.array([0.6, 0.8, 0]) + np.cos(tilt) * np.array([0, 0, 1])
        paths.append((over, np.tile([0.8, -0.6, 0], (len(over), 1))))
    return paths


def turntable(layout: str, count: int, elevation: float = 0.0) -> np.ndarray:
    return ring_directions(2 * count, elevation if layout == "ring" else _ORBIT_ELEVATION)[1::2]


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
