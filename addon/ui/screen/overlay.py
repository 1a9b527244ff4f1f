"""The live overlay in 3D viewports."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...blender.scene.cameras import unit_scale
from ...blender.screen.live import LivePoints, live_drawing, region_view
from ...blender.screen.points import file_points
from ...blender.screen.shots import camera_shot
from ...core.camera.viewports import Rect
from ...core.screen import drawing
from ...core.screen.positions import NamedPoints, Shot
from ...errors import OctaviewError
from ...formats.screen_settings import AnnotationSettings, ProjectSettings
from ..properties import values_of
from . import state

_FONT = 0
_VIEWPORT_COLOUR = (1.0, 1.0, 1.0)
_SECONDS_TO_SETTLE = 0.2
_drawn_at: dict[int, float] = {}
_live = LivePoints()
_handles: list[Any] = []
_problems: dict[int, str] = {}


def problem(scene: Any) -> str:
    """Why the overlay could not be drawn last time, if it could not."""
    return _problems.get(scene.session_uid, "")


def figure(context: Any) -> drawing.Drawing:
    """What to draw in the context's region, in its pixels from the top-left."""
    scene, region, panel = context.scene, context.region, context.scene.octaview_screen
    depsgraph = context.evaluated_depsgraph_get()
    local = context.space_data.use_local_camera and context.space_data.camera
    camera = local or scene.camera
    shot = camera_shot(camera and camera.evaluated_get(depsgraph), scene, state.panel_viewport(panel))
    view = region_view(region, context.region_data, shot)
    scale = context.preferences.system.ui_scale
    blf.size(_FONT, drawing.TEXT_SIZE * scale)
    result = live_drawing(
        view,
        _uncovered(context),
        shot,
        _points(context, depsgraph),
        AnnotationSettings(**values_of(panel, AnnotationSettings)),
        panel.coords,
        scale,
        lambda text: blf.dimensions(_FONT, text)[0],
    )
    return _outlined(result, view.rect) if _shows_unreal_viewport(context, shot) else result


def _shows_unreal_viewport(context: Any, shot: Shot) -> bool:
    return shot.in_unreal and context.region_data.view_perspective == "CAMERA"


def _outlined(result: drawing.Drawing, rect: Rect) -> drawing.Drawing:
    return result._replace(
        segments=np.concatenate([drawing.outline(rect), result.segments]),
        colours=np.concatenate([[_VIEWPORT_COLOUR] * 4, result.colours]),
    )


def _uncovered(context: Any) -> Rect:
    """The region without the toolbar, side panel and headers that lie over it."""
    region = context.region
    left, top, right, bottom = 0, 0, region.width, region.height
    for other in context.area.regions:
        if min(other.width, other.height) <= 1:
            continue
        if other.alignment == "LEFT":
            left = max(left, other.x + other.width - region.x)
        elif other.alignment == "RIGHT":
            right = min(right, other.x - region.x)
        elif other.alignment == "TOP":
            top = max(top, region.y + region.height - other.y)
    return Rect(left, top, max(right - left, 1), max(bottom - top, 1))


def _in_motion(region: Any) -> bool:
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
    state.redraw(None, bpy.context)
    return None


def _points(context: Any, depsgraph: Any) -> NamedPoints:
    panel = context.scene.octaview_screen
    if panel.source == "SELECTION":
        selected = context.view_layer.objects.selected
        return _live.get(depsgraph, selected, panel.points, draft=_in_motion(context.region))
    path = state.file_path(panel.points_file)
    if path is None:
        raise OctaviewError("No points file is chosen.")
    settings = ProjectSettings(points_space=panel.points_space, decimal=panel.decimal)
    found = _file_points(path, path.exists() and path.stat().st_mtime_ns, settings, unit_scale(context.scene))
    if isinstance(found, str):
        raise OctaviewError(found)
    return found


@lru_cache(maxsize=1)
def _file_points(path: Path, _changed: int, settings: ProjectSettings, scale: float) -> NamedPoints | str:
    """A failure is kept too, or a large, broken file would be read at every redraw."""
    try:
        return file_points(path, settings, scale)
    except (OctaviewError, OSError) as error:
        return str(error)


def _draw() -> None:
    context: Any = bpy.context
    if not (context.scene.octaview_screen.overlay and context.space_data.overlay.show_overlays):
        return
    _problems.clear()
    try:
        result = figure(context)
    except OctaviewError as error:
        _problems[context.scene.session_uid] = str(error)
        return
    scale, height = context.preferences.system.ui_scale, context.region.height
    gpu.state.blend_set("ALPHA")
    _draw_lines(result, height, scale)
    _draw_labels(result.labels, height, scale)
    gpu.state.blend_set("NONE")


def _vertices(points: np.ndarray, height: int) -> Any:
    """Pixels from the top-left as the region's own positions (N, 3)."""
    x, y = points.reshape(-1, 2).T
    return np.column_stack([x, height - y, np.zeros(len(x))]).astype(np.float32)


def _draw_lines(result: drawing.Drawing, height: int, scale: float) -> None:
    if not len(result.segments):
        return
    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    positions = _vertices(result.segments, height)
    for width, brightness in ((drawing.OUTLINE_WIDTH, 0), (drawing.LINE_WIDTH, 1)):
        colours: Any = np.ones((len(positions), 4), np.float32)
        colours[:, :3] = np.repeat(result.colours * brightness, 2, axis=0)
        batch = batch_for_shader(shader, "LINES", {"pos": positions, "color": colours})
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * scale)
        batch.draw(shader)


def _draw_labels(labels: list[drawing.Label], height: int, scale: float) -> None:
    if not labels:
        return
    corners = np.array([label.rect.corners for label in labels])[
        :, [(0, 1), (2, 1), (2, 3), (0, 1), (2, 3), (0, 3)]
    ]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    batch = batch_for_shader(shader, "TRIS", {"pos": _vertices(corners, height)})
    shader.bind()
    shader.uniform_float("color", (0, 0, 0, drawing.PLATE_OPACITY))
    batch.draw(shader)
    for lines, rect, colour in labels:
        for number, line in enumerate(lines):
            baseline = (
                rect.y + (drawing.PADDING / 2 + (number + drawing.BASELINE) * drawing.LINE_HEIGHT) * scale
            )
            red, green, blue = (1, 1, 1) if number else colour
            blf.color(_FONT, red, green, blue, 1)
            blf.position(_FONT, round(rect.x + drawing.PADDING * scale), round(height - baseline), 0)
            blf.draw(_FONT, line)


@bpy.app.handlers.persistent
def _notice(scene: Any, depsgraph: Any) -> None:
    if scene.octaview_screen.overlay:
        _live.notice(depsgraph)
    elif depsgraph.mode == "VIEWPORT":
        _live.forget()


@bpy.app.handlers.persistent
def _forget(*_: Any) -> None:
    _live.forget()


def _hooks() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    changes = (handlers.depsgraph_update_post, handlers.frame_change_post)
    restarts = (handlers.load_pre, handlers.undo_pre, handlers.redo_pre)
    return [(hook, _notice) for hook in changes] + [(hook, _forget) for hook in restarts]


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))
    for hook, handler in _hooks():
        hook.append(handler)


def unregister() -> None:
    for hook, handler in _hooks():
        hook.remove(handler)
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    _live.forget()
