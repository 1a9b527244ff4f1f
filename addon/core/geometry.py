"""The kinds of array that the core passes around, and the smallest things done with them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


Indices = NDArray[np.integer]


#: The corners of a box, in the order of Blender's `bound_box`, as picks between its minimum and maximum.
BOX_CORNERS = np.array(
    [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (1, 1, 0)]
)


_BOX_SIDES = np.array([(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (3, 2, 6, 7), (0, 3, 7, 4), (1, 2, 6, 5)])


BOX_TRIANGLES = _BOX_SIDES[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)


def box_corners(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    return np.where(np.indices((2, 2, 2)).reshape(3, 8).T, high, low)
