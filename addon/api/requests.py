"""What `project` and `export_camera` share: the scene, the frames, and notes on what may mislead."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..blender.stage import Moment
from ..errors import UsageError
from ..formats.screen_settings import checked_frames, parse_frames

Frames = str | int | range | None


def scene_and_layer(scene: Any) -> tuple[Any, Any]:
    if scene is None or scene == bpy.context.scene:
        return bpy.context.scene, bpy.context.view_layer
    return scene, scene.view_layers[0]


def frames_of(scene: Any, frames: Frames) -> range:
    """None is the current frame, and "all" the scene's own range."""
    if frames is None:
        frames = scene.frame_current
    if isinstance(frames, int):
        frames = range(frames, frames + 1)
    elif isinstance(frames, str):
        whole = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
        frames = whole if frames.strip().lower() == "all" else parse_frames(frames)
    if not isinstance(frames, range):
        raise UsageError(f"frames must be a number, a range or text such as '1-250', not {frames!r}.")
    return checked_frames(frames)


def scene_notes(scene: Any) -> list[str]:
    """Reasons why a render of this scene, and so our result, may not move as its author saw it move."""
    notes = []
    if bpy.app.autoexec_fail:
        notes.append(
            f"Scripts in this file did not run ({bpy.app.autoexec_fail_message}), so what they drive stands "
            "still. If you trust the file, allow them (--run-scripts)."
        )
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and not world.point_cache.is_baked:
        notes.append("The rigid body simulation is not baked, so bodies may stand still. Bake it first.")
    lost = [library.filepath for library in bpy.data.libraries if library.is_missing]
    if lost:
        notes.append(f"Linked objects have no geometry, because these files are missing: {', '.join(lost)}.")
    return notes


def unkeyed_notes(scene: Any, layer: Any, objects: Iterable[Any], moment: Moment) -> list[str]:
    """The viewport shows an animated object where it was dragged, and a render where its keys put it."""
    if moment.frame != scene.frame_float:
        return []
    moved = [
        obj.name
        for obj in dict.fromkeys((*objects, moment.camera.original))
        if obj.animation_data
        and obj.matrix_basis != obj.evaluated_get(moment.depsgraph).matrix_basis
        and obj.visible_get(view_layer=layer)
    ]
    note = f"Moved but not keyed, so taken where a render shows them: {', '.join(moved[:10])}. Key them."
    return [note] if moved else []
