"""Keep the impostors in the open file right while the user edits, renders and saves it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import bpy
from bpy.types import Depsgraph, Mesh, Scene

from ...blender.impostor.applied_transforms import follow_applied_transform
from ...blender.impostor.moved_projects import adopter
from ...blender.impostor.record import records
from ...blender.impostor.scene_needs import prepare_scene
from ...blender.impostor.swapping.dial import is_dial, tell_dials
from ...blender.impostor.swapping.modifiers import modifiers_of, remove_modifiers
from ...blender.impostor.swapping.substitutes import release
from ...blender.scratch import is_scratch
from ...blender.typed import current_scene, original
from .distance_swap import refresh_swaps, swap_plans
from .last_bake import LastBake, note_names


def follow_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    """Call this after every update. It is quick unless meshes, collections, lights or particles changed."""
    if depsgraph.id_type_updated("MESH"):
        changed = (original(update.id) for update in depsgraph.updates if update.id)
        _follow_applied_transforms([block for block in changed if isinstance(block, Mesh)])
    is_updated = depsgraph.id_type_updated
    if (
        is_updated("COLLECTION")
        or is_updated("PARTICLE")
        or is_updated("LIGHT")
        or _is_dial_updated(depsgraph)
    ):
        prepare_render(scene)


def _is_dial_updated(depsgraph: Depsgraph) -> bool:
    updates = depsgraph.updates if depsgraph.id_type_updated("NODETREE") else ()
    return any(update.id and is_dial(update.id) for update in updates)


def follow_shading(*, is_rendered: bool) -> None:
    """A viewport that Cycles renders gets what its final renders do."""
    tell_dials(is_viewport_rendered=is_rendered)


def is_users(scene: Scene) -> bool:
    """Our own renders set off the handlers too."""
    return not is_scratch(scene)


def prepare_render(scene: Scene) -> None:
    """Follow the impostors and the lights that the scene now has."""
    prepare_scene(scene)


def prepare_save(path: str, last_bakes: Mapping[Scene, LastBake]) -> None:
    """Note what finds the impostors and their sources once the file at `path` is opened again."""
    for mesh, record in records().items():
        if not (record.blend or mesh.library) and (blend := adopter(record.sidecar, path)):
            replace(record, blend=blend).store(mesh)
    for scene, last in last_bakes.items():
        if last.sidecar and not (last.blend or scene.library):
            last.blend = adopter(last.sidecar, path)
        note_names(scene, last)
        prepare_render(scene)


def _follow_applied_transforms(meshes: Sequence[Mesh]) -> None:
    """Keep impostors and swaps right where these meshes, of impostors or sources, have been transformed."""
    moved = [mesh for mesh in meshes if follow_applied_transform(mesh)]
    edited = {mesh.name for mesh in meshes if not mesh.is_editmode}
    known = records() if edited else {}
    stale = {record.sidecar for mesh, record in known.items() if mesh in moved or record.is_moved(edited)}
    for sidecar in stale:
        refresh_swaps(
            {mesh: record for mesh, record in known.items() if record.sidecar == sidecar}, [sidecar]
        )


def release_needed_objects() -> None:
    """Unswap what has since been given another use, or an edit that its substitute cannot follow."""
    if modifiers_of(bpy.data.objects):
        plans = swap_plans(records(), current_scene())
        remove_modifiers([modifier for plan in plans for modifier in plan.in_the_way()])
    release()
