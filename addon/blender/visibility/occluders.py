"""Everything that a frame renders, with no more of each material than its alpha."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import OctaviewError
from ..materials.surface import Material, Surface, read_material
from ..meshes import Part, read_mesh
from ..raster import Unsupported
from ..shapes import is_seen, read_matrices, solid_mesh

OPAQUE = Material(None, Surface())


@dataclass(frozen=True, eq=False)
class Occluders:
    meshes: list[Part]
    entries: list[np.ndarray]
    """For each mesh, the places in the depsgraph's list of instances at which it stands."""
    matrices: np.ndarray
    """The world matrix of every entry."""


class Outlines:
    """Materials reduced to what shapes an outline. Each is read once."""

    def __init__(self) -> None:
        self.known: dict[Any, Material] = {None: OPAQUE}

    def of(self, obj: Any) -> list[Material]:
        sources = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
        for source in sources:
            if source not in self.known:
                self.known[source] = _outline(source)
        return [self.known[source] for source in sources]


def _outline(source: Any) -> Material:
    """OPAQUE where that is sure. Any other material that looks opaque here is for Cycles to judge."""
    try:
        material = read_material(source, "CYCLES")
    except OctaviewError:
        return Material(source, Surface())
    if material.surface.alpha == 1.0 and not material.moves_geometry and not is_animated(source):
        return OPAQUE
    displacement = material.displacement if material.moves_geometry else None
    return replace(material, surface=Surface(alpha=material.surface.alpha), displacement=displacement)


def is_animated(material: Any) -> bool:
    """Whether keys or drivers may change its alpha. We read materials at the scene's own frame."""
    trees = [material.node_tree] if material.node_tree else []
    for tree in trees:
        trees += [node.node_tree for node in tree.nodes if node.type == "GROUP" and node.node_tree]
    animations = [tree.animation_data for tree in trees if tree.animation_data]
    return any(animation.action or animation.drivers or animation.nla_tracks for animation in animations)


def read_occluders(depsgraph: Any, outlines: Outlines) -> Occluders:
    """Raises Unsupported for what only Cycles draws."""
    meshes: dict[tuple[Any, ...], Part | None] = {}
    by_object: dict[tuple[int, int], Part | None] = {}
    entries = defaultdict(list)
    count = 0
    for count, instance in enumerate(depsgraph.object_instances, 1):
        obj = instance.object
        if obj.type not in ("MESH", "CURVES", "POINTCLOUD") or not is_seen(instance):
            continue
        if _has_strands(obj, instance):
            raise Unsupported(f"'{obj.name}' has hair, curves or points")
        if obj.type != "MESH" or not instance.show_self:
            continue
        key = obj.original.session_uid, obj.data.as_pointer()
        if key not in by_object:
            materials = outlines.of(obj)
            shared = (key[1], *materials)
            if shared not in meshes:
                mesh = solid_mesh(obj)
                meshes[shared] = read_mesh(obj.name, mesh, materials) if mesh.polygons else None
            by_object[key] = meshes[shared]
        if part := by_object[key]:
            entries[part].append(count - 1)
    matrices = read_matrices(depsgraph.object_instances, count)
    return Occluders(list(entries), [np.array(places) for places in entries.values()], matrices)


def _has_strands(obj: Any, instance: Any) -> bool:
    if obj.type != "MESH":
        return bool(instance.show_self and obj.data.points)
    return instance.show_particles and any(
        system.settings.type == "HAIR" and system.settings.render_type == "PATH"
        for system in obj.particle_systems
    )
