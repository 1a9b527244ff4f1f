"""The "Last Bake" section of the Impostor panel."""

import json

import bpy
from bpy.types import Context, UILayout

from ...api.impostor.distance_swap import distance_for
from ...api.impostor.handle import viewer_path
from ...api.impostor.last_bake import albedo_of, sidecar_of
from ...api.impostor.live_swaps import length
from ...errors import OctaviewError
from ..context import scene_of
from ..jobs import draw_progress
from ..layout import facts, paragraph, pass_arguments
from .panels import Section
from .result import OCTAVIEW_OT_check, OCTAVIEW_OT_export
from .state import OctaviewBakeSettings, atlas_icon, bake_panel
from .verdict import draw_verdict


class OCTAVIEW_PT_impostor_result(Section):
    bl_label = "Last Bake"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(bake_panel(scene_of(context)).last.sidecar)

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        last, sidecar, scene = panel.last, sidecar_of(panel.last), scene_of(bpy.context)
        layout.label(text=sidecar.parent.name, icon="IMAGE_DATA", translate=False)
        draw_verdict(layout, last)
        layout.template_icon(atlas_icon(str(albedo_of(last))), scale=6)
        try:
            distance = f"from {length(distance_for(last.radius, last.frame_texels, scene), scene)}"
        except OctaviewError:
            distance = "No usable camera"
        facts(layout, {**json.loads(last.summary), "Your Camera": distance})
        for note in last.notes.splitlines():
            row = layout.box().row()
            row.label(icon="ERROR")
            paragraph(row, note, indent=6)
        if draw_progress(layout, OCTAVIEW_OT_check) or draw_progress(layout, OCTAVIEW_OT_export):
            return
        column = layout.column(align=True)
        row = column.row(align=True)
        folder = row.operator("wm.path_open", text="Folder", icon="FILE_FOLDER")
        pass_arguments(folder, filepath=str(sidecar.parent))
        row.operator("octaview.check", text="Report", icon="VIEWZOOM")
        row = column.row(align=True)
        row.operator("octaview.rebake", icon="FILE_REFRESH")
        row.operator("octaview.export", text="Export", icon="EXPORT")
        if (viewer := viewer_path(sidecar)).exists():
            pass_arguments(
                column.operator("wm.url_open", text="Open Viewer", icon="URL"), url=viewer.as_uri()
            )
