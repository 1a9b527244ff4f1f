"""Add an impostor where the artist sees it: beside its source, and clear of the viewport's panels."""

from typing import NamedTuple

import numpy as np
from bpy.types import Area, RegionView3D
from mathutils import Vector

_MARGIN = 1.05


class Clearing(NamedTuple):
    """The part of a viewport that no panel covers, in its normalised device coordinates."""

    view: RegionView3D
    middle: np.ndarray
    reach: np.ndarray  # from there to the edges

    @classmethod
    def of(cls, area: Area) -> "Clearing":
        """With four views, the last one, which turns freely."""
        *_, window = (region for region in area.regions if region.type == "WINDOW")
        corner, size = np.array([window.x, window.y]), np.array([window.width, window.height])
        low, high = corner.copy(), corner + size
        for region in area.regions:
            if region.alignment == "LEFT":
                low[0] = max(low[0], region.x + region.width)
            elif region.alignment == "RIGHT" and region.width > 1:
                high[0] = min(high[0], region.x)
            elif region.alignment == "TOP" and region.height > 1:
                high[1] = min(high[1], region.y)
        assert window.data
        return cls(window.data, (low + high - 2 * corner) / size - 1, np.maximum((high - low) / size, 0.2))

    def roomier_side(self, source: Vector) -> Vector:
        """The level direction from there in which more of it lies."""
        clipped = self.view.perspective_matrix @ source.to_4d()
        right = self.view.view_matrix[0]
        return Vector((right[0], right[1], 0)) * (1 if clipped.x < clipped.w * self.middle[0] else -1)

    def bring_in(self, centers: list[Vector], radius: float) -> None:
        """Pan, and step back, unless those spheres are in sight. The view through a camera stays as it is."""
        view = self.view
        if view.view_perspective == "CAMERA":
            return
        clipped = np.array([view.perspective_matrix @ center.to_4d() for center in centers])
        focal, w = np.array([view.window_matrix[axis][axis] for axis in (0, 1)]), clipped[:, 3:]
        if (np.abs(clipped[:, :2] - w * self.middle) + focal * radius <= w * self.reach).all():
            return
        focal *= 1 if view.is_perspective else view.view_distance  # as it is at a distance of 1
        turned = np.array([view.view_rotation.inverted() @ center for center in centers])
        half = _MARGIN * (np.ptp(turned[:, :2], axis=0) / 2 + radius)
        view.view_distance = max(view.view_distance, *(half * focal / self.reach))
        target = turned.mean(0) - np.append(self.middle * view.view_distance / focal, 0)
        view.view_location = view.view_rotation @ Vector(target)
