"""Which triangles of a see-through surface make one layer, as a ray that passes through counts them."""

import numpy as np

_SCRAMBLE = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def without_twins(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of triangles (T, 3, 3): those to draw from both sides, and those to draw from the front alone.

    Leaves are often modelled once for each side, in the very same place. Drawing both would thicken blended
    alpha, and speckle them with both normals.
    """
    # Adding zero clears the sign of -0.
    hashes = (corners.astype(np.float32) + np.float32(0)).view(np.uint32) @ _SCRAMBLE
    hashes = (hashes ^ hashes >> np.uint64(29)) * _SCRAMBLE[0]
    _, places = np.unique(hashes.sum(1), return_inverse=True)
    # Corners that rise twice on the way round run one way, and those that rise once the other.
    sides = (hashes < np.roll(hashes, 1, axis=1)).sum(1) % 2
    kept = np.sort(np.unique(2 * places + sides, return_index=True)[1])
    is_paired = np.bincount(places[kept])[places[kept]] == 2
    return kept[~is_paired], kept[is_paired]


def sheet_leaders(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """For each triangle, the first of its sheet: a connected piece too flat to overlap itself."""
    a, b, c = positions[triangles.T]
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    headings = (np.round(2 * np.nan_to_num(normals)).astype(np.int64) + 2) @ (1, 5, 25)
    joints = np.unique(triangles.astype(np.int64) * 125 + headings[:, None], return_inverse=True)[1].reshape(
        -1, 3
    )
    leaders = np.arange(len(triangles))
    while True:
        firsts = np.full(joints.size, len(triangles))
        np.minimum.at(firsts, joints.ravel(), leaders.repeat(3))
        earlier = firsts[joints].min(1)
        if (earlier == leaders).all():
            return leaders
        np.minimum.at(earlier, leaders, earlier.copy())
        leaders = earlier[earlier[earlier]]
