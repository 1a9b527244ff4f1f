"""Screen size as Unreal's LOD system counts it, for views of Unreal's world."""

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats
from .projection import as_vectors
from .view import View


def screen_size(view: View, center: ArrayLike, radius: ArrayLike) -> Floats:
    """The diameter of spheres as a share of the picture's shorter side.

    It depends on the distance from the eye, not the depth, so turning the camera changes no LOD.
    """
    distance = np.linalg.norm(as_vectors(center, 3, "center") - np.array(view.eye), axis=-1)
    return max(view.scale) * np.asarray(radius) / np.maximum(1.0, distance * view.perspective)


def distance_for_screen_size(view: View, radius: ArrayLike, size: ArrayLike) -> Floats:
    """The distance from the eye at which spheres have this screen size."""
    if not view.perspective:
        raise ValueError("in an orthographic view, screen size does not depend on distance")
    if not (np.asarray(size) > 0).all():
        raise ValueError("size must be positive")
    return max(view.scale) * np.asarray(radius, dtype=np.float64) / np.asarray(size)
