"""Move vertices as a material's displacement does."""

from dataclasses import replace

import numpy as np

from ....core.geometry import unit_vectors
from ..cycles.probing import Found
from .skin import Skin, Spots, distinct_rows


def spots_at_vertices(skin: Skin) -> Spots:
    corners = np.zeros(len(skin.positions), int)
    by_area = (3 * np.argsort(skin.areas, kind="stable")[:, None] + np.arange(3)).ravel()
    corners[skin.triangles.ravel()[by_area]] = by_area
    return Spots(corners // 3, (np.eye(3, dtype=np.float32) * 0.97 + 0.01)[corners % 3])


def displaced(skin: Skin, found: Found, *, keeps_normals: bool) -> Skin:
    """A normal map that holds the same heights is made for the old normals."""
    points = distinct_rows([skin.positions])[1]
    moves = (
        _sums(points, found.values[0] * found.is_hit[:, None])
        / np.bincount(points, found.is_hit).clip(1)[:, None]
    )
    moved = replace(skin, positions=(skin.positions + moves[points]).astype(np.float32))
    if keeps_normals:
        return moved
    smooth = distinct_rows([skin.positions, skin.normals])[1]
    normals = _sums(smooth[skin.triangles].ravel(), moved.spans.repeat(3, axis=0))
    return replace(moved, normals=unit_vectors(normals)[smooth].astype(np.float32))


def _sums(groups: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(groups, axis) for axis in vectors.T], axis=1)
