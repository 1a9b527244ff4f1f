"""Bake the selection, and choose a preset."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ... import api
from ...errors import OctaviewError
from ...formats.bake_settings import BakeSettings
from ...formats.presets import bake_settings, preset_files
from ...steps import Steps
from ..properties import assign, properties_for, values_of
from ..running import StepsOperator
from ..screen.state import file_path


def output_folder(text: str) -> Path:
    return (
        file_path(text)
        or (Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home()) / "impostors"
    )


class OCTAVIEW_OT_bake(StepsOperator):
    """Bake the selected objects into one impostor"""

    bl_idname = "octaview.bake"
    bl_label = "Bake Impostor"
    # What a script leaves out comes from the preset if it names one, and otherwise from the panel.
    __annotations__ = {
        **properties_for(BakeSettings, "SKIP_SAVE", "HIDDEN"),
        "directory": props.StringProperty(name="Folder", subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"}),
        "preset": props.StringProperty(name="Preset", options={"SKIP_SAVE", "HIDDEN"}),
    }

    def steps(self: Any, context: Any) -> Steps[api.Impostor]:
        panel = context.scene.octaview_bake
        own = self.properties
        given = {
            name: value for name, value in values_of(own, BakeSettings).items() if own.is_property_set(name)
        }
        values = given if self.preset else {**values_of(panel, BakeSettings), **given}
        settings = bake_settings(self.preset or None, **values)
        folder = output_folder(self.directory or panel.directory)
        return api.bake_steps(folder, list(context.view_layer.objects.selected), settings)

    def show(self, context: Any, result: api.Impostor) -> None:
        panel = context.scene.octaview_bake
        panel.last_sidecar, panel.last_summary = str(result.path), result.summary
        self.report({"INFO"}, f"'{result.name}' {result.summary}, in {result.path.parent}")


class OCTAVIEW_OT_use_preset(bpy.types.Operator):
    """Take the bake settings from this preset"""

    bl_idname = "octaview.use_preset"
    bl_label = "Use Preset"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"preset": props.StringProperty(name="Preset")}

    def execute(self: Any, context: Any) -> set[Any]:
        try:
            assign(context.scene.octaview_bake, bake_settings(self.preset))
        except OctaviewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class OCTAVIEW_MT_presets(bpy.types.Menu):
    bl_label = "Presets"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for name in preset_files():
            layout.operator("octaview.use_preset", text=name.title()).preset = name


CLASSES = (OCTAVIEW_OT_bake, OCTAVIEW_OT_use_preset, OCTAVIEW_MT_presets)
