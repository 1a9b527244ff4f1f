"""A small picture of an impostor, by which a person knows it."""

from collections.abc import Mapping

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.maps import ALBEDO, COVERAGE, EMISSION, NORMAL, Alpha, alpha_gain
from ..colour import LINEAR_OF_BYTE, to_bytes, to_srgb_bytes
from ..octahedral import frame_basis
from .directions import cell_directions
from .encoding import decode_normals

_LARGEST = 256
_THREE_QUARTERS = np.array([0.5, -0.8, 0.35])  # from here a box shows three sides, and a flat thing one
_LAMP = np.array([-0.48, 0.6, 0.64])  # right, up and towards the viewer
_IN_SHADE, _FROM_LAMP = 0.5, 0.75


def preview_of(
    images: Mapping[str, np.ndarray], layout: AtlasLayout, alpha: Alpha = "coverage"
) -> np.ndarray:
    """One cell of a plain atlas, lit so that a model of one colour shows its shape."""
    directions, gain = cell_directions(layout), alpha_gain(alpha)
    alphas, clear = images[COVERAGE.map][..., COVERAGE.index], 255 * (0.5 - 0.5 / gain)
    nearest = np.argsort(-directions @ _THREE_QUARTERS, kind="stable").tolist()
    cell = next((each for each in nearest if alphas[layout.window(each)].max() > clear), nearest[0])
    window, side = layout.window(cell), int(layout.cell_texels)

    def texels(name: str) -> np.ndarray:
        """At most four for each of the preview's."""
        step = -(-side // (2 * _LARGEST))
        return images[name][window][:side:step, :side:step]

    lamp = _LAMP @ np.array([*frame_basis(directions[cell]), directions[cell]])
    light = _IN_SHADE + _FROM_LAMP * np.maximum(decode_normals(texels(NORMAL.name)[..., :3]) @ lamp, 0)
    colours = LINEAR_OF_BYTE[texels(ALBEDO.name)[..., :3]] * light[..., None]
    if EMISSION.name in images:
        colours += LINEAR_OF_BYTE[texels(EMISSION.name)]
    picture = np.dstack(
        [colours, np.clip((texels(COVERAGE.map)[..., COVERAGE.index] - clear) * gain / 255, 0, 1)]
    )
    if len(picture) > _LARGEST:
        half = len(picture) // 2
        picture = picture[: 2 * half, : 2 * half].reshape(half, 2, half, 2, 4).mean((1, 3))
    return np.dstack([to_srgb_bytes(picture[..., :3]), to_bytes(picture[..., 3])])
