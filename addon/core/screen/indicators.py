"""Edge-of-screen indicators for points that are off screen or behind the camera."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..camera.panorama import Panorama
from ..camera.projection import Flags
from ..camera.view import View
from ..geometry import Floats


class Indicators(NamedTuple):
    xy: Floats
    """(..., 2) the target's own pixel, or where the line to it from the centre meets the margin."""
    angle: Floats
    """Degrees clockwise from pointing right, as UMG's render transform takes them."""
    at_edge: Flags
    """Whether the target lies outside the margin or behind the camera, and so needs an arrow."""


def edge_indicators(view: View | Panorama, points: ArrayLike, *, margin: float = 0.0) -> Indicators:
    """Indicators for world points (..., 3), kept `margin` pixels inside the picture.

    A target behind the camera shows on its own side, and one straight behind at the bottom.
    """
    x, y, width, height = view.rect
    centre, half = np.array([x + width / 2, y + height / 2]), np.array([width, height]) / 2 - margin
    if not (half > 0).all():
        raise ValueError(f"a margin of {margin} leaves nothing of {width} x {height} pixels")
    hit, local = view.project(points), view.to_view_space(points)
    sideways = local[..., :2] * (view.focal if isinstance(view, View) else (1, -1))
    towards = np.where(np.isnan(hit.xy), sideways, hit.xy - centre)
    reach = np.abs(towards / half).max(axis=-1, keepdims=True)
    at_edge = ~hit.in_front | (reach[..., 0] > 1)
    on_axis = reach <= 1e-9 * np.abs(local[..., 2:])
    towards = np.where(on_axis, (0, half[1]), towards / np.where(on_axis, 1, reach))
    angle = np.degrees(np.arctan2(towards[..., 1], towards[..., 0]))
    return Indicators(np.where(at_edge[..., None], centre + towards, hit.xy), angle, at_edge)
