"""Handlers that keep the impostors in a file right while the user works on it."""

from dataclasses import replace
from typing import Any

import bpy

from ...api.impostor.placing import follow_applied_transforms, release_needed_objects
from ...blender.impostor.bounces import raise_bounces
from ...blender.impostor.moved_projects import adopter
from ...blender.impostor.record import records
from ..running import is_busy
from .last import note_names

_SECONDS_TO_SETTLE = 1.0


@bpy.app.handlers.persistent
def _after_edit(scene: Any, depsgraph: Any) -> None:
    if is_busy() or scene != bpy.context.scene:
        return
    if depsgraph.id_type_updated("MESH"):
        changed = (update.id.original for update in depsgraph.updates)
        follow_applied_transforms([block for block in changed if isinstance(block, bpy.types.Mesh)])
    if any(map(depsgraph.id_type_updated, ("COLLECTION", "PARTICLE"))):
        raise_bounces(scene)
    # Finding who uses what reads the whole file, so it waits until the edits pause.
    if bpy.context.mode == "OBJECT" and depsgraph.id_type_updated("OBJECT"):
        _cancel_timer()
        bpy.app.timers.register(_after_pause, first_interval=_SECONDS_TO_SETTLE)


def _after_pause() -> None:
    if not (is_busy() or bpy.app.is_job_running("RENDER")):
        release_needed_objects()


def _cancel_timer() -> None:
    if bpy.app.timers.is_registered(_after_pause):
        bpy.app.timers.unregister(_after_pause)


@bpy.app.handlers.persistent
def _before_render(scene: Any, *_: Any) -> None:
    raise_bounces(scene)
    _after_pause()


@bpy.app.handlers.persistent
def _before_save(path: str, *_: Any) -> None:
    _after_pause()
    for mesh, record in records().items():
        if not (record.blend or mesh.library) and (blend := adopter(record.sidecar, path)):
            replace(record, blend=blend).store(mesh)
    scene: Any
    for scene in bpy.data.scenes:
        last = scene.octaview_bake.last
        if last.sidecar and not (last.blend or scene.library):
            last.blend = adopter(last.sidecar, path)
        note_names(scene)
        raise_bounces(scene)


@bpy.app.handlers.persistent
def _after_load(*_: Any) -> None:
    for scene in bpy.data.scenes:
        note_names(scene)


_HANDLERS = {
    "depsgraph_update_post": _after_edit,
    "render_init": _before_render,
    "save_pre": _before_save,
    "load_post": _after_load,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    _cancel_timer()
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
