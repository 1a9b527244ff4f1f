"""The impostor's controls, in the Material tab."""

from bpy.types import Context, Panel

from ...api.impostor.controls import control_sockets
from ..layout import layout_of


class OCTAVIEW_PT_controls(Panel):
    bl_label = "Impostor"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "material"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return bool(context and control_sockets(context.object))

    def draw(self, context: Context | None) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        for socket in control_sockets(context.object if context else None):
            layout.prop(socket, "default_value", text=socket.name)


CLASSES = (OCTAVIEW_PT_controls,)
