"""What can be done with a baked impostor: check it, export it, and swap distant objects for it."""

from functools import partial

import bpy
from bpy.types import Context

from ...api.impostor.checking import PublishedReport, publish_report_steps
from ...api.impostor.distance_swap import swap_with_notes, unswap
from ...api.impostor.exporting import export_steps
from ...api.impostor.handle import Baked, Impostor
from ...api.impostor.last_bake import keep_verdict, objects_of, sidecar_of
from ...steps import Steps
from ..context import has_selection, scene_of, selection
from ..operators import ReportingOperator
from ..running import StepsOperator
from .bake import has_last_bake
from .state import bake_panel


class OCTAVIEW_OT_check(StepsOperator[PublishedReport]):
    """Compare the last impostor with its source from many directions, and open the report"""

    bl_idname = "octaview.check"
    bl_label = "Quality Report"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_last_bake(cls, context)

    def steps(self, context: Context) -> Steps[PublishedReport]:
        scene = scene_of(context)
        last = bake_panel(scene).last
        return publish_report_steps(Impostor.open(sidecar_of(last)), objects_of(scene, last))

    def show(self, context: Context, result: PublishedReport) -> None:
        keep_verdict(bake_panel(scene_of(context)).last, result.verdict)
        self.report_notes(result.notes)
        if result.page:
            self.report({"INFO"}, f"Wrote {result.page}")
        # Last, so that the status bar shows it.
        self.report({"INFO" if result.verdict.grade == "good" else "WARNING"}, result.verdict.text)
        if result.page and self.options.is_invoke:
            bpy.ops.wm.url_open(url=result.page.as_uri())


class OCTAVIEW_OT_export(StepsOperator[Baked]):
    """Write the chosen targets for the last impostor, without baking it again"""

    bl_idname = "octaview.export"
    bl_label = "Export Last Bake"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not bake_panel(scene_of(context)).target:
            cls.poll_message_set("No target is chosen. Choose one or more under Impostor > Target")
            return False
        return has_last_bake(cls, context)

    def steps(self, context: Context) -> Steps[Baked]:
        panel = bake_panel(scene_of(context))
        impostor, objects = (
            Impostor.open(sidecar_of(panel.last)),
            partial(objects_of, scene_of(context), panel.last),
        )
        self._shipped = impostor.sidecar.shipped_quality
        return export_steps(impostor, list(panel.target), panel.quality, last_baked=objects)

    def show(self, context: Context, result: Baked) -> None:
        last = bake_panel(scene_of(context)).last
        if Impostor.open(sidecar_of(last)).sidecar.shipped_quality != self._shipped:
            keep_verdict(last, None)  # it was of another level
        self.report({"INFO"}, f"Exported to {result.path.parent}")
        self.report_notes(result.notes)


class OCTAVIEW_OT_swap(ReportingOperator):
    """Show impostors in place of the selected objects, their linked duplicates and their Geometry Nodes \
scatters, beyond a distance from the active camera"""

    bl_idname = "octaview.swap"
    bl_label = "Swap Distant"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        for problem, applies in (
            ("The scene has no active camera to measure from. Add one", not scene_of(context).camera),
            (
                "Nothing is selected. Select a baked object, or a scatter of it",
                not has_selection(context),
            ),
            ("Leave Edit Mode first", context.mode.startswith("EDIT")),
        ):
            if applies:
                cls.poll_message_set(problem)
                return False
        return True

    def run(self, context: Context) -> None:
        changed, notes = swap_with_notes(
            selection(context), bake_panel(scene_of(context)).swap_distance or None
        )
        self.report({"INFO"}, f"Objects that now swap by distance: {len(changed)}")
        self.report_notes(notes)


class OCTAVIEW_OT_unswap(ReportingOperator):
    """Show the full objects again at any distance, in the whole scene"""

    bl_idname = "octaview.unswap"
    bl_label = "Restore All"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Objects restored: {len(unswap())}")


CLASSES = (OCTAVIEW_OT_check, OCTAVIEW_OT_export, OCTAVIEW_OT_swap, OCTAVIEW_OT_unswap)
