"""Reasons why a render of a scene, and so our result, may not show what its author saw."""

from collections.abc import Iterable

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...errors import listed
from ..materials.surface import read_material
from ..typed import evaluated, present
from .members import has_geometry, rendered_objects
from .reader import EvaluatedFrame, SceneReader


def script_notes(remedy: str) -> list[str]:
    if not bpy.app.autoexec_fail:
        return []
    return [
        f"Scripts in this file did not run ({bpy.app.autoexec_fail_message}), so what they drive stands "
        f"still. If you trust the file, {remedy}."
    ]


def simulation_notes(scene: Scene) -> list[str]:
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and not present(world.point_cache).is_baked:
        return ["The rigid body simulation is not baked, so bodies may stand still. Bake it first."]
    return []


def unkeyed_notes(reader: SceneReader, objects: Iterable[Object], reading: EvaluatedFrame) -> list[str]:
    """The viewport shows an animated object where it was dragged, and a render where its keys put it."""
    if reading.frame != reader.own_frame:
        return []
    moved = [
        obj.name
        for obj in dict.fromkeys(objects)
        if obj.animation_data
        and obj.matrix_basis != evaluated(obj, reading.depsgraph).matrix_basis
        and obj.visible_get(view_layer=reader.view_layer)
    ]
    note = f"Moved but not keyed, so taken where a render shows them: {listed(moved)}. Key them."
    return [note] if moved else []


def displacement_notes(objects: Iterable[Object], engine: str) -> list[str]:
    objects = list(objects)
    worn = {slot.material for obj in objects for slot in obj.material_slots if slot.material}
    moving = {m for m in worn if m.displacement_method != "BUMP" and read_material(m, engine).moves_geometry}
    names = [obj.name for obj in objects if moving and any(s.material in moving for s in obj.material_slots)]
    note = f"A shader displaces {listed(names)}. Boxes are the mesh's: --visibility measures what shows."
    return [note] if names else []


def absence_notes(scene: Scene, layer: ViewLayer) -> list[str]:
    """Where the geometry is, for a scene that renders none."""
    rendered = set(rendered_objects(scene, layer))
    hidden = [f"'{obj.name}'" for obj in scene.objects if has_geometry(obj) and obj not in rendered]
    others = (other for other in bpy.data.scenes if other != scene)
    elsewhere = [f"'{other.name}'" for other in others if any(map(has_geometry, other.objects))]
    notes = []
    if hidden:
        notes.append(f"Disabled in renders, or in no view layer that renders: {listed(hidden)}.")
    if elsewhere:
        notes.append(
            f"The open scene is '{scene.name}'. There is geometry in {listed(elsewhere)}: switch to that."
        )
    return notes
