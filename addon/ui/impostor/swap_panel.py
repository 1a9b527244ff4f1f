"""The "Swap by Distance" section of the Impostor panel."""

from contextlib import suppress
from dataclasses import dataclass, field

import bpy
from bpy.types import Scene, UILayout

from ...api.impostor.distance_swap import distance_for
from ...api.impostor.live_swaps import Swap, clip_warning, length, swaps, switched_counts
from ...errors import OctaviewError
from ..context import scene_of
from ..handlers import Handlers, add_handlers, cancel_timer, remove_handlers
from ..jobs import is_busy, redraw_panels
from ..layout import facts, fields, paragraph, pass_arguments
from .panels import Section
from .state import OctaviewBakeSettings

_SECONDS_TO_SETTLE = 0.3


@dataclass
class _Counts:
    """Counting walks every instance, so it waits until this section is drawn and the edits pause."""

    switched: dict[str, int] = field(default_factory=dict)
    is_stale: bool = True


_counts = _Counts()


class OCTAVIEW_PT_impostor_swap(Section):
    bl_label = "Swap by Distance"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        scene, live = scene_of(bpy.context), swaps()
        if not live:
            _draw_first_settings(layout, panel, scene)
        elif _counts.is_stale and not bpy.app.timers.is_registered(_recount):
            bpy.app.timers.register(_recount, first_interval=_SECONDS_TO_SETTLE)
        for swap in live:
            _draw_swap(layout.box(), swap, scene)
        column = layout.column(align=True)
        pass_arguments(column.operator("octaview.swap", icon="VIEW_CAMERA"), keep_settings=bool(live))
        column.operator("octaview.unswap", icon="LOOP_BACK")


def _draw_first_settings(layout: UILayout, panel: OctaviewBakeSettings, scene: Scene) -> None:
    fields(layout, panel, "swap_distance")
    if not panel.swap_distance and panel.last.sidecar:
        with suppress(OctaviewError):
            distance = distance_for(panel.last.radius, panel.last.frame_texels, scene)
            facts(layout, {"Automatic": length(distance, scene)})
    fields(layout, panel, "swap_cycles")


def _draw_swap(layout: UILayout, swap: Swap, scene: Scene) -> None:
    layout.label(text=swap.name, icon="OUTLINER_OB_MESH", translate=False)
    column = layout.column()
    column.use_property_decorate = True
    column.prop(swap.distance_socket, "default_value", text="Distance")
    column.prop(swap.cycles_socket, "default_value", text="Cycles Renders")
    facts(layout, {"Switched": f"{_counts.switched.get(swap.tree.name, 0):,}"})
    if warning := clip_warning(swap, scene):
        row = layout.row()
        row.label(icon="ERROR")
        paragraph(row, warning, indent=8)


def _recount() -> None:
    if not is_busy():
        _counts.switched, _counts.is_stale = switched_counts(scene_of(bpy.context)), False
        redraw_panels()


def _outdate(*_: object) -> None:
    _counts.is_stale = True
    cancel_timer(_recount)


_HANDLERS: Handlers = dict.fromkeys(("depsgraph_update_post", "frame_change_post", "load_post"), _outdate)


def register() -> None:
    add_handlers(_HANDLERS)


def unregister() -> None:
    cancel_timer(_recount)
    remove_handlers(_HANDLERS)
