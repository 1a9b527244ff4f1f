"""Put impostors into the scene, and swap distant objects for them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..blender.camera import camera_view
from ..blender.impostor import swapping
from ..blender.impostor.record import Record, records, source_matrices
from ..blender.impostor.stand_in import build_mesh, replace_mesh, temporary_blocks
from ..blender.selection import select
from ..core import View
from ..core.switching import USUAL_VIEW, switch_distance
from ..errors import OctaviewError
from ..formats.bake_settings import BakeSettings
from .impostor import Impostor


def add_impostor(
    impostor: Impostor | str | Path,
    sources: Sequence[Any] = (),
    *,
    quality: str = "best",
    towards: Sequence[float] = (0, 0, 0),
) -> Any:
    """Add an impostor object where its source stood, or one width from there `towards` a direction.

    Gives the object. `sources` are the objects that were baked, which `swap` needs to know. If the scene has
    an impostor from the same sidecar, that one and its copies are updated and stay where they are.
    """
    impostor = impostor if isinstance(impostor, Impostor) else Impostor.open(impostor)
    sidecar, name = impostor.sidecar, f"{impostor.name} impostor"
    BakeSettings(quality=quality)
    context: Any = bpy.context
    parts = select(context.view_layer, sources).objects if sources else []
    with temporary_blocks(only_on_error=True):
        mesh = build_mesh(name, impostor.path.parent, sidecar, quality)
    earlier = {
        old: record
        for old, record in records().items()
        if record.sidecar == str(impostor.path) and not old.library
    }
    known = source_matrices(parts, sidecar.pivot) or next((record.sources for record in earlier.values()), {})
    Record(str(impostor.path), sidecar.center, sidecar.radius, sidecar.size / sidecar.grid, known).store(mesh)
    for old in earlier:
        replace_mesh(old, mesh)
    obj = next((obj for obj in context.scene.objects if obj.data == mesh), None)
    if obj is None:
        obj = bpy.data.objects.new(name, mesh)
        obj.location = Vector(sidecar.pivot) + 2 * sidecar.radius * Vector(towards).normalized()
        (context.scene.collection if context.collection.library else context.collection).objects.link(obj)
    return obj


def distance_for(radius: float, frame_texels: float, scene: Any) -> float:
    """Where a texel shrinks to a pixel of the active camera's render."""
    view = camera_view(scene.camera, scene) if scene.camera and scene.camera.type == "CAMERA" else None
    return switch_distance(
        radius, frame_texels, view if isinstance(view, View) and view.perspective else USUAL_VIEW
    )


def swap(objects: Sequence[Any], distance: float | None = None) -> list[Any]:
    """Show impostors in place of these objects beyond a distance from the active camera. Gives those changed.

    An object is a source that `add_impostor` was told of, which brings its linked duplicates and its
    scatters along; or a Geometry Nodes scatter of such sources.
    """
    scene: Any = bpy.context.scene
    if scene.camera is None:
        raise OctaviewError("The scene has no active camera to measure the distance from. Add one.")
    plan = [
        step
        for mesh, record in records().items()
        for step in _plan(scene, mesh, record, set(objects), distance)
    ]
    if not plan:
        raise OctaviewError(
            "None of these objects has an impostor in this file. Bake one, and add it to the scene."
        )
    changed = list(dict.fromkeys(obj for obj, _ in plan))
    swapping.remove_modifiers(changed)
    for obj, tree in plan:
        swapping.add_modifier(obj, tree)
    swapping.match_bounces(scene)
    return changed


def unswap(objects: Sequence[Any] | None = None) -> list[Any]:
    """Undo `swap` for these objects, or for the whole scene. Gives those changed."""
    scene: Any = bpy.context.scene
    changed = swapping.remove_modifiers(scene.objects if objects is None else objects)
    swapping.match_bounces(scene)
    return changed


def _plan(
    scene: Any, mesh: Any, record: Record, chosen: set[Any], distance: float | None
) -> Iterator[tuple[Any, Any]]:
    """Each object to change for one impostor, with the node tree for it."""
    impostor = next((obj for obj in bpy.data.objects if obj.data == mesh), None)
    parts: list[Any] = [obj for obj in bpy.data.objects if record.placement(obj)]
    if impostor is None or not parts:
        return
    users, lead = bpy.data.user_map(), next(iter(record.sources))
    distance = distance or distance_for(record.radius, record.frame_texels, scene)
    everything = not chosen.isdisjoint(parts)
    editable = {obj for obj in scene.objects if not obj.library}

    def swap_for(part: Any, to_outer: Matrix | None = None, *, shown: bool = False) -> swapping.Swap:
        placement: Any = record.placement(part)
        stand_in = impostor if shown or part.data.name == lead else None
        return swapping.Swap(stand_in, (to_outer or Matrix()) @ placement, Vector(record.center), distance)

    templates: list[tuple[Any, swapping.Swap]] = [(part, swap_for(part)) for part in parts]
    for collection in {collection for part in parts for collection in part.users_collection}:
        members = [
            obj
            for obj in collection.all_objects
            if obj.data and obj.type not in ("LIGHT", "CAMERA", "ARMATURE")
        ]
        if len(members) > 1 and sorted(obj.data.name for obj in members) == sorted(record.sources):
            in_collection = Matrix.Translation(-collection.instance_offset) @ members[0].matrix_world
            templates.append((collection, swap_for(members[0], in_collection, shown=True)))

    trees: dict[str, Any] = {}
    done = set()
    for template, replacement in templates:
        scatters = swapping.scatters_of(template, users)
        kind = getattr(template, "data", template)
        for scatter in scatters & editable:
            if (everything or scatter in chosen) and (scatter, kind) not in done:
                done.add((scatter, kind))
                yield scatter, swapping.scatter_tree(replacement, template)
        # A scatter's own template stays as it is: its instances would all follow it.
        if everything and not scatters and template in editable and template.type != "META":
            if kind.name not in trees:
                trees[kind.name] = swapping.object_tree(replacement)
            yield template, trees[kind.name]
