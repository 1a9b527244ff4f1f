"""The turntable that the panel plays while a fit runs."""

import time

import bpy.utils.previews
import numpy as np
from bpy.types import UILayout

from ..layout import paragraph

_PICTURES_PER_SECOND = 6
_turntables: list[bpy.utils.previews.ImagePreviewCollection] = []  # of the bake that is running


def keep_first_look(pictures: list[np.ndarray]) -> None:
    _turntables.append(bpy.utils.previews.new())
    for index, pixels in enumerate(pictures):
        preview = _turntables[-1].new(str(index))
        preview.image_size = pixels.shape[1::-1]
        # Blender blends an icon as premultiplied.
        covered = pixels * (pixels[..., 3:] > 0)
        preview.image_pixels.foreach_set(covered[::-1].copy().view(np.intc).ravel())


def forget_first_look() -> None:
    while _turntables:
        bpy.utils.previews.remove(_turntables.pop())


def draw_first_look(layout: UILayout) -> None:
    for turntable in _turntables:
        box, index = layout.box(), int(time.monotonic() * _PICTURES_PER_SECOND) % len(turntable)
        box.template_icon(turntable[str(index)].icon_id, scale=9)
        paragraph(box, "A preview. The fit is making it truer and smaller.")
