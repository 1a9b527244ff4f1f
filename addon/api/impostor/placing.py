"""Put impostors into the scene, and swap distant objects for them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...atlas.quality import DEFAULT_QUALITY, Quality
from ...blender.bake.selection import select
from ...blender.impostor.applied_transforms import follow_applied_transform
from ...blender.impostor.bounces import raise_bounces, restore_bounces
from ...blender.impostor.building import build_mesh
from ...blender.impostor.realigning import stay_with_source
from ...blender.impostor.record import Record, describe_sources, records
from ...blender.impostor.swapping.modifiers import add_modifier, modifiers_of, remove_modifiers
from ...blender.impostor.swapping.plan import SwapPlan
from ...blender.impostor.updating import update_meshes
from ...blender.impostor.user_edits import seal
from ...blender.scene.cameras import camera_view
from ...blender.scratch import Scratch
from ...core.camera.view import View
from ...core.impostor.switching import USUAL_VIEW, switch_distance
from ...errors import OctaviewError
from ...settings.bake import BakeSettings
from ...steps import make_way
from .handle import Impostor


class Changes(NamedTuple):
    objects: list[Any]
    notes: list[str]  # sentences for the user


def add_impostor(
    impostor: Impostor | str | Path,
    sources: Sequence[Any] = (),
    *,
    quality: Quality = DEFAULT_QUALITY,
    towards: Sequence[float] = (0, 0, 0),
) -> Any:
    """Add an impostor object where its source stood, or one width from there `towards` a direction.

    Gives the object. `sources` are the objects that were baked, which `swap` needs to know. If the scene has
    an impostor from the same sidecar, that one and its copies are updated and stay where they are.
    """
    BakeSettings(quality=quality)
    return place(Impostor.open(impostor), sources, quality, towards).objects[0]


def place(
    impostor: Impostor,
    sources: Sequence[Any],
    quality: Quality,
    towards: Sequence[float] | None,
    *,
    replaces: str | None = None,
    in_place: bool = False,
) -> Changes:
    """Update the impostor's objects, and give those in the scene. With `towards`, add one if there is none.

    `replaces` is the sidecar's path as the file has it stored, where the new one lies elsewhere.
    """
    make_way()
    context: Any = bpy.context
    sidecar, name, folder = impostor.sidecar, f"{impostor.name} impostor", impostor.path.parent
    earlier = {
        mesh: record
        for mesh, record in records().items()
        if not mesh.library
        and (record.sidecar == replaces or record.place(mesh).resolve() == impostor.path.resolve())
    }
    if not earlier and towards is None:
        return Changes([], [])
    baked = sidecar.source or {}
    chosen = select(context.view_layer, sources).objects if sources else []
    # A swap must not hide a ground plane that the impostor does not show.
    parts = [obj for obj in chosen if obj.name not in baked.get("left_out", ())]
    described = describe_sources(parts, sidecar.pivot, baked.get("frame"))
    known = described or next((old.sources for old in earlier.values()), [])
    record = Record(
        str(impostor.path),
        sidecar.center,
        sidecar.radius,
        sidecar.atlas_layout.cell_texels,
        known,
        bpy.data.filepath,
        sidecar.pivot,
        sidecar.emission_strength,
    )
    if earlier:
        meshes, notes = list(earlier), update_meshes(earlier, name, folder, sidecar, quality)
    else:
        with Scratch() as scratch:
            meshes, notes = [build_mesh(name, folder, sidecar, quality, scratch)], []
            seal(scratch.release())
    for mesh in meshes:
        replace(record, corners=len(mesh.loops)).store(mesh)
    for mesh, old in earlier.items() if parts else ():
        wearers = [obj for obj in bpy.data.objects if obj.data == mesh and not obj.library]
        stay_with_source(wearers, old, record, in_place=in_place)
    objects = [obj for obj in context.scene.objects if obj.data in meshes]
    if not objects and towards is not None:
        objects = [bpy.data.objects.new(name, meshes[0])]
        objects[0].location = Vector(sidecar.pivot) + 2 * sidecar.radius * Vector(towards).normalized()
        # Not the active collection, which is often the source's own, and instanced elsewhere.
        context.scene.collection.objects.link(objects[0])
    notes += _refresh_swaps(dict.fromkeys(meshes, record), [old.sidecar for old in earlier.values()])
    raise_bounces(context.scene)
    return Changes(objects, notes)


def follow_applied_transforms(meshes: Sequence[Any]) -> None:
    """Keep impostors and swaps right where these meshes, of impostors or sources, have been transformed."""
    moved = [mesh for mesh in meshes if follow_applied_transform(mesh)]
    edited = {mesh.name for mesh in meshes if not mesh.is_editmode}
    known = records() if edited else {}
    stale = {record.sidecar for mesh, record in known.items() if mesh in moved or record.is_moved(edited)}
    for sidecar in stale:
        _refresh_swaps(
            {mesh: record for mesh, record in known.items() if record.sidecar == sidecar}, [sidecar]
        )


def release_needed_objects() -> None:
    """Unswap what has since become a particle's object, a Boolean's cutter or the like."""
    if modifiers_of(bpy.data.objects):
        plans = _plans(records(), bpy.context.scene)
        remove_modifiers([modifier for plan in plans for modifier in plan.in_the_way()])


def _refresh_swaps(meshes: Mapping[Any, Record], sidecars: Sequence[str]) -> list[str]:
    modifiers = modifiers_of(bpy.data.objects, sidecars)
    plans = _plans(meshes, bpy.context.scene) if modifiers else []
    return plans[0].refresh(modifiers) if plans else []


def _plans(meshes: Mapping[Any, Record], scene: Any) -> list[SwapPlan]:
    """One for each impostor, though copies of it may have meshes of their own."""
    worn = {obj.data for obj in bpy.data.objects}
    first = {
        record.sidecar: (mesh, record) for mesh, record in reversed(list(meshes.items())) if mesh in worn
    }
    return [SwapPlan(mesh, record, _automatic_distance(record, scene)) for mesh, record in first.values()]


def _automatic_distance(record: Record, scene: Any) -> float:
    """Measuring a distance needs only the camera's place, so a lens that we cannot read is no obstacle."""
    try:
        return distance_for(record.radius, record.frame_texels, scene)
    except OctaviewError:
        return switch_distance(record.radius, record.frame_texels)


