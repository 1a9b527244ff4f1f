"""A quick look at an asset, to learn how much of a set's memory it needs."""

import math
from collections.abc import Sequence

from bpy.types import Object

from ...atlas.maps import ALBEDO, NORMAL
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import select
from ...blender.bake.trials import gain_from_memory
from ...blender.scene.cameras import unit_scale
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...formats.impostor.set_sidecar import Survey
from ...settings.bake import BakeSettings
from ...steps import Steps
from .baking import extras_finder, read_subject

# Wrong pixels that memory can cure fall with about its root. This power of them gives the fewest in all.
_POWER = 2 / 3


def survey_steps(objects: Sequence[Object] | None, settings: BakeSettings, *, by_name: bool) -> Steps[Survey]:
    """A wrong pixel weighs as much as its asset is wide: a larger thing shows farther, but is rarer."""
    chosen, root = select(current_layer(), objects)
    with Scratch() as scratch:
        extras = extras_finder(objects, settings.keep, by_name=by_name)
        subject = yield from read_subject(
            scratch, chosen, extras, settings.frame, root, allow_missing=settings.missing_textures
        )
        gain, maps = yield from with_neutral_images(subject, gain_from_memory(subject, settings))
        metres = 2 * subject.hull.radius * unit_scale(current_scene())
    return Survey(float(f"{math.pow(metres * gain, _POWER):.3g}"), sorted(maps - {ALBEDO.name, NORMAL.name}))
