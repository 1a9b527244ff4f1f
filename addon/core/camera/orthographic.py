"""Common orthographic views, in a right-handed world with Z up."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from .checks import unit
from .projection import as_vectors
from .view import View


def pixel_view(size: Sequence[int], *, y_down: bool = False, depth: float = 1.0) -> View:
    """One unit of the XY plane is one pixel, from the bottom-left or, with `y_down`, the top-left."""
    bottom, top = (size[1], 0) if y_down else (0, size[1])
    return View.orthographic(
        (0, 0, depth), (1, 0, 0), (0, 1, 0), (0, size[0], bottom, top, 0, 2 * depth), size
    )


def isometric_view(
    center: ArrayLike, width: float, size: Sequence[int], *, corner: ArrayLike = (1, 1, 1)
) -> View:
    """`width` units around `center`, seen along a cube's diagonal from the corner with these signs."""
    direction = -unit(np.sign(corner), "corner")
    if not direction.all():
        raise ValueError(f"corner must have three signs, such as (1, -1, 1), not {corner!r}")
    half_width, half_height = width / 2, width / 2 * size[1] / size[0]
    distance = 4 * max(half_width, half_height)  # the ground and walls that fill the picture all fit
    box = (-half_width, half_width, -half_height, half_height, 0, 2 * distance)
    return View.orthographic(np.asarray(center) - distance * direction, *_level_axes(direction), box, size)


def fitted_view(points: ArrayLike, direction: ArrayLike, size: Sequence[int], *, margin: float = 0.0) -> View:
    """The tightest view along `direction` that holds all points (..., 3): a sun's shadow map.

    `margin` is added on every side, in world units. Texels are square only if the points allow it.
    """
    cloud = as_vectors(points, 3, "points").reshape(-1, 3).astype(np.float64)
    if not len(cloud) or not np.isfinite(cloud).all():
        raise ValueError("points must hold at least one point, and only finite ones")
    forward = unit(direction, "direction")
    axes = np.array([*_level_axes(forward), forward])
    local = (cloud - cloud[0]) @ axes.T
    low, high = local.min(axis=0), local.max(axis=0)
    # A hair more, so that rounding drops no point and a flat scene still has a volume.
    x, y, z = (high - low) / 2 + margin + 1e-6 * (np.linalg.norm(high - low) or 1.0)
    eye = cloud[0] + (low + high) / 2 @ axes - z * forward
    return View.orthographic(eye, axes[0], axes[1], (-x, x, -y, y, 0, 2 * z), size)


def _level_axes(forward: Floats) -> tuple[Floats, Floats]:
    """Right and up with a level horizon. Right is +X when looking straight up or down."""
    right = unit(np.cross(forward, (0, 0, 1)) if forward[:2].any() else (1, 0, 0), "right")
    return right, unit(np.cross(right, forward), "up")
