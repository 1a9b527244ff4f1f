"""Swap objects for their impostors beyond a distance from the camera."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
from bpy.types import Mesh, NodesModifier, Object, Scene

from ...blender.bake.mip_tint import mip_tint
from ...blender.impostor.bounces import restore_bounces
from ...blender.impostor.dependents import Dependents
from ...blender.impostor.record import Record, records
from ...blender.impostor.scene_needs import prepare_scene
from ...blender.impostor.swapping.census import dials_of
from ...blender.impostor.swapping.dial import Dial, new_dial
from ...blender.impostor.swapping.modifiers import add_modifier, modifiers_of, remove_modifiers
from ...blender.impostor.swapping.nesting import ShownNesting
from ...blender.impostor.swapping.plan import SwapPlan
from ...blender.impostor.swapping.replacing import add_substitutes
from ...blender.impostor.swapping.substitutes import originals, release
from ...blender.impostor.user_edits import seal
from ...blender.scene.cameras import camera_view
from ...blender.scene.swaps import is_substitute
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...core.camera.view import View
from ...core.impostor.switching import USUAL_VIEW, switch_distance
from ...errors import OctaviewError, UsageError
from ...steps import make_way

# With fewer, a model draws faster than its impostor.
FEWEST_TRIANGLES = 1000


class Changes(NamedTuple):
    objects: list[Object]
    notes: list[str]  # sentences for the user


def swap(objects: Sequence[Object], distance: float | None = None, *, cycles: bool = False) -> list[Object]:
    """Show impostors in place of these objects beyond a distance from the active camera. Gives those changed.

    An object is a source that `add_impostor` was told of, which brings along all that shows it; or a scatter,
    a collection instance or an emitter of such sources. One whose geometry another needs stays.

    Where meshes are faster, they stay: in Cycles' final renders unless `cycles` is set, and for a model of
    few triangles unless a `distance` is given.
    """
    return swap_with_notes(objects, distance, cycles).objects


def swap_with_notes(
    objects: Sequence[Object], distance: float | None, cycles: bool, *, keep_settings: bool = False
) -> Changes:
    """With `keep_settings`, an impostor that swaps already keeps its own."""
    make_way()
    scene = current_scene()
    if scene.camera is None:
        raise OctaviewError("The scene has no active camera to measure the distance from. Add one.")
    if distance is not None and not 0 <= distance < math.inf:
        raise UsageError(f"The distance must be 0 or more, and not {distance}.")
    release()
    current_layer().update()
    try:
        return _swap(scene, set(objects), distance, cycles, keep_settings)
    finally:
        release()
        restore_bounces(scene)
        prepare_scene(scene)


def _swap(scene: Scene, chosen: set[Object], distance: float | None, cycles: bool, keep: bool) -> Changes:
    every_plan = swap_plans(records(), scene)
    chosen = chosen | add_substitutes(every_plan, scene, chosen)
    nesting = ShownNesting(scene, Dependents())
    plans = {plan: list(plan.steps(scene, chosen, nesting)) for plan in every_plan}
    notes = [note for plan in plans for note in _left_alone(plan)]
    outdated = [m for plan, steps in plans.items() for m in plan.outdated(steps, scene, chosen)]
    if not (notes or outdated or any(plans.values())):
        raise OctaviewError(
            "None of these objects can be swapped. Bake one and add its impostor to the scene; then select "
            "it, or what instances it."
        )
    fittings, settings = [], {}
    with Scratch() as scratch:
        for plan, steps in plans.items():
            if not steps:
                continue
            known = dials_of(modifiers_of(scene.objects, [plan.record.sidecar]))
            dial = next(iter(known), None) if keep else _reusable(known, outdated, distance, cycles)
            if not (dial and keep):
                if not distance and plan.triangles < FEWEST_TRIANGLES:
                    notes.append(
                        f"'{plan.name}' is not swapped: its {plan.triangles:,} triangles draw faster than an "
                        "impostor. Give a Distance to swap it anyway."
                    )
                    continue
                dial = dial or new_dial(plan.name, scratch)
                settings[dial] = plan.automatic
            dial.tint = _tint(plan)
            fittings += [(step.obj, plan.fitting(step, dial, nesting, scratch)) for step in steps]
        seal(scratch.release())
    notes += [note for plan in plans for note in plan.notes]
    for dial, automatic in settings.items():
        dial.set(distance, automatic)
        dial.cycles = cycles
    remove_modifiers(outdated)
    for obj, fitting in fittings:
        add_modifier(obj, fitting)
    return Changes(list(dict.fromkeys(each for obj, _ in fittings for each in originals(obj))), notes)


def _reusable(
    known: Mapping[Dial, list[NodesModifier]],
    outdated: list[NodesModifier],
    distance: float | None,
    cycles: bool,
) -> Dial | None:
    """One whose settings may change without changing a swap that was not chosen."""
    for dial, modifiers in known.items():
        is_same = math.isclose(dial.distance, distance, rel_tol=1e-6) if distance else dial.is_automatic
        if (is_same and dial.cycles == cycles) or set(outdated).issuperset(modifiers):
            return dial
    return None


def _left_alone(plan: SwapPlan) -> list[str]:
    names = defaultdict(list)
    for obj, why in plan.left_alone.items():
        names[why].append(obj.name)
    return [
        f"'{first}'{f', like {len(more):,} more,' if more else ''} is not swapped: {why}."
        for why, (first, *more) in names.items()
    ]


def unswap(objects: Sequence[Object] | None = None) -> list[Object]:
    """Undo `swap` for these objects, or for the whole scene. Gives those changed."""
    make_way()
    scene = current_scene()
    chosen = list(scene.objects if objects is None else objects)
    changed = [obj for obj in remove_modifiers(modifiers_of(chosen)) if not is_substitute(obj)]
    changed += release(set(chosen))
    restore_bounces(scene)
    return changed


def refresh_swaps(
    meshes: Mapping[Mesh, Record], sidecars: Sequence[str], *, is_rebaked: bool = False
) -> list[str]:
    modifiers = modifiers_of(bpy.data.objects, sidecars)
    plans = swap_plans(meshes, current_scene()) if modifiers else []
    return plans[0].refresh(modifiers, _tint(plans[0]) if is_rebaked else None) if plans else []


def _tint(plan: SwapPlan) -> list[float]:
    """It evaluates the scene, which a handler must not."""
    return mip_tint(plan.wholes[0], plan.record.cell_texels).tolist() if plan.has_images else [1.0] * 3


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
