"""The panels."""

import json
import textwrap
from pathlib import PureWindowsPath
from typing import Any

import bpy

from ...api.impostor.placing import distance_for
from ...atlas.layout import LAYOUTS
from ...errors import OctaviewError
from ...targets.threejs import VIEWER
from ..layout import SidePanel, big_button, fields
from ..running import draw_progress
from . import state
from .bake import BakeOperator
from .last import sidecar_of
from .preview import selection_forecast
from .result import OCTAVIEW_OT_check, OCTAVIEW_OT_export

_PIXELS_PER_LETTER = 7


class _Panel(SidePanel):
    settings = "octaview_bake"


class _Section(_Panel):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_options = {"DEFAULT_CLOSED"}


def _facts(layout: Any, facts: dict[str, str]) -> None:
    column = layout.column(align=True)
    for name, value in facts.items():
        row = column.split(factor=0.4)
        left = row.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        row.label(text=value, translate=False)


def _paragraph(layout: Any, text: str, indent: int = 0) -> None:
    context: Any = bpy.context
    column = layout.column(align=True)
    column.scale_y = 0.8
    letters = context.region.width / (context.preferences.system.ui_scale * _PIXELS_PER_LETTER) - 4 - indent
    for line in textwrap.wrap(text, max(int(letters), 12)):
        column.label(text=line, translate=False)


class OCTAVIEW_PT_impostor(_Panel):
    bl_label = "Impostor"
    bl_order = 1

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.emboss = "NONE"
        layout.popover("OCTAVIEW_PT_presets", icon="PRESET", text="")

    def fill(self, layout: Any, panel: Any) -> None:
        grid = [] if panel.auto else ["grid"]
        cells = grid if LAYOUTS[panel.layout].is_octahedral else ["views", "elevation"]
        fields(layout, panel, "layout", *cells, "size", "preview")
        self._forecast(layout.box(), panel)
        if not draw_progress(layout, BakeOperator):
            big_button(layout, "octaview.bake", icon="RENDER_STILL").place = panel.place

    def _forecast(self, layout: Any, panel: Any) -> None:
        try:
            settings = state.panel_settings(panel.id_data)
        except OctaviewError as error:
            layout.alert = True
            _paragraph(layout, str(error))
            return
        expected = selection_forecast(bpy.context)
        megabytes = (
            settings.memory
            if settings.auto and settings.memory
            else settings.megabytes(emission=expected.emits)
        )
        automatic = "cycles" if expected.needs_cycles else "raster"
        facts = {
            "Each Frame": "Found by trial"
            if settings.auto
            else f"{settings.atlas_layout.cell_texels:.0f} px",
            "Memory": f"{'Up to ' * settings.auto}{megabytes:.3g} MB"
            if megabytes < 1000
            else f"{megabytes / 1024:.1f} GB",
            "Renderer": (automatic if settings.renderer == "auto" else settings.renderer).title(),
        }
        _facts(layout, facts)
        if expected.needs_cycles and settings.renderer != "cycles":
            layout.alert = settings.renderer == "raster"
            _paragraph(layout, f"It needs Cycles: {expected.needs_cycles}.")


class OCTAVIEW_PT_impostor_result(_Section):
    bl_label = "Last Bake"
    bl_options: set[Any] = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.octaview_bake.last.sidecar)

    def fill(self, layout: Any, panel: Any) -> None:
        last, folder = panel.last, sidecar_of(panel.last).parent
        layout.label(text=folder.name, icon="IMAGE_DATA", translate=False)
        layout.template_icon(state.atlas_icon(str(folder / PureWindowsPath(last.albedo).name)), scale=6)
        try:
            distance = f"{distance_for(last.radius, last.frame_texels, panel.id_data):.3g} units"
        except OctaviewError:
            distance = "No usable camera"
        _facts(layout, {**json.loads(last.summary), "Switch At": distance})
        for note in last.notes.splitlines():
            row = layout.box().row()
            row.label(icon="ERROR")
            _paragraph(row, note, indent=6)
        if not draw_progress(layout, OCTAVIEW_OT_check):
            row = layout.row(align=True)
            row.operator("wm.path_open", text="Folder", icon="FILE_FOLDER").filepath = str(folder)
            row.operator("octaview.check", text="Report", icon="VIEWZOOM")
            layout.operator("octaview.rebake", icon="FILE_REFRESH")


class OCTAVIEW_PT_impostor_swap(_Section):
    bl_label = "Swap by Distance"

    def fill(self, layout: Any, panel: Any) -> None:
        fields(layout, panel, "swap_distance")
        column = layout.column(align=True)
        column.operator("octaview.swap", icon="VIEW_CAMERA")
        column.operator("octaview.unswap", icon="LOOP_BACK")


class OCTAVIEW_PT_impostor_advanced(_Section):
    bl_label = "Advanced"

    def fill(self, layout: Any, panel: Any) -> None:
        fields(layout, panel, "place", "samples", "renderer", "alpha", "maps", "keep", "missing_textures")
        fields(layout, panel, "use_frame", *(("frame",) if panel.use_frame else ()))
        fields(layout, panel, "auto", *(("memory", "on_screen") if panel.auto else ()))


class OCTAVIEW_PT_export(_Panel):
    bl_label = "Export"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, panel: Any) -> None:
        fields(layout, panel, "directory", "quality", "target")
        if not draw_progress(layout, OCTAVIEW_OT_export):
            layout.operator("octaview.export", icon="EXPORT")
        viewer = sidecar_of(panel.last).parent / "threejs" / VIEWER
        if panel.last.sidecar and viewer.exists():
            layout.operator("wm.url_open", text="Open Viewer", icon="URL").url = viewer.as_uri()


CLASSES = (
    OCTAVIEW_PT_impostor,
    OCTAVIEW_PT_impostor_result,
    OCTAVIEW_PT_impostor_swap,
    OCTAVIEW_PT_impostor_advanced,
    OCTAVIEW_PT_export,
)
