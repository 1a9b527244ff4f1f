"""How a lit picture of an impostor matches one of its mesh, whichever renderer made them."""

from typing import NamedTuple

import numpy as np
from octaview.core.colour import srgb_to_linear

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_PATCH = 6  # pixels


class Match(NamedTuple):
    brightness: float  # the impostor's over the mesh's: linear luminance, over the pixels that each covers
    area: float  # likewise
    shade: float  # how far light and shade are out in patches, as a share of the mesh's brightness

    def __str__(self):
        return f"{self.brightness:.2f}/{self.area:.2f}/{self.shade:.2f}"


def match(mesh, impostor):
    """Each is (h, w, 4) on a transparent background: straight sRGB bytes, or premultiplied floats."""
    ours, theirs = _patches(impostor), _patches(mesh)
    (light, area), (true_light, true_area) = ours.sum(0), theirs.sum(0)
    shared = np.minimum(ours[:, 1], theirs[:, 1])
    ours, theirs = (each[:, 0] / np.maximum(each[:, 1], 1e-6) for each in (ours, theirs))
    brightness = true_light / true_area
    return Match(
        light / area / brightness,
        area / true_area,
        np.abs(ours - theirs) @ shared / shared.sum() / brightness,
    )


def crispness(mesh, impostor):
    """How much neighbouring pixels differ in the impostor, over how much in the mesh. Both are bytes."""
    return _steps(impostor) / _steps(mesh)


def _steps(picture):
    light = np.where(picture[..., 3] > 127, picture[..., :3] @ _LUMINANCE, np.nan)
    return np.nanmean([np.nanmean(abs(np.diff(light, axis=axis))) for axis in (0, 1)])


def _patches(picture):
    """(patches, 2): the light and the coverage in each."""
    if picture.dtype == np.uint8:
        alpha = picture[..., 3:] / 255
        picture = np.dstack([srgb_to_linear(picture[..., :3] / 255) * alpha, alpha])
    values = np.dstack([picture[..., :3] @ _LUMINANCE, picture[..., 3]])
    rows, columns = (side // _PATCH for side in values.shape[:2])
    values = values[: rows * _PATCH, : columns * _PATCH].reshape(rows, _PATCH, columns, _PATCH, 2)
    return values.sum((1, 3)).reshape(-1, 2)
