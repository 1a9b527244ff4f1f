"""The "Sprites" panel and its operators."""

from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, Scene, UILayout

from ...api.impostor.scene_baking import output_folder
from ...api.impostor.sprites import SpriteSheet, sprite_steps
from ...api.path_fields import path_property
from ...settings.presets import sprite_settings
from ...settings.sprites import SpriteSettings
from ...steps import Steps
from ..context import has_selection, scene_of, selection
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, pass_arguments
from ..properties import given_values, properties_for, values_of
from ..running import StepsOperator
from .motion import MotionGroup, draw_motion, motion_property, motion_values

_SCENE_PROPERTY = "octaview_sprites"
_last_sheet: list[SpriteSheet] = []


class OctaviewSpriteSettings(MotionGroup):
    __annotations__ = {
        **properties_for(SpriteSettings),
        "motion": motion_property("ACTIONS"),
        "directory": path_property(
            "Folder",
            "Where each sheet gets a folder. Leave empty for 'sprites' beside the .blend file, "
            "or in your home folder while that is unsaved",
            "DIR_PATH",
        ),
    }
    if TYPE_CHECKING:  # Blender would take these for properties
        pixels_per_unit: float
        directory: str


def sprite_panel(scene: Scene) -> OctaviewSpriteSettings:
    return getattr(scene, _SCENE_PROPERTY)


def sprite_values(panel: OctaviewSpriteSettings) -> dict[str, object]:
    return {**values_of(panel, SpriteSettings), **motion_values(panel)}


class OCTAVIEW_OT_sprites(StepsOperator[SpriteSheet]):
    """Render the selected objects from all around, in every pose, into a sprite sheet"""

    bl_idname = "octaview.sprites"
    bl_label = "Render Sprites"
    # What a script leaves out comes from the preset if it names one, and otherwise from the panel.
    __annotations__ = {
        **properties_for(SpriteSettings, "SKIP_SAVE", "HIDDEN"),
        "directory": path_property("Folder", subtype="DIR_PATH", for_scripts=True),
        "preset": props.StringProperty(name="Preset", options={"SKIP_SAVE", "HIDDEN"}),
    }
    if TYPE_CHECKING:
        directory: str
        preset: str

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not has_selection(context):
            cls.poll_message_set("Nothing is selected. Select the objects to render")
        return has_selection(context)

    def steps(self, context: Context) -> Steps[SpriteSheet]:
        panel = sprite_panel(scene_of(context))
        given = given_values(self.properties, SpriteSettings)
        settings = (
            sprite_settings(self.preset, **given)
            if self.preset
            else SpriteSettings.over(sprite_values(panel), given)
        )
        folder = output_folder(self.directory or panel.directory, "sprites")
        return sprite_steps(folder, selection(context), settings, by_name=False)

    def show(self, context: Context, result: SpriteSheet) -> None:
        _last_sheet[:] = [result]
        self.report({"INFO"}, f"{result.description}, in {result.path.parent}")
        self.report_notes(result.notes)


class _Panel(SidePanel[OctaviewSpriteSettings]):
    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewSpriteSettings:
        return sprite_panel(scene)


class OCTAVIEW_PT_sprites(_Panel):
    bl_label = "Sprites"
    bl_order = 3

    def fill(self, layout: UILayout, panel: OctaviewSpriteSettings) -> None:
        draw_motion(layout, panel)
        size = "pixels_per_unit" if panel.pixels_per_unit else "cell"
        fields(layout, panel, "views", "elevation", size)
        fields(layout, panel, "light", "normals", "pixel_art", "directory")
        if not draw_progress(layout, OCTAVIEW_OT_sprites):
            big_row(layout).operator(OCTAVIEW_OT_sprites.bl_idname, icon="RENDER_ANIMATION")
        for sheet in _last_sheet:
            row = layout.row(align=True)
            # A browser plays it. Many picture viewers show only the first pose.
            pass_arguments(row.operator("wm.url_open", text="Play", icon="PLAY"), url=sheet.preview.as_uri())
            folder = row.operator("wm.path_open", text="Folder", icon="FILE_FOLDER")
            pass_arguments(folder, filepath=str(sheet.path.parent))


class OCTAVIEW_PT_sprites_advanced(_Panel):
    bl_label = "More Settings"
    bl_parent_id = "OCTAVIEW_PT_sprites"

    def fill(self, layout: UILayout, panel: OctaviewSpriteSettings) -> None:
        fields(layout, panel, "loop", "root_motion", "pixels_per_unit")
        fields(layout, panel, "samples", "renderer", "keep", "missing_textures")


_CLASSES = (
    OctaviewSpriteSettings,
    OCTAVIEW_OT_sprites,
    OCTAVIEW_PT_sprites,
    OCTAVIEW_PT_sprites_advanced,
)
_HANDLERS: Handlers = {"load_pre": lambda *_: _last_sheet.clear()}


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    setattr(Scene, _SCENE_PROPERTY, props.PointerProperty(type=OctaviewSpriteSettings))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    delattr(Scene, _SCENE_PROPERTY)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
