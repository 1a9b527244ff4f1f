"""The "Impostor" panel, and its sections of settings."""

import bpy
from bpy.types import Scene, UILayout

from ...api.impostor.forecasting import estimate
from ...atlas.layout import LAYOUTS
from ...errors import OctaviewError
from ...settings.bake import TARGETS
from ..context import layer_of, scene_of
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, captioned, facts, fields, paragraph, pass_arguments
from ..properties import title
from .bake import BakeOperator
from .first_look import draw_first_look
from .motion import draw_motion
from .presets import draw_presets
from .state import OctaviewBakeSettings, bake_panel, panel_settings


class _Panel(SidePanel[OctaviewBakeSettings]):
    def settings(self, scene: Scene) -> OctaviewBakeSettings:
        return bake_panel(scene)


class Section(_Panel):
    bl_parent_id = "OCTAVIEW_PT_impostor"
    bl_options = {"DEFAULT_CLOSED"}


class OCTAVIEW_PT_impostor(_Panel):
    bl_label = "Impostor"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        column = layout.column()
        draw_presets(captioned(column, "Preset"))
        targets = ", ".join(title(name) for name in TARGETS if name in panel.target)
        captioned(column, "Target").prop_menu_enum(panel, "target", text=targets or "This Scene")
        is_ring = not LAYOUTS[panel.layout].is_octahedral
        fields(column, panel, "layout", *(("views", "elevation") if is_ring else ()))
        draw_motion(column, panel)
        if draw_progress(layout, BakeOperator):
            draw_first_look(layout)
        else:
            _draw_forecast(layout.box())
            pass_arguments(big_row(layout).operator("octaview.bake", icon="RENDER_STILL"), place=panel.place)


def _draw_forecast(layout: UILayout) -> None:
    try:
        settings = panel_settings(scene_of(bpy.context))
    except OctaviewError as error:
        layout.alert = True
        paragraph(layout, str(error))
        return
    expected = estimate(layer_of(bpy.context), settings)
    cells, megabytes = expected.layout, expected.megabytes
    memory = f"{megabytes / 1024:.1f} GiB" if megabytes >= 1000 else f"{megabytes:.3g} MiB"
    frames = cells and f"{cells.cells_in_words(' x ')}, of {cells.cell_texels:.0f} px"
    values = {
        "Frames": frames or "Found by the bake",
        "Memory": f"Up to {memory}" if expected.is_limit else memory,
        "Renderer": expected.renderer.title() + (", then a fit" if settings.fits else ""),
    }
    facts(layout, values)
    if expected.needs_cycles and settings.renderer != "cycles":
        layout.alert = settings.renderer == "raster"
        paragraph(layout, f"It needs Cycles: {expected.needs_cycles}.")


class OCTAVIEW_PT_impostor_settings(Section):
    bl_label = "Settings"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "directory", "place")
        fields(layout, panel, "quality", "fit", "on_screen", "memory", "use_size")
        if panel.use_size:
            has_grid = LAYOUTS[panel.layout].is_octahedral and not panel.auto
            fields(layout, panel, *(("grid",) if has_grid else ()), "size")
        fields(layout, panel, "preview")


class OCTAVIEW_PT_impostor_advanced(Section):
    bl_label = "Advanced"

    def fill(self, layout: UILayout, panel: OctaviewBakeSettings) -> None:
        fields(layout, panel, "samples", "renderer", "alpha", "maps", "keep", "missing_textures", "auto")
        if panel.motion == "STILL":
            fields(layout, panel, "use_frame", *(("frame",) if panel.use_frame else ()))
        else:
            fields(layout, panel, "loop", "root_motion")
