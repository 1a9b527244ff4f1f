"""The selection's bounds and view directions, drawn in the viewport."""

import bpy
import gpu
from bpy.types import SpaceView3D
from gpu_extras.batch import batch_for_shader

from ...api.impostor.forecasting import forget_forecast, preview_lines
from ...errors import OctaviewError
from ..context import layer_of, scene_of, system_preferences
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import is_busy
from .state import bake_panel, panel_settings

_COLOUR = (1.0, 0.65, 0.1, 1.0)
_draw_handlers: list[object] = []


def _draw() -> None:
    scene = scene_of(bpy.context)
    if not bake_panel(scene).preview:
        return
    try:
        lines = preview_lines(layer_of(bpy.context), panel_settings(scene))
    except OctaviewError:  # the panel says what is wrong with the settings
        return
    if lines is None:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for points, width in ((lines.bounds, 1.0), (lines.spokes, 2.5)):
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * system_preferences().pixel_size)
        shader.uniform_float("color", _COLOUR)
        batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def _after_change(*_: object) -> None:
    if not is_busy():  # a Cycles bake has its own nodes in the materials
        forget_forecast()


_HANDLERS: Handlers = dict.fromkeys(
    ("depsgraph_update_post", "frame_change_post", "load_post", "undo_post", "redo_post"), _after_change
)


def register() -> None:
    _draw_handlers.append(SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
