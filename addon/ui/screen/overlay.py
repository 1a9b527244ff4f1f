"""When the live overlay is drawn in 3D viewports, and with which settings."""

import time

import bpy
from bpy.types import Depsgraph, Region, Scene, SpaceView3D

from ...api.screen.overlay import Overlay, OverlayRequest
from ...errors import OctaviewError
from ...formats.screen_settings import AnnotationSettings, ProjectSettings
from ..context import scene_of
from ..handlers import Handlers, add_handlers, cancel_timer, remove_handlers
from ..properties import values_of
from . import state
from .state import OctaviewScreenSettings, screen_panel

_SECONDS_TO_SETTLE = 0.2
_overlay = Overlay()
_drawn_at: dict[int, float] = {}  # by region
_problems: dict[int, str] = {}  # by scene
_draw_handlers: list[object] = []


def problem(scene: Scene) -> str:
    """Why the overlay could not be drawn last time, if it could not."""
    return _problems.get(scene.session_uid, "")


def _draw() -> None:
    context = bpy.context
    scene, space, region = scene_of(context), context.space_data, context.region
    assert isinstance(space, SpaceView3D) and region
    panel = screen_panel(scene)
    if not (panel.overlay and space.overlay.show_overlays):
        return
    _problems.clear()
    try:
        _overlay.draw(context, _request(panel), draft=panel.source == "SELECTION" and _in_motion(region))
    except OctaviewError as error:
        _problems[scene.session_uid] = str(error)


def _request(panel: OctaviewScreenSettings) -> OverlayRequest:
    return OverlayRequest(
        ProjectSettings(**values_of(panel, ProjectSettings)),
        AnnotationSettings(**values_of(panel, AnnotationSettings)),
        state.panel_viewport(panel),
        None if panel.source == "SELECTION" else panel.points_file,
    )


def _in_motion(region: Region) -> bool:
    """Whether this redraw follows closely on the last. If so, an exact one follows once all is still."""
    now, last = time.monotonic(), _drawn_at.get(region.as_pointer(), 0.0)
    _drawn_at[region.as_pointer()] = now
    if now - last > _SECONDS_TO_SETTLE:
        return False
    if not bpy.app.timers.is_registered(_settle):
        bpy.app.timers.register(_settle, first_interval=_SECONDS_TO_SETTLE)
    return True


def _settle() -> float | None:
    if time.monotonic() - max(_drawn_at.values()) <= _SECONDS_TO_SETTLE:
        return _SECONDS_TO_SETTLE / 2
    state.redraw()
    return None


def _after_change(scene: Scene, depsgraph: Depsgraph) -> None:
    if screen_panel(scene).overlay:
        _overlay.notice(depsgraph)
    elif depsgraph.mode == "VIEWPORT":
        _overlay.forget()


def _forget(*_: object) -> None:
    _overlay.forget()


_HANDLERS: Handlers = {
    **dict.fromkeys(("depsgraph_update_post", "frame_change_post"), _after_change),
    **dict.fromkeys(("load_pre", "undo_pre", "redo_pre"), _forget),
}


def register() -> None:
    _draw_handlers.append(SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
    cancel_timer(_settle)
    _overlay.forget()
