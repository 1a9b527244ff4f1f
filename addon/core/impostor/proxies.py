"""The geometry that an impostor is drawn on: a card in engines, and a convex shell in Blender."""

import itertools

import numpy as np

from ...atlas.card import CARD_CORNERS
from ..octahedral import frame_basis
from .directions import sphere_directions
from .hull import Hull

_CARD_SIDES_TRIED = 16
_CARD_VIEWS = 300


def cut_out_card(hull: Hull, directions: np.ndarray, radius: float, margin: float) -> np.ndarray:
    """Corners (n, 2), anticlockwise, of a card that holds the hull from those directions and between them.

    x is right and y is up, both from -1 to 1 across a cell. `margin` is in the hull's units.
    """
    between = sphere_directions(_CARD_VIEWS)
    low, high = directions[:, 2].min(), directions[:, 2].max()
    between[:, 2] = np.clip(between[:, 2], low, high)
    level = np.sqrt(1 - between[:, 2:] ** 2) / np.linalg.norm(between[:, :2], axis=1, keepdims=True)
    between[:, :2] *= level
    right, up = frame_basis(np.vstack([directions, between]))
    angles = 2 * np.pi * np.arange(_CARD_SIDES_TRIED) / _CARD_SIDES_TRIED
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    extents = [hull.extent(x * right + y * up) for x, y in normals[: _CARD_SIDES_TRIED // 2]]
    reach = np.array([high.max() for _, high in extents] + [-low.min() for low, _ in extents])
    sides = np.column_stack([normals, (np.minimum(reach, hull.radius) + margin) / radius])
    while len(sides) > CARD_CORNERS:
        sides = min((np.delete(sides, index, axis=0) for index in range(len(sides))), key=_area_within)
    return _corners(sides)


def _corners(sides: np.ndarray) -> np.ndarray:
    """Where each line (normal x, normal y, distance) meets the next."""
    (ax, ay, a), (bx, by, b) = sides.T, np.roll(sides, -1, axis=0).T
    return np.column_stack([a * by - b * ay, b * ax - a * bx]) / np.maximum(ax * by - ay * bx, 1e-9)[:, None]


def _area_within(sides: np.ndarray) -> float:
    return polygon_area(_corners(sides))


def polygon_area(corners: np.ndarray) -> float:
    x, y = np.asarray(corners).T
    return float(np.abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)


def shell_planes(hull: Hull, margin: float) -> np.ndarray:
    """42 planes (normal, distance from the centre) around the hull. They give at most 156 triangles."""
    golden = (1 + 5**0.5) / 2
    signs = list(itertools.product((1, -1), repeat=3))
    seeds = np.array([(0, 0, 1), (0, 1, golden), (1 / golden, golden, 1)])
    normals = np.unique(
        [np.roll(seed * sign, turn) + 0.0 for seed in seeds for sign in signs for turn in range(3)], axis=0
    )
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return np.column_stack([normals, np.minimum(hull.extent(normals)[1], hull.radius) + margin])


def section(planes: np.ndarray, plane: np.ndarray) -> np.ndarray:
    """Corners (n, 3) of the part of `plane` behind all `planes`, anticlockwise from its front."""
    right, up = frame_basis(plane[:3])
    reach = 4 * np.abs(planes[:, 3]).max()
    corners = plane[:3] * plane[3] + reach * np.array([right, up, -right, -up])
    for other in planes:
        beyond = corners @ other[:3] - other[3] - 1e-12 * reach
        if (beyond > 0).any():
            after, beyond_after = np.roll(corners, -1, axis=0), np.roll(beyond, -1)
            crosses = (beyond > 0) != (beyond_after > 0)
            share = beyond / np.where(crosses, beyond - beyond_after, 1)
            candidates = np.stack([corners, corners + (after - corners) * share[:, None]], axis=1)
            corners = candidates[np.column_stack([beyond <= 0, crosses])]
    return corners
