"""Swap objects for their impostors beyond a distance from the camera."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
from bpy.types import Mesh, Object, Scene

from ...blender.impostor.bounces import restore_bounces
from ...blender.impostor.record import Record, records
from ...blender.impostor.scene_needs import prepare_scene
from ...blender.impostor.swapping.modifiers import add_modifier, modifiers_of, remove_modifiers
from ...blender.impostor.swapping.plan import SwapPlan
from ...blender.impostor.user_edits import seal
from ...blender.scene.cameras import camera_view
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene, present
from ...core.camera.view import View
from ...core.impostor.switching import USUAL_VIEW, switch_distance
from ...errors import OctaviewError
from ...steps import make_way


class Changes(NamedTuple):
    objects: list[Object]
    notes: list[str]  # sentences for the user


def swap(objects: Sequence[Object], distance: float | None = None) -> list[Object]:
    """Show impostors in place of these objects beyond a distance from the active camera. Gives those changed.

    An object is a source that `add_impostor` was told of, which brings its linked duplicates and its
    scatters along; or a Geometry Nodes scatter of such sources. One whose geometry another needs stays.
    """
    return swap_with_notes(objects, distance).objects


def swap_with_notes(objects: Sequence[Object], distance: float | None) -> Changes:
    make_way()
    scene, chosen = current_scene(), set(objects)
    if scene.camera is None:
        raise OctaviewError("The scene has no active camera to measure the distance from. Add one.")
    current_layer().update()
    plans = {plan: list(plan.steps(scene, chosen)) for plan in swap_plans(records(), scene)}
    notes = [f"'{obj.name}' is not swapped: {why}." for plan in plans for obj, why in plan.left_alone.items()]
    outdated = [m for plan, steps in plans.items() for m in plan.outdated(steps, scene, chosen)]
    if not (notes or outdated or any(plans.values())):
        raise OctaviewError(
            "None of these objects can be swapped. Bake one and add its impostor to the scene; then select "
            "it, or a scatter that keeps its instances. Collection instances are not swapped."
        )
    with Scratch() as scratch:
        trees = [
            (step.obj, plan.tree(step, distance, scratch)) for plan, steps in plans.items() for step in steps
        ]
        seal(scratch.release())
    remove_modifiers(outdated)
    for obj, tree in trees:
        add_modifier(obj, present(tree))
    restore_bounces(scene)
    prepare_scene(scene)
    return Changes(list(dict.fromkeys(obj for obj, _ in trees)), notes)


def unswap(objects: Sequence[Object] | None = None) -> list[Object]:
    """Undo `swap` for these objects, or for the whole scene. Gives those changed."""
    make_way()
    scene = current_scene()
    changed = remove_modifiers(modifiers_of(scene.objects if objects is None else objects))
    restore_bounces(scene)
    return changed


def refresh_swaps(meshes: Mapping[Mesh, Record], sidecars: Sequence[str]) -> list[str]:
    modifiers = modifiers_of(bpy.data.objects, sidecars)
    plans = swap_plans(meshes, current_scene()) if modifiers else []
    return plans[0].refresh(modifiers) if plans else []


def swap_plans(meshes: Mapping[Mesh, Record], scene: Scene) -> list[SwapPlan]:
    """One for each impostor, though copies of it may have meshes of their own."""
    worn = {obj.data for obj in bpy.data.objects}
    first = {
        record.sidecar: (mesh, record) for mesh, record in reversed(list(meshes.items())) if mesh in worn
    }
    return [SwapPlan(mesh, record, _automatic_distance(record, scene)) for mesh, record in first.values()]


def _automatic_distance(record: Record, scene: Scene) -> float:
    """Measuring a distance needs only the camera's place, so a lens that we cannot read is no obstacle."""
    try:
        return distance_for(record.radius, record.cell_texels, scene)
    except OctaviewError:
        return switch_distance(record.radius, record.cell_texels)


def distance_for(radius: float, cell_texels: float, scene: Scene) -> float:
    """Where a texel shrinks to a pixel of the active camera's render."""
    view = camera_view(scene.camera, scene) if scene.camera and scene.camera.type == "CAMERA" else None
    return switch_distance(
        radius, cell_texels, view if isinstance(view, View) and view.perspective else USUAL_VIEW
    )
