"""The "Swap by Distance" section of the Impostor panel."""

from bpy.types import UILayout

from ..layout import fields
from .panels import Section
from .state import OctaviewBakeSettings


class OCTAVIEW_PT_impostor_swap(Section):
    bl_label = "Swap by Distance"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "swap_distance")
        column = layout.column(align=True)
        column.operator("octaview.swap", icon="VIEW_CAMERA")
        column.operator("octaview.unswap", icon="LOOP_BACK")
