"""The "Sprites" panel and its operators."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import bpy
from bpy import props
from bpy.types import Context, Event, Scene, UILayout

from ...api.impostor.scene_baking import output_folder
from ...api.impostor.sprites import SpriteSheet, actions, sprite_steps
from ...api.path_fields import path_property
from ...errors import OctaviewError
from ...settings.frames import ALL
from ...settings.presets import sprite_settings
from ...settings.sprites import SpriteSettings
from ...steps import Steps
from ..context import has_selection, scene_of, selection, window_manager
from ..handlers import Handlers, add_handlers, remove_handlers
from ..jobs import draw_progress
from ..layout import SidePanel, big_row, fields, pass_arguments
from ..operators import ReportingOperator, Status
from ..properties import assign, given_values, properties_for, values_of
from ..running import StepsOperator

_SCENE_PROPERTY = "octaview_sprites"
_last_sheet: list[SpriteSheet] = []
# Blender does not keep the strings of a list that Python makes for it.
_offered: list[tuple[str, str, str]] = []


class OctaviewSpriteSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        **properties_for(SpriteSettings),
        "motion": props.EnumProperty(
            name="Motion",
            items=[
                ("ACTIONS", "Actions", "The actions that you choose, or else all that the selection has", 0),
                ("FRAMES", "Frames", "A range of the scene's frames, or else all of them", 1),
                ("STILL", "Still", "The current frame", 2),
            ],
            options=set(),
        ),
        "directory": path_property(
            "Folder",
            "Where each sheet gets a folder. Leave empty for 'sprites' beside the .blend file, "
            "or in your home folder while that is unsaved",
            "DIR_PATH",
        ),
    }
    if TYPE_CHECKING:  # Blender would take these for properties
        motion: Literal["ACTIONS", "FRAMES", "STILL"]
        action: bpy.types.bpy_prop_collection_idprop[bpy.types.PropertyGroup]
        frames: str
        pixels_per_unit: float
        directory: str


def sprite_panel(scene: Scene) -> OctaviewSpriteSettings:
    return getattr(scene, _SCENE_PROPERTY)


def sprite_values(panel: OctaviewSpriteSettings) -> dict[str, object]:
    values = values_of(panel, SpriteSettings)
    motions: dict[str, dict[str, object]] = {
        "ACTIONS": {"action": values["action"] or [ALL]},
        "FRAMES": {"frames": panel.frames or ALL},
        "STILL": {"poses": 0},
    }
    return {**values, "action": (), "frames": "", **motions[panel.motion]}


def set_sprite_panel(panel: OctaviewSpriteSettings, settings: SpriteSettings) -> None:
    assign(panel, replace(settings, action=()) if settings.action == (ALL,) else settings)
    panel.motion = "FRAMES" if settings.frames else "ACTIONS"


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


class OCTAVIEW_OT_add_action(ReportingOperator):
    """Choose one of the selection's actions for the sheet"""

    bl_idname = "octaview.add_action"
    bl_label = "Choose Action"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "action"
    __annotations__ = {"action": props.EnumProperty(items=lambda self, context: _offered)}
    if TYPE_CHECKING:
        action: str

    def invoke(self, context: Context, event: Event) -> Status:
        return self.attempt(lambda: self._offer(context))

    def run(self, context: Context) -> None:
        chosen = sprite_panel(scene_of(context)).action
        if self.action not in chosen:
            chosen.add().name = self.action

    def _offer(self, context: Context) -> Status:
        _offered[:] = [(name, name, "") for name in actions(selection(context))]
        if not _offered:
            raise OctaviewError("The selection has no actions. Select an animated model, or choose Frames.")
        window_manager().invoke_search_popup(self)
        return {"INTERFACE"}


class OCTAVIEW_OT_remove_action(ReportingOperator):
    """Leave this action out of the sheet"""

    bl_idname = "octaview.remove_action"
    bl_label = "Remove Action"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"index": props.IntProperty()}
    if TYPE_CHECKING:
        index: int

    def run(self, context: Context) -> None:
        sprite_panel(scene_of(context)).action.remove(self.index)


class _Panel(SidePanel[OctaviewSpriteSettings]):
    bl_options = {"DEFAULT_CLOSED"}

    def settings(self, scene: Scene) -> OctaviewSpriteSettings:
        return sprite_panel(scene)


class OCTAVIEW_PT_sprites(_Panel):
    bl_label = "Sprites"
    bl_order = 3

    def fill(self, layout: UILayout, panel: OctaviewSpriteSettings) -> None:
        fields(layout, panel, "motion")
        if panel.motion == "ACTIONS":
            self._actions(layout.box().column(align=True), panel)
        elif panel.motion == "FRAMES":
            layout.prop(panel, "frames", placeholder="All, or such as 1-24")
        size = "pixels_per_unit" if panel.pixels_per_unit else "cell"
        fields(layout, panel, *(() if panel.motion == "STILL" else ("poses",)), "views", "elevation", size)
        fields(layout, panel, "light", "normals", "pixel_art", "directory")
        if not draw_progress(layout, OCTAVIEW_OT_sprites):
            big_row(layout).operator(OCTAVIEW_OT_sprites.bl_idname, icon="RENDER_ANIMATION")
        for sheet in _last_sheet:
            row = layout.row(align=True)
            # A browser plays it. Many picture viewers show only the first pose.
            pass_arguments(row.operator("wm.url_open", text="Play", icon="PLAY"), url=sheet.preview.as_uri())
            folder = row.operator("wm.path_open", text="Folder", icon="FILE_FOLDER")
            pass_arguments(folder, filepath=str(sheet.path.parent))

    def _actions(self, layout: UILayout, panel: OctaviewSpriteSettings) -> None:
        if not panel.action:
            layout.label(text="All of the selection's")
        for index, name in enumerate(panel.action.keys()):
            row = layout.row(align=True)
            row.label(text=name, icon="ACTION", translate=False)
            pass_arguments(
                row.operator("octaview.remove_action", text="", icon="X", emboss=False), index=index
            )
        layout.operator("octaview.add_action", icon="ADD")


class OCTAVIEW_PT_sprites_advanced(_Panel):
    bl_label = "Advanced"
    bl_parent_id = "OCTAVIEW_PT_sprites"

    def fill(self, layout: UILayout, panel: OctaviewSpriteSettings) -> None:
        fields(layout, panel, "loop", "root_motion", "pixels_per_unit")
        fields(layout, panel, "samples", "renderer", "keep", "missing_textures")


_CLASSES = (
    OctaviewSpriteSettings,
    OCTAVIEW_OT_sprites,
    OCTAVIEW_OT_add_action,
    OCTAVIEW_OT_remove_action,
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
