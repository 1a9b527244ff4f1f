"""What each cell of a packed atlas shows, as a formula that a shader can afford for every pixel.

In radii from the centre, along the cell's own axes r (right) and d (down):

    middle x = x_middle . r                    half width^2  = x_spread . (rx^2, ry^2, rx ry)
    middle y = y_middle . d + y_bend . d^2     half height^2 = y_spread . d^2 + y_skew . (dx dy, dy dz, dz dx)
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..octahedral import frame_basis
from .hull import Hull

Crop = Mapping[str, Sequence[float]]

# Of the widest cell. A narrower one would have so many texels for each pixel that its mip levels shimmer.
_NARROWEST = 0.5
_ROUNDS = 30
_DIGITS = 5


class Extents(NamedTuple):
    """(cells, 2) each, for x and y."""

    middle: np.ndarray
    half: np.ndarray


def extents(crop: Crop, directions: np.ndarray) -> Extents:
    """Of the cells that are seen from unit directions (n, 3)."""
    terms = _terms(directions)
    x, y, wide, tall = (sum(terms[name] @ crop[name] for name in names) for names in _SUMS)
    return Extents(np.column_stack([x, y]), np.sqrt(np.column_stack([wide, tall])))


def fit_crop(hull: Hull, radius: float, directions: np.ndarray, margin: float) -> dict[str, list[float]]:
    """A crop that holds the hull from each of those directions, with a margin in radii."""
    terms = _terms(directions)
    crop: dict[str, list[float]] = {}
    right, up = frame_basis(directions)
    for axes, middle_names, spread_names in zip((right, -up), _SUMS[:2], _SUMS[2:], strict=True):
        low, high = np.array(hull.extent(axes)) / radius
        features = np.hstack([terms[name] for name in middle_names])
        centring = _solve(features, (low + high) / 2).round(_DIGITS)
        middle = features @ centring
        needed = np.maximum(high - middle, middle - low) + margin
        spread = _upper_bound(
            np.hstack([terms[name] for name in spread_names]),
            np.maximum(needed, _NARROWEST * needed.max()) ** 2,
        )
        rows = np.concatenate([centring, spread]).reshape(-1, 3).tolist()
        crop.update(zip((*middle_names, *spread_names), rows, strict=True))
    return crop


_SUMS = (("x_middle",), ("y_middle", "y_bend"), ("x_spread",), ("y_spread", "y_skew"))


def _terms(directions: np.ndarray) -> dict[str, np.ndarray]:
    right, up = frame_basis(directions)
    return {
        "x_middle": right,
        "x_spread": right[:, [0, 1, 0]] * right[:, [0, 1, 1]],
        "y_middle": -up,
        "y_bend": up * up,
        "y_spread": up * up,
        "y_skew": up * up[:, [1, 2, 0]],
    }


def _solve(features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares. A ring leaves some terms undecided, and those stay small."""
    return np.linalg.lstsq(features, values, rcond=1e-4)[0]


def _upper_bound(features: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Factors that give at least `needed` in every row, and little more: rows that fall short gain weight."""
    relative, weights = features / needed[:, None], np.ones(len(needed))
    # The squares of a unit vector add up to 1, so this one is a circle, and always serves.
    circle = np.zeros(features.shape[1])
    circle[: 2 if len(circle) == 3 else 3] = needed.max()
    candidates = [circle]
    for _ in range(_ROUNDS):
        factors = _solve(relative * weights[:, None], weights)
        share = relative @ factors
        if share.min() > 0:
            candidates.append(factors / share.min())
        weights = weights * np.clip(share, 0.5, 2) ** -2
        weights /= weights.max()
    best = min(candidates, key=lambda factors: float((features @ factors).mean()))
    return np.array([float(f"{factor:.{_DIGITS + 1}g}") for factor in best])
