"""What a renderer makes of one view, before it is packed into the maps."""

from collections.abc import Mapping

import numpy as np

from ...atlas.maps import COVERAGE, HEIGHT

# Float32 (height, width, 4) by the name of a map, with that map's channels, top row first. Each value is the
# mean over all samples of a texel, empty ones counting as zero. Colours are scene-linear, normals run from
# -1 to 1, and the height is 1 - depth / far.
Layers = Mapping[str, np.ndarray]


def coverage_in(layers: Layers) -> np.ndarray:
    return layers[COVERAGE.map][..., COVERAGE.index]


def height_in(layers: Layers) -> np.ndarray:
    """The mean over the covered samples alone."""
    return layers[HEIGHT.map][..., HEIGHT.index] / np.maximum(coverage_in(layers), 1e-6)


def covered_means(layers: Layers, coverage: np.ndarray, covered: np.ndarray) -> dict[str, np.ndarray]:
    """(n, 4) of each layer, row by row: the mean over the covered samples of each `covered` texel."""
    texels = np.flatnonzero(covered)
    weight = (1 / coverage.take(texels))[:, None]
    means = {name: layer.reshape(-1, 4).take(texels, axis=0) * weight for name, layer in layers.items()}
    return {name: v if np.isfinite(v.sum()) else np.nan_to_num(v, posinf=1e9) for name, v in means.items()}
