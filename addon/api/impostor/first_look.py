"""A turntable of an impostor as it is before its fit, which takes far longer than all that went before."""

from collections.abc import Callable, Mapping

import numpy as np

from ...atlas.quality import Quality
from ...blender.bake.measuring import ImpostorCamera
from ...core.impostor import inspection
from ...core.impostor.lighting import SUNS, lit_pictures
from ...core.impostor.scores import Picture
from ...formats.impostor.sidecar import Sidecar
from ...steps import Progress, Steps, staged_as

# Takes the turntable's pictures: (h, w, 4) of uint8, top row first.
Onlooker = Callable[[list[np.ndarray]], None]
_VIEWS, _PIXELS = 24, 192
_HIGHEST_SUN = int(SUNS[:, 2].argmax())  # it lights every side


def show_first_look(
    onlooker: Onlooker, sidecar: Sidecar, images: Mapping[str, np.ndarray], quality: Quality
) -> Steps[None]:
    center, directions = np.zeros(3), inspection.turntable(sidecar.atlas_layout, _VIEWS)
    views = inspection.square_views(center, sidecar.radius, _PIXELS, directions)
    drawing = ImpostorCamera(sidecar.completed(), images, center).pictures(views, quality, lit=True)
    pictures = yield from staged_as(Progress("Drawing a preview", 0, 1), drawing)
    onlooker([_lit(picture).colour for picture in pictures])


def _lit(picture: Picture) -> Picture:
    return picture if picture.sunlight is None else lit_pictures(picture)[_HIGHEST_SUN]
