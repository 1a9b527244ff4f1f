"""Bake objects of the open scene, measure the impostor, and put it into that scene."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ...blender.bake.selection import select
from ...blender.impostor.moved_projects import DEFAULT_FOLDER
from ...blender.typed import current_layer, present
from ...settings.bake import BakeSettings
from ...steps import Steps
from ..path_fields import field_path
from .baking import bake_steps
from .distance_swap import Changes
from .first_look import Onlooker, show_first_look
from .handle import Impostor
from .judging import Judgement, judgement_steps
from .last_bake import LastBake, Placement, objects_of, rebake_place, recipe_of, remember
from .placing import place


class SceneBake(NamedTuple):
    """An impostor whose files are written, and which the scene does not know of yet."""

    impostor: Impostor
    objects: list[Object]  # the root first
    settings: BakeSettings
    placement: Placement
    judgement: Judgement | None  # unless a script asked only for the files
    replaces: str | None = None  # for a rebake, the sidecar's path as it was stored


def output_folder(field: str, usual: str = DEFAULT_FOLDER) -> Path:
    """An empty field means a folder beside the .blend file, or in the home folder while that is unsaved."""
    home = Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home()
    return field_path(field) or home / usual


def scene_bake_steps(
    directory: Path,
    objects: Sequence[Object],
    settings: BakeSettings,
    placement: Placement,
    name: str | None = None,
    root: Object | None = None,
    onlooker: Onlooker | None = None,
) -> Steps[SceneBake]:
    root = present(select(current_layer(), objects, root).root)
    before_fit = partial(show_first_look, onlooker) if onlooker else None
    impostor = yield from bake_steps(
        directory, objects, settings, name, root=root, by_name=False, before_fit=before_fit
    )
    is_looked_at = placement != "NONE" or onlooker
    judgement = (yield from judgement_steps(impostor, objects)) if is_looked_at else None
    return SceneBake(impostor, list(dict.fromkeys([root, *objects])), settings, placement, judgement)


def rebake_steps(scene: Scene, last: LastBake, onlooker: Onlooker | None = None) -> Steps[SceneBake]:
    directory, name = rebake_place(last)
    settings, placement = recipe_of(last)
    objects, replaces = objects_of(scene, last), last.sidecar
    baked = yield from scene_bake_steps(directory, objects, settings, placement, name, objects[0], onlooker)
    return baked._replace(replaces=replaces)


def adopt(baked: SceneBake, last: LastBake, beside: Sequence[float]) -> Changes:
    """Add or update the impostor's objects, and make it the last bake. The notes include the bake's.

    `beside` is the direction from the source in which the placement "BESIDE" lies.
    """
    impostor, objects, settings, placement, _, replaces = baked
    towards = {"BESIDE": beside, "IN_PLACE": (0, 0, 0), "NONE": None}[placement]
    changes = place(
        impostor, objects, settings.quality, towards, replaces=replaces, in_place=placement == "IN_PLACE"
    )
    remember(last, impostor, objects, settings, placement)
    return changes._replace(notes=[*impostor.notes, *changes.notes])
