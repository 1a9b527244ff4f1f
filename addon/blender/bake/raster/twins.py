"""Triangles in the very same place, as where a leaf is modelled once for each side.

A ray meets only one of them. Drawing all would thicken blended alpha, and speckle it with both normals.
"""

import numpy as np

_SCRAMBLE = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def without_twins(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of triangles (T, 3, 3): those to draw from both sides, and those to draw from the front alone."""
    # Adding zero clears the sign of -0.
    hashes = (corners.astype(np.float32) + np.float32(0)).view(np.uint32) @ _SCRAMBLE
    hashes = (hashes ^ hashes >> np.uint64(29)) * _SCRAMBLE[0]
    _, places = np.unique(hashes.sum(1), return_inverse=True)
    # Corners that rise twice on the way round run one way, and those that rise once the other.
    sides = (hashes < np.roll(hashes, 1, axis=1)).sum(1) % 2
    kept = np.sort(np.unique(2 * places + sides, return_index=True)[1])
    is_paired = np.bincount(places[kept])[places[kept]] == 2
    return kept[~is_paired], kept[is_paired]
