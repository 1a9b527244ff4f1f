"""The handlers that call on the API's upkeep of the impostors in the open file."""

import bpy
from bpy.types import Depsgraph, Scene, SpaceView3D

from ...api.impostor import upkeep
from ...api.impostor.last_bake import note_names
from ..context import viewports
from ..handlers import Handlers, add_handlers, cancel_timer, remove_handlers
from ..jobs import is_busy
from .state import bake_panel

_SECONDS_TO_SETTLE, _SECONDS_TO_NOTICE = 1.0, 0.5


def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_busy() or scene != bpy.context.scene:
        return
    upkeep.follow_edit(scene, depsgraph)
    # Finding who uses what reads the whole file, so it waits until the edits pause.
    if bpy.context.mode == "OBJECT" and depsgraph.id_type_updated("OBJECT"):
        cancel_timer(_after_pause)
        bpy.app.timers.register(_after_pause, first_interval=_SECONDS_TO_SETTLE)


def _after_pause() -> None:
    if not (is_busy() or bpy.app.is_job_running("RENDER")):
        upkeep.release_needed_objects()


def _watch_shading() -> float:
    """No handler tells of a change of shading."""
    if not (is_busy() or bpy.app.is_job_running("RENDER")):
        shadings = (
            view.shading.type for area in viewports() if isinstance(view := area.spaces.active, SpaceView3D)
        )
        upkeep.follow_shading(is_rendered="RENDERED" in shadings)
    return _SECONDS_TO_NOTICE


def _before_render(scene: Scene, *_: object) -> None:
    if upkeep.is_users(scene):
        upkeep.prepare_render(scene)
        _after_pause()


def _before_save(path: str, *_: object) -> None:
    _after_pause()
    upkeep.prepare_save(path, {scene: bake_panel(scene).last for scene in bpy.data.scenes})


def _after_load(*_: object) -> None:
    for scene in bpy.data.scenes:
        note_names(scene, bake_panel(scene).last)


_HANDLERS: Handlers = {
    "depsgraph_update_post": _after_edit,
    "render_init": _before_render,
    "save_pre": _before_save,
    "load_post": _after_load,
}


def register() -> None:
    add_handlers(_HANDLERS)
    bpy.app.timers.register(_watch_shading, persistent=True)


def unregister() -> None:
    cancel_timer(_after_pause)
    cancel_timer(_watch_shading)
    remove_handlers(_HANDLERS)
