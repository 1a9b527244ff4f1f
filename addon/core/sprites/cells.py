"""One sprite: trimmed, in bytes, and with colour under its transparent pixels."""

from typing import NamedTuple

import numpy as np

from ..colour import to_bytes, to_srgb_bytes
from ..impostor.dilation import nearest_covered

FLAT_NORMAL = (128, 128, 255)


class Sprite(NamedTuple):
    colours: np.ndarray  # (h, w, 4): straight sRGB
    normals: np.ndarray | None  # (h, w, 3): right, up and towards the viewer
    corner: tuple[int, int]  # its top-left, in pixels from the pivot

    @property
    def size(self) -> tuple[int, int]:
        return self.colours.shape[1], self.colours.shape[0]


def empty_sprite(corner: np.ndarray) -> Sprite:
    """Engines have no picture without pixels."""
    return Sprite(np.zeros((1, 1, 4), np.uint8), None, (int(corner[0]), int(corner[1])))


def make_sprite(
    coverage: np.ndarray,
    colours: np.ndarray,
    normals: np.ndarray | None,
    corner: np.ndarray,
    *,
    is_hard: bool,
) -> Sprite:
    """`colours` (linear) and `normals` are (n, 3), for the pixels that have any coverage."""
    alpha = to_bytes(coverage >= 0.5 if is_hard else coverage)
    rows, columns = np.flatnonzero(alpha.any(1)), np.flatnonzero(alpha.any(0))
    if not len(rows):
        return empty_sprite(corner)
    trimmed = alpha[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    # A filter would otherwise mix black into the outline.
    source = np.flatnonzero(alpha[coverage > 0])[nearest_covered(trimmed > 0)[0]]
    return Sprite(
        np.dstack([to_srgb_bytes(np.nan_to_num(colours))[source], trimmed]),
        None if normals is None else to_bytes(normals * 0.5 + 0.5)[source],
        (int(corner[0] + columns[0]), int(corner[1] + rows[0])),
    )
