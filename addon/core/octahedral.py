"""The octahedral grid of view directions, indexed as Unreal's Impostor Baker indexes it.

A direction points from the impostor's centre to the viewer, in Blender's axes. Cell (i, j) is column i of
row j, from the top-left. The public names say "frame" for a cell, as the manual does. `layout` is "hemi" or
"full".
"""

import numpy as np
from numpy.typing import ArrayLike

from ..atlas.layout import Layout


def encode(directions: ArrayLike, layout: Layout) -> np.ndarray:
    """Directions (..., 3) of any length to the square [-1, 1]², (..., 2)."""
    x, y, z = np.moveaxis(np.asarray(directions, float) * (1, -1, 1), -1, 0)
    if _is_hemi(layout):
        z = np.maximum(z, 0)
        # From straight below every horizon view is as near as the next: take the front.
        y = np.where((x == 0) & (y == 0) & (z == 0), 1.0, y)
    length = np.abs(x) + np.abs(y) + np.abs(z)
    x, y = x / length, y / length
    if _is_hemi(layout):
        return np.stack([x + y, x - y], axis=-1)
    return np.stack(_fold(x, y, z < 0), axis=-1)


def decode(square: ArrayLike, layout: Layout) -> np.ndarray:
    """Points (..., 2) of the square [-1, 1]² to unit directions (..., 3)."""
    x, y = np.moveaxis(np.asarray(square, float), -1, 0)
    if _is_hemi(layout):
        x, y = (x + y) / 2, (x - y) / 2
    z = 1 - np.abs(x) - np.abs(y)
    if not _is_hemi(layout):
        x, y = _fold(x, y, z < 0)
    directions = np.stack([x, -y, z], axis=-1)
    return directions / np.linalg.norm(directions, axis=-1, keepdims=True)


def frame_directions(layout: Layout, grid: int) -> np.ndarray:
    """The direction of every cell, as [j, i, xyz]."""
    steps = 2 * np.arange(grid) / (grid - 1) - 1
    return decode(np.stack(np.meshgrid(steps, steps), axis=-1), layout)


def frame_basis(directions: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The right and up vectors of the picture taken from unit directions (..., 3)."""
    right = np.cross((0.0, 0.0, 1.0), np.asarray(directions))
    length = np.linalg.norm(right, axis=-1, keepdims=True)
    right = np.where(length > 1e-9, right / np.maximum(length, 1e-9), (1.0, 0.0, 0.0))
    return right, np.cross(np.asarray(directions), right)


def nearest_frame(directions: ArrayLike, layout: Layout, grid: int) -> np.ndarray:
    """(i, j) of the nearest cell, (..., 2)."""
    return np.floor(grid_position(directions, layout, grid) + 0.5).astype(int)


def three_frames(directions: ArrayLike, layout: Layout, grid: int) -> tuple[np.ndarray, np.ndarray]:
    """(i, j) of the cells around a direction, (..., 3, 2), and their barycentric weights, (..., 3)."""
    position = grid_position(directions, layout, grid)
    corner = np.minimum(np.floor(position), grid - 2)
    f, g = np.moveaxis(position - corner, -1, 0)
    side = np.stack([f > g, f <= g], axis=-1)
    cells = np.stack([corner, corner + side, corner + 1], axis=-2).astype(int)
    return cells, np.stack([1 - np.maximum(f, g), np.abs(f - g), np.minimum(f, g)], axis=-1)


def grid_position(directions: ArrayLike, layout: Layout, grid: int) -> np.ndarray:
    """(i, j) with fractions, (..., 2)."""
    return np.clip((encode(directions, layout) + 1) / 2, 0, 1) * (grid - 1)


def _fold(x: np.ndarray, y: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Zero counts as positive. With a sign of zero, a viewer straight below would get the top view.
    folded_x = np.where(x >= 0, 1, -1) * (1 - np.abs(y))
    folded_y = np.where(y >= 0, 1, -1) * (1 - np.abs(x))
    return np.where(below, folded_x, x), np.where(below, folded_y, y)


def _is_hemi(layout: Layout) -> bool:
    if layout not in ("hemi", "full"):
        raise ValueError(f"layout must be 'hemi' or 'full', not {layout!r}")
    return layout == "hemi"
