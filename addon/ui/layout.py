"""What the panels have in common."""

from typing import Any

import bpy


class SidePanel(bpy.types.Panel):
    """Subclasses name the scene's property group in `settings`, and give `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Octaview"
    settings = ""

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.fill(layout, getattr(context.scene, self.settings))

    def fill(self, layout: Any, panel: Any) -> None:
        raise NotImplementedError


def fields(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    for name in names:
        column.prop(owner, name)


def big_button(layout: Any, operator: str, **details: Any) -> Any:
    row = layout.row()
    row.scale_y = 1.4
    return row.operator(operator, **details)
