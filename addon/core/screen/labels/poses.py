"""Where things stand in the world, and the 3D boxes around them."""

from typing import NamedTuple

import numpy as np

from ...geometry import Floats, Indices
from ..shapes import PlacedShapes, local_bounds, merge_bounds


class Poses(NamedTuple):
    rotations: Floats  # (N, 3, 3) to the world
    origins: Floats  # (N, 3)
    centres: Floats  # (N, 3) of the boxes, in the world
    sizes: Floats  # (N, 3) of the boxes, along the rotated axes


def measure_poses(matrices: Floats, placed: PlacedShapes, owner_of: Indices) -> Poses:
    """From world matrices (N, 4, 4). Their scale goes into the boxes, and a mirror turns x round."""
    linear, origins = matrices[:, :3, :3].copy(), matrices[:, :3, 3]
    linear[np.linalg.det(linear) < 0, :, 0] *= -1
    rotations, stretch = np.linalg.qr(linear)
    rotations *= np.where(np.diagonal(stretch, axis1=1, axis2=2) < 0, -1, 1)[:, None]
    rotations[..., 2] = np.cross(rotations[..., 0], rotations[..., 1])  # also where the scale is 0
    relative = placed.matrices[:, :3].copy()
    relative[:, :, 3] -= origins[owner_of]
    to_own_axes = (rotations.swapaxes(1, 2)[owner_of] @ relative).astype(np.float32)
    low, high = np.hsplit(merge_bounds(local_bounds(placed, to_own_axes), owner_of, len(matrices)), 2)
    return Poses(
        rotations, origins, origins + np.einsum("nij,nj->ni", rotations, (low + high) / 2), high - low
    )
