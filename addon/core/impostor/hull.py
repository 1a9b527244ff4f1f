"""A few points that stand for a whole model when it is framed and cropped."""

from dataclasses import dataclass

import numpy as np

_VOXELS = 128


@dataclass(frozen=True, eq=False)
class Hull:
    """Boxes of half-size `slack` around `points` (n, 3) span a convex shape that holds the model."""

    points: np.ndarray
    slack: np.ndarray
    center: np.ndarray
    radius: float

    @classmethod
    def around(cls, points: np.ndarray, *, is_tight: bool = True) -> "Hull":
        """points: (n, 3). The sphere holds every point. A tight one is close to the smallest."""
        columns = np.ascontiguousarray(points.T, np.float32)
        low, high = columns.min(1), columns.max(1)
        voxel = np.maximum((high - low) / _VOXELS, np.float32(1e-30))
        occupied = np.zeros((_VOXELS,) * 3, bool)
        index = ((columns - low[:, None]) / voxel[:, None]).astype(np.int16)
        occupied[tuple(np.minimum(index, _VOXELS - 1))] = True
        outer = low + (_outermost(occupied) + 0.5) * voxel
        centers = [(low + high.astype(float)) / 2, *([_sphere_center(outer)] if is_tight else [])]
        radii = [_farthest(columns, center) for center in centers]
        # The box's centre is exact for symmetric models, so it wins a near tie.
        best = int(radii[-1] < 0.995 * radii[0])
        return cls(outer, voxel / 2.0, centers[best], radii[best])

    def extent(self, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest reach from the centre along each of the axes (k, 3)."""
        along = axes @ (self.points - self.center).T
        slack = np.abs(axes) @ self.slack
        return along.min(1) - slack, along.max(1) + slack


def _outermost(occupied: np.ndarray) -> np.ndarray:
    """A corner of the convex hull is the first or the last occupied voxel of its line, along every axis."""
    voxels = np.column_stack(np.unravel_index(np.flatnonzero(occupied), occupied.shape))
    for axis in range(3):
        line = np.delete(voxels, axis, axis=1) @ (_VOXELS, 1)
        order = np.lexsort((voxels[:, axis], line))
        changes = np.diff(line[order], prepend=-1, append=-1) != 0
        voxels = voxels[order[changes[:-1] | changes[1:]]]
    return voxels


def _sphere_center(points: np.ndarray) -> np.ndarray:
    """Badoiu and Clarkson's method: ever shorter steps towards the farthest point."""
    center = points.mean(0)
    for step in range(2, 300):
        offsets = points - center
        center = center + offsets[np.einsum("ij,ij->i", offsets, offsets).argmax()] / step
    return center


def _farthest(columns: np.ndarray, center: np.ndarray) -> float:
    offsets = columns - center.astype(np.float32)[:, None]
    return float(np.sqrt(np.einsum("ij,ij->j", offsets, offsets).max()))
