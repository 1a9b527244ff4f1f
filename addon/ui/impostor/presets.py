"""Choose, save and remove presets."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ...errors import OctaviewError
from ...files.json_file import read_object
from ...settings import presets
from ...settings.bake import BakeSettings
from ..properties import title
from .state import panel_settings, set_panel

_PACKAGE = __name__.removesuffix(".ui.impostor.presets")


class _PresetOperator(bpy.types.Operator):
    def act(self, scene: Any, name: str) -> None:
        raise NotImplementedError

    def execute(self: Any, context: Any) -> set[Any]:
        try:
            self.act(context.scene, self.preset)
        except (OctaviewError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class OCTAVIEW_OT_use_preset(_PresetOperator):
    """Take the bake settings from this preset"""

    bl_idname = "octaview.use_preset"
    bl_label = "Use Preset"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"preset": props.StringProperty(name="Preset")}

    def act(self, scene: Any, name: str) -> None:
        set_panel(scene.octaview_bake, presets.bake_settings(name))


class OCTAVIEW_OT_save_preset(_PresetOperator):
    """Save the bake settings as a preset of your own, which the command line finds too"""

    bl_idname = "octaview.save_preset"
    bl_label = "Save Preset"
    __annotations__ = {
        "preset": props.StringProperty(name="Name", description="One of your own with this name is replaced")
    }

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self)

    def act(self, scene: Any, name: str) -> None:
        self.report({"INFO"}, f"Saved {presets.save_preset(name, panel_settings(scene))}")


class OCTAVIEW_OT_remove_preset(_PresetOperator):
    """Delete this preset of your own"""

    bl_idname = "octaview.remove_preset"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}
    __annotations__ = {"preset": props.StringProperty(name="Preset")}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, scene: Any, name: str) -> None:
        if presets.is_built_in(name) or name not in presets.preset_files():
            raise OctaviewError(f"'{name}' is no preset of your own.")
        path = presets.preset_files()[name]
        if not read_object(path).keys() & BakeSettings.declared().keys():
            raise OctaviewError(f"'{path}' holds no bake settings, so it is not deleted.")
        path.unlink()


class OCTAVIEW_PT_presets(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_label = "Presets"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        for name in presets.preset_files():
            row, own = column.row(align=True), not presets.is_built_in(name)
            row.operator(
                "octaview.use_preset", text=name if own else title(name), translate=False
            ).preset = name
            if own:
                row.operator("octaview.remove_preset", text="", icon="REMOVE").preset = name
        layout.operator("octaview.save_preset", text="Save Current...", icon="ADD")


CLASSES = (OCTAVIEW_OT_use_preset, OCTAVIEW_OT_save_preset, OCTAVIEW_OT_remove_preset, OCTAVIEW_PT_presets)


def register() -> None:
    if _PACKAGE.startswith("bl_ext."):
        presets.extension_folders.append(Path(bpy.utils.extension_path_user(_PACKAGE, path="presets")))


def unregister() -> None:
    presets.extension_folders.clear()
