"""Swap distant objects for their impostors, and restore them."""

from typing import TYPE_CHECKING

from bpy import props
from bpy.types import Context

from ...api.impostor.distance_swap import swap_with_notes, unswap
from ...api.impostor.live_swaps import clip_warning, swap_summaries, swaps
from ..context import has_selection, scene_of, selection
from ..operators import ReportingOperator
from .state import bake_panel


class OCTAVIEW_OT_swap(ReportingOperator):
    """Show impostors in place of the selected objects, their copies and their instances, beyond a distance \
from the active camera"""

    bl_idname = "octaview.swap"
    bl_label = "Swap Distant"
    bl_options = {"UNDO"}
    __annotations__ = {
        "keep_settings": props.BoolProperty(
            description="Leave the panel's first settings aside, and let each impostor keep its own",
            options={"HIDDEN", "SKIP_SAVE"},
        )
    }
    if TYPE_CHECKING:
        keep_settings: bool

    @classmethod
    def poll(cls, context: Context) -> bool:
        for problem, applies in (
            ("The scene has no active camera to measure from. Add one", not scene_of(context).camera),
            (
                "Nothing is selected. Select a baked object, or what instances it",
                not has_selection(context),
            ),
            ("Leave Edit Mode first", context.mode.startswith("EDIT")),
        ):
            if applies:
                cls.poll_message_set(problem)
                return False
        return True

    def run(self, context: Context) -> None:
        scene, keep = scene_of(context), self.keep_settings
        panel = bake_panel(scene)
        distance, cycles = (None, False) if keep else (panel.swap_distance, panel.swap_cycles)
        changed, notes = swap_with_notes(selection(context), distance, cycles, keep_settings=keep)
        if changed:
            self.report({"INFO"}, " ".join(swap_summaries(scene)))
        self.report_notes([*notes, *filter(None, (clip_warning(each, scene) for each in swaps()))])


class OCTAVIEW_OT_unswap(ReportingOperator):
    """Show the full objects again at any distance, in the whole scene"""

    bl_idname = "octaview.unswap"
    bl_label = "Restore All"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Objects restored: {len(unswap())}")


CLASSES = (OCTAVIEW_OT_swap, OCTAVIEW_OT_unswap)
