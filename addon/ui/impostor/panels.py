"""The panels."""

from pathlib import Path
from typing import Any

import bpy

from ..running import draw_progress
from .bake import OCTAVIEW_OT_bake


class OCTAVIEW_PT_impostor(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Octaview"
    bl_label = "Impostor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        panel = context.scene.octaview_bake
        layout.menu("OCTAVIEW_MT_presets", icon="PRESET")
        frames = ("views", "elevation") if panel.layout == "ring" else ("grid",)
        for name in ("layout", *frames, "size", "samples", "renderer", "alpha", "maps", "directory"):
            layout.column().prop(panel, name)
        if not draw_progress(layout, OCTAVIEW_OT_bake):
            button = layout.row()
            button.scale_y = 1.4
            button.operator("octaview.bake", icon="RENDER_STILL")
        if panel.last_sidecar:
            folder = Path(panel.last_sidecar).parent
            layout.operator("wm.path_open", text=f"Open {folder.name}", icon="FILE_FOLDER").filepath = str(
                folder
            )


CLASSES = (OCTAVIEW_PT_impostor,)
