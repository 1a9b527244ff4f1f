"""The kinds of array that the core passes around, points under matrices, and boxes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]

# For each corner of a box, which of its coordinates are the maximum.
_AT_MAXIMUM = np.array(
    [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (1, 1, 0)], bool
)
_BOX_SIDES = np.array([(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (3, 2, 6, 7), (0, 3, 7, 4), (1, 2, 6, 5)])

#: The surface (12, 3) and the edges (12, 2) of a box, as indices into `box_corners`.
BOX_TRIANGLES = _BOX_SIDES[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)
BOX_EDGES = np.argwhere(np.triu((_AT_MAXIMUM[:, None] != _AT_MAXIMUM).sum(axis=2) == 1))


def transform_points(points: np.ndarray, matrices: np.ndarray, *, pairwise: bool = False) -> np.ndarray:
    """Points (..., N, 3) under affine matrices (..., 3, 4) or (..., 4, 4), as (..., N, 3).

    The leading axes broadcast. The result is single precision if both inputs are.
    With `pairwise`, each of the points (N, 3) has its own one of N matrices.
    """
    if pairwise:
        return np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3]
    return points @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[..., None, :3, 3]


def box_corners(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    """The corners (..., 8, 3) of boxes from `low` to `high` (..., 3), in the order of `bound_box` in Blender.

    A number stands for all three axes.
    """
    return np.where(_AT_MAXIMUM, np.atleast_1d(high)[..., None, :], np.atleast_1d(low)[..., None, :])


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    """Of vectors (n, 3). One that has no length points up."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    up = np.zeros_like(vectors)
    up[:, 2] = 1
    return np.divide(vectors, lengths, out=up, where=lengths > 0)
