"""The controls of an impostor's material."""

from bpy.types import NodeSocket, Object

from ...blender.impostor.controls import controls_of
from ...blender.impostor.wrap import is_wrap


def control_sockets(obj: Object | None) -> list[NodeSocket]:
    """Empty for an object that has none."""
    materials = [slot.material for slot in obj.material_slots] if obj else []
    nodes = (controls_of(material) for material in materials if not is_wrap(material))
    return next((list(node.inputs) for node in nodes if node), [])
