"""How closely an impostor matches its source under a sun and a sky. Both are matt, and shadow themselves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...atlas.maps import ALBEDO, NORMAL
from ..camera.view import View
from ..colour import srgb_to_linear, to_srgb_bytes
from .directions import ring_directions
from .layers import Layers
from .occlusion import DepthPicture, ShadowMaps, facing_viewer
from .scores import Picture, Score

# Towards four suns, all around and from low to high. A layer has a channel for each.
SUNS = np.array([ring_directions(17, up)[turn] for turn, up in ((1, 35), (5, 15), (9, 65), (13, 25))])
# Of a white surface that faces the sun. The sky's light is not shadowed, as in a game.
_SKY, _SUN = 0.15, 1.0
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def true_sunlight(view: View, layers: Layers, shadows: ShadowMaps, times: int) -> np.ndarray:
    """(h, w, suns): the share of each sun that a pixel takes. The layers have `times` samples across one."""
    picture = DepthPicture.of_layers(view, layers)
    covered = picture.coverage > 0
    normals = layers[NORMAL.name][covered, :3] / picture.coverage[covered, None]
    facing = np.maximum(normals @ SUNS.T, 0)
    taken = facing * (1 - shadows.shadows(picture.surface_points(), facing_viewer(normals, view)).T)
    # Light samples count for more, as they do in the pixel's colour.
    weights = layers[ALBEDO.name][covered, :3] @ _LUMINANCE + 1e-4
    sums = np.zeros((*covered.shape, len(SUNS) + 1), np.float32)
    sums[covered] = np.column_stack([taken * weights[:, None], weights])
    sums = sums.reshape(len(sums) // times, times, -1, times, sums.shape[2]).sum((1, 3))
    return sums[..., :-1] / np.maximum(sums[..., -1:], 1e-9)


class LitScore(NamedTuple):
    lit_wrong_pixels: float
    brightness: float  # the impostor's over the source's, on the whole
    brightness_error: float  # how far that is from 1, for the worst view and sun

    @classmethod
    def of(cls, sources: Sequence[Picture], impostors: Sequence[Picture]) -> "LitScore | None":
        """From the pairs that both have sunlight, if any."""
        pairs = [
            pair
            for source, impostor in zip(sources, impostors, strict=True)
            for pair in zip(lit_pictures(source), lit_pictures(impostor), strict=False)
        ]
        if not pairs:
            return None
        means = np.array([[_brightness(picture) for picture in pair] for pair in pairs])
        return cls(
            Score.of(*zip(*pairs, strict=True)).wrong_pixels,
            float(means[:, 1].sum() / means[:, 0].sum()),
            float(np.abs(means[:, 1] / means[:, 0] - 1).max()),
        )


def lit_pictures(picture: Picture) -> list[Picture]:
    """One for each sun, or none for a picture without sunlight."""
    if picture.sunlight is None:
        return []
    albedo = srgb_to_linear(picture.colour[..., :3] / np.float32(255))
    colours = (
        to_srgb_bytes(albedo * (_SKY + _SUN * sun[..., None])) for sun in picture.sunlight.transpose(2, 0, 1)
    )
    return [Picture(np.dstack([colour, picture.colour[..., 3]]), picture.normal) for colour in colours]


def _brightness(picture: Picture) -> float:
    """The mean luminance of what is covered. The floor keeps a black or unseen thing from having a ratio."""
    values = picture.colour / np.float32(255)
    light = (srgb_to_linear(values[..., :3]) @ _LUMINANCE * values[..., 3]).sum()
    return float(light / max(values[..., 3].sum(), 1e-6)) + 1e-4
