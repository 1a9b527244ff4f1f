"""Find what an impostor can stand for: its sources, and the whole copies of them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Modifier, NodesModifier, Object
from mathutils import Matrix
from mathutils.kdtree import KDTree

from .. import compat
from ..arrays import attribute_values, read_array
from ..nodes import comparable
from ..scene.swaps import swap_modifiers
from ..typed import present
from .record import Record, is_impostor, kind

_MODEL_TYPES = ("MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD")


class Source(NamedTuple):
    objects: list[Object]  # it and its copies, itself first if it is still there
    placement: Matrix  # from bake space to its own space


class SourceCopies:
    """`lead` is the index of the source that carries the impostor: a car's body, not one of its wheels."""

    def __init__(self, record: Record) -> None:
        models = [obj for obj in bpy.data.objects if obj.type in _MODEL_TYPES and not is_impostor(obj)]
        by_name, by_data_name = defaultdict(list), defaultdict(list)
        by_data: dict[ID | None, list[Object]] = defaultdict(list)
        for obj in sorted(models, key=lambda obj: (bool(obj.library), obj.type != "MESH")):
            by_name[obj.name].append(obj)
            by_data_name[present(obj.data).name].append(obj)
            by_data[obj.data].append(obj)
        self.sources: list[Source] = []
        equals, look = _Equals(by_data), cache(_look)
        for source in record.sources:
            # Either name finds a source, so one of them may change.
            named, data_named = by_name[source.name], by_data_name[source.data_name]
            both = [obj for obj in named if present(obj.data).name == source.data_name]
            found = [obj for obj in (*both, *data_named, *named) if source.kind in (None, kind(obj))]
            alike = [obj for data in equals.of(found[0].data) for obj in by_data[data]] if found else []
            copies = [obj for obj in alike if look(obj) == look(found[0])]
            applied = source.moved_by(present(found[0].data)) if found else None
            placement = Matrix(source.placement if applied is None else (applied @ source.placement).tolist())
            self.sources.append(Source(list(dict.fromkeys(found[:1] + copies)), placement))
        self._radius = record.radius
        counts = [len(source.objects) for source in self.sources]
        self.lead = counts.index(min(counts)) if counts else 0

    def wholes(self) -> list[list[Object]]:
        """Each set of objects that stands as the sources stood, in their order."""
        if len(self.sources) < 2:
            return [[obj] for source in self.sources for obj in source.objects]
        placements = [
            [obj.matrix_world @ source.placement for obj in source.objects] for source in self.sources
        ]
        trees = list(map(_by_origin, placements))
        found, taken = [], set()
        for wanted in placements[self.lead]:
            whole: list[Object] = []
            scale = max(wanted.to_scale()[:], key=abs)
            reach = 0.01 * self._radius * abs(scale)
            for source, matrices, tree in zip(self.sources, placements, trees, strict=True):
                fitting = [
                    source.objects[index]
                    for _, index, _ in tree.find_range(wanted.translation[:], reach)
                    if np.allclose(
                        np.array(matrices[index].to_3x3()), np.array(wanted.to_3x3()), 0, 0.01 * abs(scale)
                    )
                ]
                whole += [obj for obj in fitting if obj not in taken and obj not in whole][:1]
            if len(whole) == len(self.sources):
                found.append(whole)
                taken.update(whole)
        return found


class _Equals:
    """Finds plain copies. A mesh is read once, and only if another has as many points and corners."""

    def __init__(self, among: Iterable[ID | None]) -> None:
        self._by_size: dict[tuple[int, int] | None, list[Mesh]] = defaultdict(list)
        for data in among:
            if isinstance(data, Mesh) and (size := _size(data)):
                self._by_size[size].append(data)
        self._digest = cache(_digest)

    def of(self, data: ID | None) -> list[ID | None]:
        """With the data itself first."""
        similar = self._by_size[_size(data)] if isinstance(data, Mesh) else []
        return [
            data,
            *(mesh for mesh in similar if mesh != data and self._digest(mesh) == self._digest(data)),
        ]


def _size(mesh: Mesh) -> tuple[int, int] | None:
    return None if mesh.shape_keys or mesh.is_editmode else (len(mesh.vertices), len(mesh.loops))


def _digest(mesh: Mesh) -> bytes:
    """Of its points, faces, UVs and colours. Names that start with a dot are those of selections."""
    digest = blake2b(read_array(mesh.loops, "vertex_index", 1, np.int32).tobytes())
    for name, attribute in sorted(mesh.attributes.items()):
        if not name.startswith(".") and (values := attribute_values(attribute)) is not None:
            digest.update(name.encode() + values.tobytes())
    return digest.digest()


def _look(obj: Object) -> tuple[list[Material | None], list[object]]:
    """What makes objects with the same data differ."""
    return [slot.material for slot in obj.material_slots], list(map(_effect, shaping_modifiers(obj)))


def shaping_modifiers(obj: Object) -> list[Modifier]:
    swaps = swap_modifiers(obj)
    return [m for m in obj.modifiers if m.show_render and m.type != "COLLISION" and m not in swaps]


def _effect(modifier: Modifier) -> object:
    """With another seed, the same nodes grow another tree."""
    if not isinstance(modifier, NodesModifier) or not modifier.node_group:
        return modifier.type
    values = compat.modifier_inputs(modifier)
    return modifier.node_group, list(map(comparable, values))


def _by_origin(matrices: list[Matrix]) -> KDTree:
    tree = KDTree(len(matrices))
    for index, matrix in enumerate(matrices):
        tree.insert(matrix.translation[:], index)
    tree.balance()
    return tree
