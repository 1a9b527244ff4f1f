"""The "Impostor" and "Export" panels."""

import json
import textwrap

import bpy
from bpy.types import Context, Scene, UILayout

from ...api.impostor.distance_swap import distance_for
from ...api.impostor.forecasting import estimate
from ...api.impostor.handle import viewer_path
from ...api.impostor.last_bake import albedo_of, sidecar_of
from ...atlas.layout import LAYOUTS
from ...errors import OctaviewError
from ..context import layer_of, scene_of, system_preferences
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, layout_of, pass_arguments
from .bake import BakeOperator
from .motion import draw_motion
from .result import OCTAVIEW_OT_check, OCTAVIEW_OT_export
from .state import OctaviewBakeSettings, atlas_icon, bake_panel, panel_settings

_PIXELS_PER_LETTER = 7


class _Panel(SidePanel[OctaviewBakeSettings]):
    def settings(self, scene: Scene) -> OctaviewBakeSettings:
        return bake_panel(scene)


class _Section(_Panel):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_options = {"DEFAULT_CLOSED"}


def _facts(layout: UILayout, facts: dict[str, str]) -> None:
    column = layout.column(align=True)
    for name, value in facts.items():
        row = column.split(factor=0.4)
        left = row.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        row.label(text=value, translate=False)


def _paragraph(layout: UILayout, text: str, indent: int = 0) -> None:
    region = bpy.context.region
    assert region
    column = layout.column(align=True)
    column.scale_y = 0.8
    letters = region.width / (system_preferences().ui_scale * _PIXELS_PER_LETTER) - 4 - indent
    for line in textwrap.wrap(text, max(int(letters), 12)):
        column.label(text=line, translate=False)


class OCTAVIEW_PT_impostor(_Panel):
    bl_label = "Impostor"
    bl_order = 1

    def draw_header_preset(self, context: Context) -> None:
        layout = layout_of(self)
        layout.emboss = "NONE"
        layout.popover("OCTAVIEW_PT_presets", icon="PRESET", text="")

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        is_ring = not LAYOUTS[panel.layout].is_octahedral
        fields(layout, panel, "layout", *(("views", "elevation") if is_ring else ()), "fit", "use_size")
        if panel.use_size:
            fields(layout, panel, *(() if is_ring or panel.auto else ("grid",)), "size")
        draw_motion(layout, panel)
        fields(layout, panel, "preview")
        self._forecast(layout.box())
        if not draw_progress(layout, BakeOperator):
            pass_arguments(big_row(layout).operator("octaview.bake", icon="RENDER_STILL"), place=panel.place)

    def _forecast(self, layout: UILayout) -> None:
        try:
            settings = panel_settings(scene_of(bpy.context))
        except OctaviewError as error:
            layout.alert = True
            _paragraph(layout, str(error))
            return
        expected = estimate(layer_of(bpy.context), settings)
        cells, megabytes = expected.layout, expected.megabytes
        memory = f"{megabytes / 1024:.1f} GB" if megabytes >= 1000 else f"{megabytes:.3g} MB"
        facts = {
            "Frames": cells.cells_in_words(" x ") if cells else "Found by the bake",
            **({"Each Frame": f"{cells.cell_texels:.0f} px"} if cells else {}),
            "Memory": f"Up to {memory}" if expected.is_limit else memory,
            "Renderer": expected.renderer.title() + (", then a fit" if settings.fits else ""),
        }
        _facts(layout, facts)
        if expected.needs_cycles and settings.renderer != "cycles":
            layout.alert = settings.renderer == "raster"
            _paragraph(layout, f"It needs Cycles: {expected.needs_cycles}.")


class OCTAVIEW_PT_impostor_result(_Section):
    bl_label = "Last Bake"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(bake_panel(scene_of(context)).last.sidecar)

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        last, folder = panel.last, sidecar_of(panel.last).parent
        layout.label(text=folder.name, icon="IMAGE_DATA", translate=False)
        layout.template_icon(atlas_icon(str(albedo_of(last))), scale=6)
        try:
            distance = f"{distance_for(last.radius, last.frame_texels, scene_of(bpy.context)):.3g} units"
        except OctaviewError:
            distance = "No usable camera"
        _facts(layout, {**json.loads(last.summary), "Switch At": distance})
        for note in last.notes.splitlines():
            row = layout.box().row()
            row.label(icon="ERROR")
            _paragraph(row, note, indent=6)
        if not draw_progress(layout, OCTAVIEW_OT_check):
            row = layout.row(align=True)
            pass_arguments(
                row.operator("wm.path_open", text="Folder", icon="FILE_FOLDER"), filepath=str(folder)
            )
            row.operator("octaview.check", text="Report", icon="VIEWZOOM")
            layout.operator("octaview.rebake", icon="FILE_REFRESH")


class OCTAVIEW_PT_impostor_swap(_Section):
    bl_label = "Swap by Distance"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "swap_distance")
        column = layout.column(align=True)
        column.operator("octaview.swap", icon="VIEW_CAMERA")
        column.operator("octaview.unswap", icon="LOOP_BACK")


class OCTAVIEW_PT_impostor_advanced(_Section):
    bl_label = "Advanced"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "place", "samples", "renderer", "alpha", "maps", "keep", "missing_textures")
        if panel.motion == "STILL":
            fields(layout, panel, "use_frame", *(("frame",) if panel.use_frame else ()))
        else:
            fields(layout, panel, "loop", "root_motion")
        fields(layout, panel, "auto", "memory", "on_screen")


class OCTAVIEW_PT_export(_Panel):
    bl_label = "Export"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "directory", "quality", "target")
        if not draw_progress(layout, OCTAVIEW_OT_export):
            layout.operator("octaview.export", icon="EXPORT")
        viewer = viewer_path(sidecar_of(panel.last))
        if panel.last.sidecar and viewer.exists():
            pass_arguments(
                layout.operator("wm.url_open", text="Open Viewer", icon="URL"), url=viewer.as_uri()
            )


CLASSES = (
    OCTAVIEW_PT_impostor,
    OCTAVIEW_PT_impostor_result,
    OCTAVIEW_PT_impostor_swap,
    OCTAVIEW_PT_impostor_advanced,
    OCTAVIEW_PT_export,
)
