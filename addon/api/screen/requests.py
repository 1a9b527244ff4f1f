"""What `project` and `export_camera` share: the scene, the frames, and notes on what may mislead."""

from pathlib import Path

import bpy
from bpy.types import Scene, ViewLayer

from ...blender.scene.notes import script_notes, simulation_notes
from ...blender.scene.opening import open_blend
from ...blender.typed import current_layer, current_scene
from ...errors import UsageError
from ...settings.frames import checked_frames, parse_frames

Frames = str | int | range | None


def open_scene(file: Path, *, run_scripts: bool) -> Scene:
    """Replace the open file with a .blend, and give the scene that it was saved in."""
    open_blend(file, run_scripts=run_scripts)
    return current_scene()


def scene_and_layer(scene: Scene | None) -> tuple[Scene, ViewLayer]:
    if scene is None or scene == current_scene():
        current_layer().update()  # objects that a script has just linked are in no view layer until then
        return current_scene(), current_layer()
    return scene, scene.view_layers[0]


def frames_of(scene: Scene, frames: Frames, *, is_animation: bool = False) -> range:
    """The scene's own range is "all". None is that for an animation, and else the current frame."""
    if frames is None:
        frames = "all" if is_animation else scene.frame_current
    if isinstance(frames, int):
        frames = range(frames, frames + 1)
    elif isinstance(frames, str):
        whole = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
        frames = whole if frames.strip().lower() == "all" else parse_frames(frames)
    if not isinstance(frames, range):
        raise UsageError(f"frames must be a number, a range or text such as '1-250', not {frames!r}.")
    return checked_frames(frames)


def scene_notes(scene: Scene) -> list[str]:
    notes = [*script_notes("allow them (--run-scripts)"), *simulation_notes(scene)]
    lost = [library.filepath for library in bpy.data.libraries if library.is_missing]
    if lost:
        notes.append(f"Linked objects have no geometry, because these files are missing: {', '.join(lost)}.")
    return notes
