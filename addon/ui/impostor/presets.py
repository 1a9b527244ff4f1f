"""Choose, save and remove presets."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, Event, Scene

from ...errors import OctaviewError
from ...settings import presets
from ...settings.sprites import SpriteSettings
from ..context import scene_of, window_manager
from ..layout import layout_of, pass_arguments
from ..operators import ReportingOperator, Status
from ..properties import title
from .library import library_panel
from .motion import assign_motion
from .sprites import sprite_panel, sprite_values
from .state import bake_panel, panel_settings, set_panel

_PACKAGE = __name__.removesuffix(".ui.impostor.presets")


class _PresetOperator(ReportingOperator):
    if TYPE_CHECKING:  # Blender would take this for a property
        preset: str

    def act(self, scene: Scene, name: str) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        try:
            self.act(scene_of(context), self.preset)
        except OSError as error:
            raise OctaviewError(str(error)) from error


class OCTAVIEW_OT_use_preset(_PresetOperator):
    """Take the bake settings from this preset"""

    bl_idname = "octaview.use_preset"
    bl_label = "Use Preset"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"preset": props.StringProperty(name="Preset")}

    def act(self, scene: Scene, name: str) -> None:
        set_panel(bake_panel(scene), presets.bake_settings(name))
        if share := presets.batch_settings(name).share:
            library_panel(scene).share = share
        if presets.has_sprites(name):
            assign_motion(sprite_panel(scene), presets.sprite_settings(name), "ACTIONS")


class OCTAVIEW_OT_save_preset(_PresetOperator):
    """Save the bake settings as a preset of your own, which the command line finds too"""

    bl_idname = "octaview.save_preset"
    bl_label = "Save Preset"
    __annotations__ = {
        "preset": props.StringProperty(name="Name", description="One of your own with this name is replaced")
    }

    def invoke(self, context: Context, event: Event) -> Status:
        return window_manager().invoke_props_dialog(self)

    def act(self, scene: Scene, name: str) -> None:
        sprites = SpriteSettings.from_values(sprite_values(sprite_panel(scene)))
        path = presets.save_preset(name, panel_settings(scene), library_panel(scene).share, sprites)
        self.report({"INFO"}, f"Saved {path}")


class OCTAVIEW_OT_remove_preset(_PresetOperator):
    """Delete this preset of your own"""

    bl_idname = "octaview.remove_preset"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}
    __annotations__ = {"preset": props.StringProperty(name="Preset")}

    def invoke(self, context: Context, event: Event) -> Status:
        return window_manager().invoke_confirm(self, event)

    def act(self, scene: Scene, name: str) -> None:
        presets.remove_preset(name)


class OCTAVIEW_PT_presets(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_label = "Presets"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        column = layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        for name in presets.preset_files():
            row, own = column.row(align=True), not presets.is_built_in(name)
            use = row.operator("octaview.use_preset", text=name if own else title(name), translate=False)
            pass_arguments(use, preset=name)
            if own:
                pass_arguments(row.operator("octaview.remove_preset", text="", icon="REMOVE"), preset=name)
        layout.operator("octaview.save_preset", text="Save Current...", icon="ADD")


CLASSES = (OCTAVIEW_OT_use_preset, OCTAVIEW_OT_save_preset, OCTAVIEW_OT_remove_preset, OCTAVIEW_PT_presets)


def register() -> None:
    if _PACKAGE.startswith("bl_ext."):
        presets.extension_folders.append(Path(bpy.utils.extension_path_user(_PACKAGE, path="presets")))


def unregister() -> None:
    presets.extension_folders.clear()
