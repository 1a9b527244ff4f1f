"""The "Screen positions" panel and its sections."""

import bpy
from bpy.types import Context, Scene, UILayout

from ...api.screen.track import ShortTable
from ...formats.screen_settings import COMPOSITING_FORMATS
from ..context import scene_of
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, layout_of, pass_arguments
from . import overlay, state
from .cameras import OCTAVIEW_OT_export_camera
from .project import OCTAVIEW_OT_project
from .state import OctaviewScreenSettings, screen_panel


class _Panel(SidePanel[OctaviewScreenSettings]):
    def settings(self, scene: Scene) -> OctaviewScreenSettings:
        return screen_panel(scene)


class _Section(_Panel):
    bl_parent_id = "OCTAVIEW_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}


class OCTAVIEW_PT_screen(_Panel):
    bl_label = "Screen Positions"
    bl_order = 1

    def fill(self, layout: UILayout, panel: OctaviewScreenSettings) -> None:
        fields(layout, panel, "source")
        from_file = panel.source == "FILE"
        fields(
            layout, panel, *(("points_file", "points_space", "decimal") if from_file else ("points", "group"))
        )
        if panel.points == "pins" and not from_file:
            fields(layout, panel, "pin_order")
        fields(layout, panel, "coords", "span", *(("first", "last") if panel.span == "CUSTOM" else ()))
        fields(layout, panel, "visibility", *(("renderer",) if panel.visibility else ()), "overlay")
        if panel.overlay and (problem := overlay.problem(scene_of(bpy.context))):
            layout.label(text=problem, icon="ERROR", translate=False)
        if not draw_progress(layout, OCTAVIEW_OT_project):
            source = layout.enum_item_name(panel, "source", panel.source)
            big_row(layout).operator("octaview.project", text=f"Project {source}", icon="TRACKER")
        if state.last.table:
            _draw_table(layout.box().column(align=True), state.last.table)


def _draw_table(layout: UILayout, table: ShortTable) -> None:
    layout.label(text=table.heading, translate=False)
    for name, *values in table.rows:
        row = layout.split(factor=0.36)
        row.label(text=name, translate=False)
        row.label(text="  ".join(values), translate=False)
    if more := table.points - len(table.rows):
        layout.label(text=f"and {more:,} more: see Export")


class OCTAVIEW_PT_screen_export(_Section):
    bl_label = "Export"

    def fill(self, layout: UILayout, panel: OctaviewScreenSettings) -> None:
        fields(
            layout, panel, "format", "frame_offset" if panel.format in COMPOSITING_FORMATS else "indicators"
        )
        row = layout.row(align=True)
        pass_arguments(row.operator("octaview.project", text="Copy", icon="COPYDOWN"), clipboard=True)
        pass_arguments(
            row.operator("octaview.project", text="Text", icon="TEXT"), text_block="Screen positions"
        )
        row.operator("octaview.save_positions", text="Save", icon="EXPORT")


class OCTAVIEW_PT_screen_drawing(_Section):
    bl_label = "Annotation"

    def fill(self, layout: UILayout, panel: OctaviewScreenSettings) -> None:
        fields(layout, panel, "names", "numbers", "boxes", "arrows")
        fields(layout, panel, "background", *(() if panel.background else ("render",)))
        layout.operator("octaview.save_annotation", icon="RENDER_STILL")
        if state.last.picture:
            opener = layout.operator(
                "wm.path_open", text=f"Open {state.last.picture.name}", icon="IMAGE_DATA"
            )
            pass_arguments(opener, filepath=str(state.last.picture))


class OCTAVIEW_PT_screen_viewport(_Section):
    bl_label = "Unreal Viewport"

    def draw_header(self, context: Context) -> None:
        layout = layout_of(self)
        layout.prop(screen_panel(scene_of(context)), "use_viewport", text="")

    def fill(self, layout: UILayout, panel: OctaviewScreenSettings) -> None:
        layout.active = panel.use_viewport
        viewport = panel.viewport
        shared = viewport.split_screen != "none" or viewport.player > 1
        fields(
            layout, viewport, "width", "height", "aspect", "split_screen", *(("player",) if shared else ())
        )
        fields(layout, viewport, "viewport_relative")


class OCTAVIEW_PT_screen_camera(_Section):
    bl_label = "Unreal Camera"

    def fill(self, layout: UILayout, panel: OctaviewScreenSettings) -> None:
        layout.label(text="Copy to Unreal")
        row = layout.row(align=True)
        for value in ("location", "rotation"):
            pass_arguments(
                row.operator("octaview.copy_for_unreal", text=value.title(), icon="COPYDOWN"), value=value
            )
        if not draw_progress(layout, OCTAVIEW_OT_export_camera):
            row = layout.row(align=True)
            for text, format in (("Save FBX", "fbx"), ("Save JSON", "unreal")):
                pass_arguments(row.operator("octaview.save_camera", text=text, icon="EXPORT"), format=format)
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
