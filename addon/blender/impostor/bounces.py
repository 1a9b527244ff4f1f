"""A ray spends four of Cycles' transparent bounces on each impostor, so with 8 a forest turns black."""

import bpy
from bpy.types import Object, Scene

from ..scene.swaps import swap_modifiers
from ..typed import present, untyped
from .dependents import Dependents
from .shell import FLOOR_ATTRIBUTE
from .swapping.dial import dial_in

ENOUGH_TRANSPARENT_BOUNCES = 256
_BEFORE = "octaview_transparent_bounces"


def raise_bounces(scene: Scene) -> None:
    """If the scene's impostors need it, and only once: a number that the user sets afterwards is theirs."""
    if not hasattr(scene, "cycles") or scene.library or scene.get(_BEFORE) is not None:
        return
    bounces = untyped(scene).cycles.transparent_max_bounces
    if bounces < ENOUGH_TRANSPARENT_BOUNCES and _needs_more(scene, bounces):
        scene[_BEFORE], untyped(scene).cycles.transparent_max_bounces = bounces, ENOUGH_TRANSPARENT_BOUNCES


def restore_bounces(scene: Scene) -> None:
    """Give back the scene's own number, if that is enough again."""
    before = scene.get(_BEFORE)
    if before is not None and hasattr(scene, "cycles") and not _needs_more(scene, before):
        del scene[_BEFORE]
        if untyped(scene).cycles.transparent_max_bounces == ENOUGH_TRANSPARENT_BOUNCES:
            untyped(scene).cycles.transparent_max_bounces = before


def _swaps_in_cycles(obj: Object) -> bool:
    dials = (dial_in(present(modifier.node_group)) for modifier in swap_modifiers(obj))
    return any(dial is None or dial.cycles for dial in dials)


def _needs_more(scene: Scene, bounces: int) -> bool:
    shells = {mesh for mesh in bpy.data.meshes if FLOOR_ATTRIBUTE in mesh.attributes}
    if not shells:
        return False
    in_scene = set(scene.objects)
    impostors = [obj for obj in bpy.data.objects if obj.data in shells]
    shown = sum(obj in in_scene and not obj.hide_render for obj in impostors)
    if (shown and 4 * shown >= bounces) or any(map(_swaps_in_cycles, in_scene)):
        return True
    dependents = Dependents()
    return any(
        dependents.instancers(obj)
        or dependents.other_need(obj)
        or any(m.type == "ARRAY" for m in obj.modifiers)
        for obj in impostors
    )
