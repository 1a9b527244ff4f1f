"""The file's working colour space. Maps and most images are Rec.709, whatever it is."""

import numpy as np
from mathutils import Color

_PRIMARIES = np.eye(3).tolist()


def from_rec709() -> np.ndarray | None:
    """The matrix from linear Rec.709 to scene-linear, or None where they are the same."""
    matrix = np.array([Color(primary).from_rec709_linear_to_scene_linear() for primary in _PRIMARIES]).T
    return None if np.allclose(matrix, np.eye(3), atol=1e-3) else matrix


def to_rec709() -> np.ndarray | None:
    matrix = from_rec709()
    return None if matrix is None else np.linalg.inv(matrix)


def luminance() -> list[float]:
    return [Color(primary).from_scene_linear_to_xyz_d65()[1] for primary in _PRIMARIES]