def distance_for(radius: float, frame_texels: float, scene: Any) -> float:
    """Where a texel shrinks to a pixel of the active camera's render."""
    view = camera_view(scene.camera, scene) if scene.camera and scene.camera.type == "CAMERA" else None
    return switch_distance(
        radius, frame_texels, view if isinstance(view, View) and view.perspective else USUAL_VIEW
    )


def swap(objects: Sequence[Any], distance: float | None = None) -> list[Any]:
    """Show impostors in place of these objects beyond a distance from the active camera. Gives those changed.

    An object is a source that `add_impostor` was told of, which brings its linked duplicates and its
    scatters along; or a Geometry Nodes scatter of such sources. One whose geometry another needs stays.
    """
    return swap_with_notes(objects, distance).objects


def swap_with_notes(objects: Sequence[Any], distance: float | None) -> Changes:
    make_way()
    context: Any = bpy.context
    scene, chosen = context.scene, set(objects)
    if scene.camera is None:
        raise OctaviewError("The scene has no active camera to measure the distance from. Add one.")
    context.view_layer.update()
    plans = {plan: list(plan.steps(scene, chosen)) for plan in _plans(records(), scene)}
    notes = [f"'{obj.name}' is not swapped: {why}." for plan in plans for obj, why in plan.left.items()]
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
        add_modifier(obj, tree)
    restore_bounces(scene)
    raise_bounces(scene)
    return Changes(list(dict.fromkeys(obj for obj, _ in trees)), notes)


def unswap(objects: Sequence[Any] | None = None) -> list[Any]:
    """Undo `swap` for these objects, or for the whole scene. Gives those changed."""
    make_way()
    scene: Any = bpy.context.scene
    changed = remove_modifiers(modifiers_of(scene.objects if objects is None else objects))
    restore_bounces(scene)
    return changed
