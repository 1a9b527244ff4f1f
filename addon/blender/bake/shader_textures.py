"""Maps as an engine holds them. The gpu module takes no mip levels, so they share a texture."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from ...atlas.maps import MAPS
from ...core.colour import LINEAR_OF_BYTE
from ...core.impostor.compression import bc3
from ...core.impostor.compression.mip_levels import mip_levels
from ...formats.impostor.sidecar import Sidecar
from ...shader.constants import MOST_MIP_LEVELS
from ..gpu.compiling import read_glsl


def filtering_source() -> str:
    return read_glsl(Path(__file__).with_suffix(".glsl"))


def shipped_levels(sidecar: Sidecar, name: str, image: np.ndarray) -> Iterator[np.ndarray]:
    """The mip levels that the shader can read, as bytes. Those of a packed atlas have been through BC3."""
    count = min(len(sidecar.alpha_cutoffs), MOST_MIP_LEVELS, min(image.shape[:2]).bit_length())
    for level in islice(mip_levels(image, is_srgb=MAPS[name].is_srgb), count):
        height, width = level.shape[:2]
        yield bc3.decode(bc3.encode(level))[:height, :width] if sidecar.packed else level


def stacked(name: str, levels: Sequence[np.ndarray]) -> np.ndarray:
    """Linear, with the smaller levels in a row below the first."""
    height, width = levels[0].shape[:2]
    texels = np.zeros((sum(map(len, levels[:2])), width, 4), np.uint8)
    texels[:height] = levels[0]
    for index, level in enumerate(levels[1:]):
        left = width - (width >> index)
        texels[height : height + len(level), left : left + level.shape[1]] = level
    values = texels / np.float32(255)
    if MAPS[name].is_srgb:
        for row, encoded in zip(values, texels, strict=True):
            row[:, :3] = LINEAR_OF_BYTE.take(encoded[:, :3])
    return values
