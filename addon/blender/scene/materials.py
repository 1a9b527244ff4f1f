"""Materials as they are at the frame that is being read."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..materials.surface import Material, read_material
from ..scratch import Scratch
from .dependence import has_frame_handlers


class FrameMaterials:
    """Reads evaluated materials for one frame. What may change with the frame is copied into `scratch`."""

    def __init__(self, scratch: Scratch, engine: str) -> None:
        self._scratch, self._engine = scratch, engine
        self._read: dict[Any, Material] = {}
        self._copies: dict[Any, Any] = {}

    def read(self, evaluated: Any) -> Material:
        if evaluated not in self._read:
            material = read_material(self.held(evaluated), self._engine)
            self._read[evaluated] = replace(material, source=evaluated and evaluated.original)
        return self._read[evaluated]

    def held(self, evaluated: Any) -> Any:
        """A material that stays as this one is now: the original, or else a copy."""
        if evaluated not in self._copies:
            changes = evaluated is not None and may_change(evaluated)
            self._copies[evaluated] = self._frozen(evaluated) if changes else evaluated and evaluated.original
        return self._copies[evaluated]

    def _frozen(self, evaluated: Any) -> Any:
        """A copy of a material or a node group, and of the groups in it, with no animation."""
        copy = self._scratch.own(evaluated.copy())
        tree, copied_tree = getattr(evaluated, "node_tree", evaluated), getattr(copy, "node_tree", copy)
        for block in {copy, copied_tree} - {None}:
            block.animation_data_clear()
        for node in tree.nodes if tree else ():
            if node.type == "GROUP" and node.node_tree:
                if node.node_tree not in self._copies:
                    self._copies[node.node_tree] = self._frozen(node.node_tree)
                copied_tree.nodes[node.name].node_tree = self._copies[node.node_tree]
        return copy


def node_trees(material: Any) -> Iterator[Any]:
    """Its own, and those of its groups."""
    trees = [material.node_tree] if material and material.node_tree else []
    for tree in trees:
        yield tree
        trees += {node.node_tree for node in tree.nodes if node.type == "GROUP"} - {None, *trees}


def may_change(material: Any) -> bool:
    """Whether keys, drivers or a frame handler may make it differ from frame to frame."""
    animations = (block.animation_data for block in (material, *node_trees(material)))
    return has_frame_handlers() or any(a and (a.action or a.drivers or a.nla_tracks) for a in animations)


def values(material: Any) -> list[Any]:
    """The numbers in it that animation commonly sets."""
    nodes = [node for tree in node_trees(material) for node in tree.nodes]
    sockets = (socket for node in nodes for socket in (*node.inputs, *node.outputs))
    found = [s.default_value for s in sockets if s.type in ("VALUE", "INT", "BOOLEAN", "RGBA", "VECTOR")]
    stops = (stop for node in nodes if node.type == "VALTORGB" for stop in node.color_ramp.elements)
    found += [material.diffuse_color, *((stop.position, *stop.color) for stop in stops)]
    return [tuple(value) if hasattr(value, "__len__") else value for value in found]
