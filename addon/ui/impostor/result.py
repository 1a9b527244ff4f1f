"""What can be done with a baked impostor: check it, export it, and swap distant objects for it."""

from typing import Any

import bpy

from ... import api
from ...api.impostor.exporting import export_steps
from ...api.impostor.placing import swap_with_notes
from ...errors import OctaviewError
from ...formats.impostor.report import Report, report_paths
from ...settings.check import CheckSettings
from ...steps import Steps
from ..running import StepsOperator
from .bake import has_last_bake
from .last import objects_of, sidecar_of


class _OnLastBake(StepsOperator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return has_last_bake(cls, context)


class OCTAVIEW_OT_check(_OnLastBake):
    """Compare the last impostor with its source from many directions, and open the report"""

    bl_idname = "octaview.check"
    bl_label = "Quality Report"

    def steps(self, context: Any) -> Steps[Report]:
        impostor = api.Impostor.open(sidecar_of(context.scene.octaview_bake.last))
        return api.check_steps(impostor, objects_of(context.scene), CheckSettings(), impostor.path.parent)

    def show(self, context: Any, result: Report) -> None:
        page = report_paths(sidecar_of(context.scene.octaview_bake.last).parent, result.name)[1]
        self.report({"INFO"}, f"{result.levels['best']['wrong_pixels']:.1%} wrong pixels at best. See {page}")
        if self.options.is_invoke:
            bpy.ops.wm.url_open(url=page.as_uri())


class OCTAVIEW_OT_export(_OnLastBake):
    """Write the chosen targets for the last impostor, without baking it again"""

    bl_idname = "octaview.export"
    bl_label = "Export Last Bake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not context.scene.octaview_bake.target:
            cls.poll_message_set("No target is chosen. Choose one or more above")
            return False
        return super().poll(context)

    def steps(self, context: Any) -> Steps[api.Impostor]:
        panel = context.scene.octaview_bake
        return export_steps(api.Impostor.open(sidecar_of(panel.last)), list(panel.target), panel.quality)

    def show(self, context: Any, result: api.Impostor) -> None:
        self.report({"INFO"}, f"Exported to {result.path.parent}")
        for note in result.notes:
            self.report({"WARNING"}, note)


class OCTAVIEW_OT_swap(bpy.types.Operator):
    """Show impostors in place of the selected objects, their linked duplicates and their Geometry Nodes \
scatters, beyond a distance from the active camera"""

    bl_idname = "octaview.swap"
    bl_label = "Swap Distant"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        for problem, applies in (
            ("The scene has no active camera to measure from. Add one", not context.scene.camera),
            (
                "Nothing is selected. Select a baked object, or a scatter of it",
                not context.view_layer.objects.selected,
            ),
            ("Leave Edit Mode first", context.mode.startswith("EDIT")),
        ):
            if applies:
                cls.poll_message_set(problem)
                return False
        return True

    def execute(self, context: Any) -> set[Any]:
        try:
            changed, notes = swap_with_notes(
                list(context.view_layer.objects.selected), context.scene.octaview_bake.swap_distance or None
            )
        except OctaviewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Objects that now swap by distance: {len(changed)}")
        for note in notes:
            self.report({"WARNING"}, note)
        return {"FINISHED"}


class OCTAVIEW_OT_unswap(bpy.types.Operator):
    """Show the full objects again at any distance, in the whole scene"""

    bl_idname = "octaview.unswap"
    bl_label = "Restore All"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[Any]:
        self.report({"INFO"}, f"Objects restored: {len(api.unswap())}")
        return {"FINISHED"}


CLASSES = (OCTAVIEW_OT_check, OCTAVIEW_OT_export, OCTAVIEW_OT_swap, OCTAVIEW_OT_unswap)
