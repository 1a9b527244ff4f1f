"""Put impostors into the scene, and swap distant objects for them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from ..blender.camera import camera_view
from ..blender.impostor import swapping
from ..blender.impostor.planning import plan_swap
from ..blender.impostor.record import Record, describe_sources, records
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
    impostor = Impostor.open(impostor)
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
    known = describe_sources(parts, sidecar.pivot) or next(
        (record.sources for record in earlier.values()), []
    )
    Record(str(impostor.path), sidecar.center, sidecar.radius, sidecar.size / sidecar.grid, known).store(mesh)
    for old in earlier:
        replace_mesh(old, mesh)
    obj = next((obj for obj in context.scene.objects if obj.data == mesh), None)
    if obj is None:
        obj = bpy.data.objects.new(name, mesh)
        obj.location = Vector(sidecar.pivot) + 2 * sidecar.radius * Vector(towards).normalized()
        # Not the active collection, which is often the source's own, and instanced elsewhere.
        context.scene.collection.objects.link(obj)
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
        for step in plan_swap(
            scene,
            mesh,
            record,
            set(objects),
            distance or distance_for(record.radius, record.frame_texels, scene),
        )
    ]
    if not plan:
        raise OctaviewError(
            "None of these objects can be swapped. Bake one and add its impostor to the scene; then select "
            "it, or a scatter that keeps its instances. Collection instances are not swapped."
        )
    changed = list(dict.fromkeys(step.obj for step in plan))
    swapping.remove_modifiers(changed, {step.swap.sidecar for step in plan})
    trees: dict[Any, Any] = {}
    for obj, replacement, template in plan:
        key = template or (replacement.sidecar, replacement.impostor, replacement.placement.copy().freeze())
        if key not in trees:
            trees[key] = (
                swapping.scatter_tree(replacement, template)
                if template
                else swapping.object_tree(replacement)
            )
        swapping.add_modifier(obj, trees[key])
    swapping.match_bounces(scene)
    return changed


def unswap(objects: Sequence[Any] | None = None) -> list[Any]:
    """Undo `swap` for these objects, or for the whole scene. Gives those changed."""
    scene: Any = bpy.context.scene
    changed = swapping.remove_modifiers(scene.objects if objects is None else objects)
    swapping.match_bounces(scene)
    return changed
