"""What can be done with a baked impostor: check it and export it."""

from functools import partial

import bpy
from bpy.types import Context

from ...api.impostor.checking import PublishedReport, publish_report_steps
from ...api.impostor.exporting import export_steps
from ...api.impostor.handle import Baked, Impostor
from ...api.impostor.last_bake import keep_verdict, objects_of, sidecar_of
from ...steps import Steps
from ..context import scene_of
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


CLASSES = (OCTAVIEW_OT_check, OCTAVIEW_OT_export)
