"""The panels."""

from typing import Any

from ..layout import SidePanel, big_button, fields
from ..running import draw_progress
from . import overlay, state
from .cameras import OCTAVIEW_OT_export_camera
from .project import OCTAVIEW_OT_project


class _Panel(SidePanel):
    settings = "octaview_screen"


class _Section(_Panel):
    bl_parent_id = "OCTAVIEW_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}


class OCTAVIEW_PT_screen(_Panel):
    bl_label = "Screen positions"

    def fill(self, layout: Any, panel: Any) -> None:
        layout.row().prop(panel, "source", expand=True)
        from_file = panel.source == "FILE"
        fields(
            layout, panel, *(("points_file", "points_space", "decimal") if from_file else ("points", "group"))
        )
        fields(layout, panel, "coords", "span", *(("first", "last") if panel.span == "CUSTOM" else ()))
        fields(layout, panel, "visibility", *["renderer"] * panel.visibility, "overlay")
        if panel.overlay and overlay.problem(panel.id_data):
            layout.label(text=overlay.problem(panel.id_data), icon="ERROR", translate=False)
        if not draw_progress(layout, OCTAVIEW_OT_project):
            big_button(
                layout,
                "octaview.project",
                text=f"Project {layout.enum_item_name(panel, 'source', panel.source)}",
                icon="TRACKER",
            )
        if state.last.heading:
            _draw_result(layout.box().column(align=True))


def _draw_result(layout: Any) -> None:
    layout.label(text=state.last.heading, translate=False)
    for name, *values in state.last.rows:
        row = layout.split(factor=0.36)
        row.label(text=name, translate=False)
        row.label(text="  ".join(values), translate=False)
    if state.last.more:
        layout.label(text=f"and {state.last.more:,} more: see Export")


class OCTAVIEW_PT_screen_export(_Section):
    bl_label = "Export"

    def fill(self, layout: Any, panel: Any) -> None:
        fields(layout, panel, "format", "indicators")
        row = layout.row(align=True)
        row.operator("octaview.project", text="Copy", icon="COPYDOWN").clipboard = True
        row.operator("octaview.project", text="Text", icon="TEXT").text_block = "Screen positions"
        row.operator("octaview.save_positions", text="Save", icon="EXPORT")


class OCTAVIEW_PT_screen_drawing(_Section):
    bl_label = "Annotation"

    def fill(self, layout: Any, panel: Any) -> None:
        fields(layout, panel, "names", "numbers", "boxes", "arrows")
        fields(layout, panel, "background", *(() if panel.background else ("render",)))
        layout.operator("octaview.save_annotation", icon="RENDER_STILL")
        if state.last.picture:
            opener = layout.operator(
                "wm.path_open", text=f"Open {state.last.picture.name}", icon="IMAGE_DATA"
            )
            opener.filepath = str(state.last.picture)


class OCTAVIEW_PT_screen_viewport(_Section):
    bl_label = "Unreal Viewport"

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.octaview_screen, "use_viewport", text="")

    def fill(self, layout: Any, panel: Any) -> None:
        layout.active = panel.use_viewport
        viewport = panel.viewport
        shared = viewport.split_screen != "none" or viewport.player > 1
        fields(layout, viewport, "width", "height", "aspect", "split_screen", *["player"] * shared)
        fields(layout, viewport, "viewport_relative")


class OCTAVIEW_PT_screen_camera(_Section):
    bl_label = "Unreal Camera"

    def fill(self, layout: Any, panel: Any) -> None:
        layout.label(text="Copy to Unreal")
        row = layout.row(align=True)
        for value in ("location", "rotation"):
            row.operator("octaview.copy_for_unreal", text=value.title(), icon="COPYDOWN").value = value
        if not draw_progress(layout, OCTAVIEW_OT_export_camera):
            layout.operator("octaview.save_camera", icon="EXPORT")
        layout.separator()
        layout.operator("octaview.paste_from_unreal", icon="PASTEDOWN")
        fields(layout, panel.unreal_camera, "location", "roll", "pitch", "yaw", "fov", "ortho_width")
        layout.operator("octaview.camera_from_unreal", icon="OUTLINER_OB_CAMERA")


CLASSES = (
    OCTAVIEW_PT_screen,
    OCTAVIEW_PT_screen_export,
    OCTAVIEW_PT_screen_drawing,
    OCTAVIEW_PT_screen_viewport,
    OCTAVIEW_PT_screen_camera,
)
