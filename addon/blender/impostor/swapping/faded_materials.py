"""Copies of the user's materials that fade out. A swap's meshes wear them only while they cross-fade."""

from collections.abc import Iterable, Mapping

import bpy
from bpy.types import Material, Object

from ... import compat
from ...scratch import Scratch
from ...typed import present, untyped
from ..fading import add_fade
from ..user_edits import mark_as_copy
from ..wiring import Wiring


class FadedMaterials:
    def __init__(self) -> None:
        self._copies: dict[Material | None, Material] = {}

    def replacements(
        self, objects: Iterable[Object], used: Iterable[Material], scratch: Scratch
    ) -> Mapping[Material | None, Material]:
        """By the material that the geometry names, which an object's own slot may override."""
        shown: dict[Material | None, Material | None] = {material: material for material in used}
        for obj in objects:
            named = list(getattr(obj.data, "materials", ()))
            shown.update(
                zip(named or [None], [slot.material for slot in obj.material_slots] or [None], strict=False)
            )
        return {
            old: self._copy(new, scratch)
            for old, new in shown.items()
            if new is None or not new.is_grease_pencil
        }

    def _copy(self, material: Material | None, scratch: Scratch) -> Material:
        if material not in self._copies:
            self._copies[material] = copy = mark_as_copy(_with_nodes(material, scratch))
            copy.name = f".{material.name if material else 'Octaview'} fading"
            add_fade(copy)
        return self._copies[material]


def _with_nodes(material: Material | None, scratch: Scratch) -> Material:
    if material and compat.uses_nodes(material):
        return scratch.copy(material)
    plain = scratch.own(bpy.data.materials.new("Octaview"))
    compat.set_uses_nodes(plain)
    wire = Wiring(present(plain.node_tree))
    wire.tree.nodes.clear()
    values = (
        (tuple(untyped(material.diffuse_color)), material.metallic, material.roughness) if material else ()
    )
    wire("ShaderNodeOutputMaterial", wire.out("ShaderNodeBsdfPrincipled", *values))
    return plain
