"""Points around hair, curves and point clouds, in their object's own space."""

from typing import Any

import numpy as np

from ..core.hull import Hull, box_corners
from .arrays import read_array


def strand_points(data: Any) -> np.ndarray:
    if not data.points:
        return np.empty((0, 3))
    radius = data.attributes.get("radius")
    thickest = float(read_array(radius.data, "value", 1).max()) if radius else 0.01
    return _thickened(read_array(data.attributes["position"].data, "vector", 3), thickest)


def particle_hair_points(obj: Any, system: Any) -> np.ndarray:
    settings = system.settings
    first = len(system.particles) if system.child_particles else 0
    count, steps = len(system.particles) + len(system.child_particles), 2**settings.render_step
    keys = [
        system.co_hair(obj, particle_no=n, step=step)
        for n in range(first, count)
        for step in range(steps + 1)
    ]
    world = np.array([key[:] for key in keys if key.length_squared]).reshape(-1, 3)
    to_local = np.array(obj.matrix_world.inverted_safe())
    thickest = settings.radius_scale * max(settings.root_radius, settings.tip_radius) / 2
    return _thickened(world @ to_local[:3, :3].T + to_local[:3, 3], thickest) if len(world) else world


def _thickened(points: np.ndarray, radius: float) -> np.ndarray:
    hull = Hull.around(points)
    reach = hull.slack + radius
    return (hull.points[:, None] + box_corners(-reach, reach)).reshape(-1, 3)
