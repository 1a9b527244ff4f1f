"""Choose, save and remove presets."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, Event, Scene, UILayout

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
from .state import bake_panel, panel_settings, panel_values, set_panel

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
        panel = bake_panel(scene)
        target = panel.target
        set_panel(panel, presets.bake_settings(name))
        if presets.is_built_in(name) and not panel.target:  # it says what the model is, not where it goes
            panel.target = target
        if share := presets.batch_settings(name).share:
            library_panel(scene).share = share
        if presets.has_sprites(name):
            assign_motion(sprite_panel(scene), presets.sprite_settings(name), "ACTIONS")
        _remember(scene, name)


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
        _remember(scene, path.stem)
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


def _remember(scene: Scene, name: str) -> None:
    panel = bake_panel(scene)
    panel.preset_name, panel.preset_values = _shown(name), _values_as_text(scene)


def _values_as_text(scene: Scene) -> str:
    return json.dumps(panel_values(bake_panel(scene)), default=sorted)


def _shown(name: str) -> str:
    return title(name) if presets.is_built_in(name) else name


def preset_label(scene: Scene) -> str:
    """The preset that was last used or saved, and whether the settings have changed since."""
    panel = bake_panel(scene)
    if not panel.preset_name:
        return "Choose..."
    return panel.preset_name + ("" if panel.preset_values == _values_as_text(scene) else " (changed)")


def draw_presets(layout: UILayout) -> None:
    layout.popover("OCTAVIEW_PT_presets", text=preset_label(scene_of(bpy.context)), translate=False)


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
            use = row.operator("octaview.use_preset", text=_shown(name), translate=False)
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
