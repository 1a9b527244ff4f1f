"""Materials as they are at the frame that is being read."""

from collections.abc import Iterator
from dataclasses import replace

import bpy
from bpy.types import ShaderNodeGroup, ShaderNodeTree, ShaderNodeValToRGB

from ..handlers import has_frame_handlers
from ..materials.surface import ReducedMaterial, read_material
from ..nodes import comparable
from ..scratch import Scratch
from ..typed import expect, numbers, original, present, untyped

_NUMERIC_SOCKETS = ("VALUE", "INT", "BOOLEAN", "RGBA", "VECTOR")


class FrameMaterials:
    """Reads evaluated materials for one frame. What may change with the frame is copied into `scratch`."""

    def __init__(self, scratch: Scratch, engine: str) -> None:
        self._scratch, self._engine = scratch, engine
        self._read: dict[bpy.types.Material | None, ReducedMaterial] = {}
        self._held: dict[bpy.types.Material, bpy.types.Material] = {}
        self._frozen_groups: dict[ShaderNodeTree, ShaderNodeTree] = {}

    def read(self, evaluated: bpy.types.Material | None) -> ReducedMaterial:
        if evaluated not in self._read:
            material = read_material(evaluated and self.held(evaluated), self._engine)
            self._read[evaluated] = replace(material, source=evaluated and original(evaluated))
        return self._read[evaluated]

    def held(self, evaluated: bpy.types.Material) -> bpy.types.Material:
        """A material that stays as this one is now: the original, or else a copy."""
        if evaluated not in self._held:
            self._held[evaluated] = self._frozen(evaluated) if may_change(evaluated) else original(evaluated)
        return self._held[evaluated]

    def _frozen(self, evaluated: bpy.types.Material) -> bpy.types.Material:
        copy = self._scratch.copy(evaluated)
        copy.animation_data_clear()
        if evaluated.node_tree:
            self._freeze(present(copy.node_tree), evaluated.node_tree)
        return copy

    def _freeze(self, copy: ShaderNodeTree, evaluated: ShaderNodeTree) -> None:
        """Take the animation from a copied tree, and give it copies of its groups that have none either."""
        copy.animation_data_clear()
        for name, group in _groups(evaluated).items():
            if group not in self._frozen_groups:
                self._frozen_groups[group] = self._scratch.copy(group)
                self._freeze(self._frozen_groups[group], group)
            expect(copy.nodes[name], ShaderNodeGroup).node_tree = self._frozen_groups[group]


def node_trees(material: bpy.types.Material | None) -> Iterator[ShaderNodeTree]:
    """Its own, and those of its groups."""
    trees: list[ShaderNodeTree] = [material.node_tree] if material and material.node_tree else []
    for tree in trees:
        yield tree
        trees += set(_groups(tree).values()).difference(trees)


def _groups(tree: ShaderNodeTree) -> dict[str, ShaderNodeTree]:
    """By the name of their node."""
    return {n.name: n.node_tree for n in tree.nodes if isinstance(n, ShaderNodeGroup) and n.node_tree}


def may_change(material: bpy.types.Material) -> bool:
    """Whether keys, drivers or a frame handler may make it differ from frame to frame."""
    animations = (material.animation_data, *(tree.animation_data for tree in node_trees(material)))
    return has_frame_handlers() or any(a and (a.action or a.drivers or a.nla_tracks) for a in animations)


def values(material: bpy.types.Material) -> list[object]:
    """The numbers in it that animation commonly sets."""
    nodes = [node for tree in node_trees(material) for node in tree.nodes]
    sockets = (socket for node in nodes for socket in (*node.inputs, *node.outputs))
    found = [untyped(socket).default_value for socket in sockets if socket.type in _NUMERIC_SOCKETS]
    ramps = (present(node.color_ramp) for node in nodes if isinstance(node, ShaderNodeValToRGB))
    found += [
        material.diffuse_color,
        *((stop.position, *numbers(stop.color)) for ramp in ramps for stop in ramp.elements),
    ]
    return list(map(comparable, found))
