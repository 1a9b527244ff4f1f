"""What the panels have in common."""

import textwrap
from collections.abc import Mapping
from typing import Generic, TypeVar

import bpy
from bpy.types import Context, Operator, OperatorProperties, Panel, PropertyGroup, Scene, UILayout, bpy_struct

from .context import scene_of, system_preferences

Group = TypeVar("Group", bound=PropertyGroup)
_PIXELS_PER_LETTER = 7


class SidePanel(Panel, Generic[Group]):
    """Subclasses give `settings`, which finds their property group in a scene, and `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Octaview"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split, layout.use_property_decorate = True, False
        self.fill(layout, self.settings(scene_of(context)))

    def settings(self, scene: Scene) -> Group:
        raise NotImplementedError

    def fill(self, layout: UILayout, panel: Group) -> None:
        raise NotImplementedError


def layout_of(drawer: Panel | Operator) -> UILayout:
    assert drawer.layout
    return drawer.layout


def fields(layout: UILayout, owner: bpy_struct, *names: str) -> None:
    column = layout.column()
    for name in names:
        column.prop(owner, name)


def captioned(layout: UILayout, caption: str) -> UILayout:
    """The place of a value, in line with those of `fields`."""
    row = layout.split(factor=0.4)
    left = row.row()
    left.alignment = "RIGHT"
    left.label(text=caption)
    return row


def facts(layout: UILayout, values: Mapping[str, str]) -> None:
    column = layout.column(align=True)
    for name, value in values.items():
        captioned(column, name).label(text=value, translate=False)


def paragraph(layout: UILayout, text: str, indent: int = 0) -> None:
    """Wrapped to the side panel's width, less `indent` letters."""
    region = bpy.context.region
    assert region
    column = layout.column(align=True)
    column.scale_y = 0.8
    letters = region.width / (system_preferences().ui_scale * _PIXELS_PER_LETTER) - 4 - indent
    for line in textwrap.wrap(text, max(int(letters), 12)):
        column.label(text=line, translate=False)


def big_row(layout: UILayout) -> UILayout:
    """For a panel's main button."""
    row = layout.row()
    row.scale_y = 1.4
    return row


def pass_arguments(button: OperatorProperties | None, **arguments: object) -> None:
    """Set what a button calls its operator with."""
    for name, value in arguments.items():
        setattr(button, name, value)
