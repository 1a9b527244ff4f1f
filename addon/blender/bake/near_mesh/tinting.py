"""Vertex colours for what no texture has room for, such as a shade of its own on each of many leaves.

The image in the value stays a sharp texture. Each vertex gets what the whole value is over that, nearby.
"""

import numpy as np

from .skin import Skin, Spots


def tints(skin: Skin, spots: Spots, weights: np.ndarray, wholes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """(vertices, 3): `wholes` over `parts`, which are given at the spots."""
    vertices = skin.triangles[spots.triangles].ravel()
    shares = spots.weights**3 * weights[:, None]
    prior = 1e-4 * shares.mean() / weights.sum()  # for a vertex with nothing to go by

    def gathered(values: np.ndarray) -> np.ndarray:
        return (
            np.bincount(vertices, (shares * values[:, None]).ravel(), len(skin.positions))
            + prior * weights @ values
        )

    ratios = np.stack(
        [gathered(a) / np.maximum(gathered(b), 1e-30) for a, b in zip(wholes.T, parts.T, strict=True)], 1
    )
    # The brightest sets the scale for all, so a stray one over a dark texel must not count.
    return np.minimum(ratios, 1.5 * np.quantile(ratios, 0.99, axis=0)).astype(np.float32)


def telling_channels(parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each channel, the one to take: no tint makes red of a texture that has none."""
    means = weights @ parts
    return np.where(means > 0.03 * means.max(), np.arange(3), means.argmax())
