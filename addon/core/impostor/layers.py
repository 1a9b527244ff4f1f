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
