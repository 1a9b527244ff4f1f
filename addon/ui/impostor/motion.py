"""The choice of motion, as the Impostor and the Sprites panels both have it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import bpy
from bpy import props
from bpy.types import Context, Event, PropertyGroup, UILayout

from ...api.impostor.sprites import actions
from ...errors import OctaviewError
from ...settings.frames import ALL
from ...settings.motion import MotionSettings
from ..context import scene_of, selection, window_manager
from ..layout import fields, pass_arguments
from ..operators import ReportingOperator, Status
from ..properties import assign

Kind = Literal["ACTIONS", "FRAMES", "STILL"]
# Blender does not keep the strings of a list that Python makes for it.
_offered: list[tuple[str, str, str]] = []


class MotionGroup(PropertyGroup):
    """Subclasses have the properties of MotionSettings, and `motion_property` as "motion"."""

    if TYPE_CHECKING:  # Blender would take these for properties
        motion: Kind
        action: bpy.types.bpy_prop_collection_idprop[PropertyGroup]
        frames: str


def motion_property(default: Kind) -> object:
    items = [
        ("STILL", "Still", "One frame", 2),
        ("ACTIONS", "Actions", "The actions that you choose, or else all that the selection has", 0),
        ("FRAMES", "Frames", "A range of the scene's frames, or else all of them", 1),
    ]
    return props.EnumProperty(name="Motion", items=items, default=default, options=set())


def motion_values(panel: MotionGroup) -> dict[str, object]:
    """In place of what its properties hold."""
    kinds: dict[Kind, dict[str, object]] = {
        "ACTIONS": {"action": panel.action.keys() or [ALL]},
        "FRAMES": {"frames": panel.frames or ALL},
        "STILL": {"poses": 0},
    }
    return {"action": (), "frames": "", **kinds[panel.motion]}


def assign_motion(panel: MotionGroup, settings: MotionSettings, otherwise: Kind) -> None:
    """And all its other settings."""
    assign(panel, replace(settings, action=()) if settings.action == (ALL,) else settings)
    panel.motion = "ACTIONS" if settings.action else "FRAMES" if settings.moves else otherwise


def draw_motion(layout: UILayout, panel: MotionGroup) -> None:
    fields(layout, panel, "motion")
    if panel.motion == "ACTIONS":
        column, group = layout.box().column(align=True), panel.path_from_id()
        if not panel.action:
            column.label(text="All of the selection's")
        for index, name in enumerate(panel.action.keys()):
            row = column.row(align=True)
            row.label(text=name, icon="ACTION", translate=False)
            remove = row.operator("octaview.remove_action", text="", icon="X", emboss=False)
            pass_arguments(remove, group=group, index=index)
        pass_arguments(column.operator("octaview.add_action", icon="ADD"), group=group)
    elif panel.motion == "FRAMES":
        layout.prop(panel, "frames", placeholder="All, or such as 1-24")
    if panel.motion != "STILL":
        fields(layout, panel, "poses")


class OCTAVIEW_OT_add_action(ReportingOperator):
    """Choose one of the selection's actions"""

    bl_idname = "octaview.add_action"
    bl_label = "Choose Action"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "action"
    __annotations__ = {
        "action": props.EnumProperty(items=lambda self, context: _offered),
        "group": props.StringProperty(),
    }
    if TYPE_CHECKING:
        action: str
        group: str  # its name in the scene

    def invoke(self, context: Context, event: Event) -> Status:
        return self.attempt(lambda: self._offer(context))

    def run(self, context: Context) -> None:
        chosen = getattr(scene_of(context), self.group).action
        if self.action not in chosen:
            chosen.add().name = self.action

    def _offer(self, context: Context) -> Status:
        _offered[:] = [(name, name, "") for name in actions(selection(context))]
        if not _offered:
            raise OctaviewError("The selection has no actions. Select an animated model, or choose Frames.")
        window_manager().invoke_search_popup(self)
        return {"INTERFACE"}


class OCTAVIEW_OT_remove_action(ReportingOperator):
    """Leave this action out"""

    bl_idname = "octaview.remove_action"
    bl_label = "Remove Action"
    bl_options = {"UNDO", "INTERNAL"}
    __annotations__ = {"index": props.IntProperty(), "group": props.StringProperty()}
    if TYPE_CHECKING:
        index: int
        group: str

    def run(self, context: Context) -> None:
        getattr(scene_of(context), self.group).action.remove(self.index)


CLASSES = (OCTAVIEW_OT_add_action, OCTAVIEW_OT_remove_action)
