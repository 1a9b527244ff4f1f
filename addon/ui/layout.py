"""What the panels have in common."""

from typing import Generic, TypeVar

from bpy.types import Context, Operator, OperatorProperties, Panel, PropertyGroup, Scene, UILayout, bpy_struct

from .context import scene_of

Group = TypeVar("Group", bound=PropertyGroup)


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


def big_row(layout: UILayout) -> UILayout:
    """For a panel's main button."""
    row = layout.row()
    row.scale_y = 1.4
    return row


def pass_arguments(button: OperatorProperties | None, **arguments: object) -> None:
    """Set what a button calls its operator with."""
    for name, value in arguments.items():
        setattr(button, name, value)
