"""The "Doctor" section of the side panel."""

import bpy
from bpy.types import Context, Panel

from ..api.diagnosis import Diagnosis, doctor
from .context import window_manager
from .layout import SidePanel, layout_of, paragraph
from .operators import ReportingOperator

_last: list[Diagnosis] = []


class OCTAVIEW_OT_doctor(ReportingOperator):
    """Test the graphics driver, and copy the result and the versions for a bug report"""

    bl_idname = "octaview.doctor"
    bl_label = "Test and Copy Report"

    def run(self, context: Context) -> None:
        diagnosis = doctor()
        _last[:] = [diagnosis]
        window_manager().clipboard = diagnosis.text()
        self.report({"INFO" if diagnosis.passed else "WARNING"}, f"Copied the report. {diagnosis.verdict}")


class OCTAVIEW_PT_doctor(Panel):
    bl_space_type = SidePanel.bl_space_type
    bl_region_type = SidePanel.bl_region_type
    bl_category = SidePanel.bl_category
    bl_label = "Doctor"
    bl_order = 4
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator(OCTAVIEW_OT_doctor.bl_idname, icon="COPYDOWN")
        for diagnosis in _last:
            column = layout.box().column(align=True)
            for name, problem in diagnosis.problems.items():
                column.label(text=name, icon="ERROR" if problem else "CHECKMARK", translate=False)
            paragraph(column, diagnosis.verdict)


_CLASSES = (OCTAVIEW_OT_doctor, OCTAVIEW_PT_doctor)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    _last.clear()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
