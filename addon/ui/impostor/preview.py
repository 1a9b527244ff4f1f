"""The forecast for the selection, and its bounds and view directions drawn in the viewport."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...atlas.layout import AtlasLayout
from ...blender.bake.forecast import Forecast, forecast
from ...blender.bake.selection import with_members
from ...core.impostor.directions import cell_directions
from ..running import is_busy

_CIRCLE = np.linspace(0, 2 * np.pi, 65).repeat(2)[1:-1]
_COLOUR = (1.0, 0.65, 0.1, 1.0)
_FORGETTING = ("depsgraph_update_post", "frame_change_post", "load_post", "undo_post", "redo_post")
_known: dict[tuple[int, ...], Forecast] = {}
_draw_handlers: list[Any] = []


def selection_forecast(context: Any) -> Forecast:
    selected = list(context.view_layer.objects.selected)
    key = tuple(obj.session_uid for obj in selected)
    if key not in _known:
        _known.clear()
        _known[key] = forecast(context.view_layer.depsgraph, with_members(context.view_layer, selected))
    return _known[key]


@bpy.app.handlers.persistent
def _forget(*_: Any) -> None:
    if not is_busy():  # a Cycles bake has its own nodes in the materials
        _known.clear()


def _draw() -> None:
    context: Any = bpy.context
    panel = context.scene.octaview_bake
    hull = selection_forecast(context).hull if panel.preview else None
    if hull is None:
        return
    flat = np.column_stack([np.cos(_CIRCLE), np.sin(_CIRCLE), 0 * _CIRCLE])
    circles = np.concatenate([np.roll(flat, turn, axis=1) for turn in range(3)])
    directions = cell_directions(
        AtlasLayout.from_settings(panel.layout, panel.grid, panel.size, panel.views, panel.elevation)
    )
    # Short spokes, because not every GPU draws points of a chosen size.
    spokes = (directions[:, None] * np.array([[1.0], [1.07]])).reshape(-1, 3)
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for points, width in ((circles, 1.0), (spokes, 2.5)):
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * context.preferences.system.pixel_size)
        shader.uniform_float("color", _COLOUR)
        batch_for_shader(shader, "LINES", {"pos": (hull.center + hull.radius * points).tolist()}).draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    _draw_handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    for name in _FORGETTING:
        getattr(bpy.app.handlers, name).append(_forget)


def unregister() -> None:
    for name in _FORGETTING:
        getattr(bpy.app.handlers, name).remove(_forget)
    bpy.types.SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
