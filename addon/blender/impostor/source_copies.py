"""Find what an impostor can stand for: its sources, and the whole copies of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Mesh, Modifier, NodesModifier, Object
from mathutils import Matrix
from mathutils.kdtree import KDTree

from .. import compat
from ..arrays import attribute_values, read_array
from ..nodes import comparable
from ..scene.swaps import swap_modifiers
from ..typed import expect, present
from .record import Record, is_impostor, kind

_MODEL_TYPES = ("MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD")
_SLACK = 0.01  # how far a part of a copy may be out of place, as a share of the radius, and turned


class Alike:
    """Objects that cannot be told apart. A wall's many bricks share one of these."""

    def __init__(self, objects: list[Object]) -> None:
        self.objects = objects

    @cached_property
    def origins(self) -> KDTree:
        tree = KDTree(len(self.objects))
        for index, obj in enumerate(self.objects):
            tree.insert(obj.matrix_world.translation[:], index)
        tree.balance()
        return tree


class Source(NamedTuple):
    original: Object | None  # None if it is gone
    alike: Alike  # it and its copies
    placement: Matrix  # from bake space to its own space

    def standing_in(self, whole: Matrix, radius: float) -> Iterator[Object]:
        """Those that stand as it stood, nearest first. `whole` leads from bake space to the world."""
        slack, origin = (
            _SLACK * max(map(abs, whole.to_scale()[:])),
            self.placement.inverted_safe().translation,
        )
        around = self.alike.origins.find_range((whole @ origin)[:], slack * (radius + 3 * origin.length))
        errors = {}
        for obj in (self.alike.objects[index] for _, index, _ in around):
            error = obj.matrix_world @ self.placement - whole
            if error.translation.length <= slack * radius and np.abs(np.array(error.to_3x3())).max() <= slack:
                errors[obj] = error.translation.length
        return iter(sorted(errors, key=errors.__getitem__))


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
        likeness = _Likeness(by_data)
        for source in record.sources:
            # Either name finds a source, so one of them may change.
            named, data_named = by_name[source.name], by_data_name[source.data_name]
            both = [obj for obj in named if present(obj.data).name == source.data_name]
            fitting = (obj for obj in chain(both, data_named, named) if source.kind in (None, kind(obj)))
            found = next(fitting, None)
            applied = source.moved_by(present(found.data)) if found else None
            placement = Matrix(source.placement if applied is None else (applied @ source.placement).tolist())
            self.sources.append(Source(found, likeness.of(found) if found else Alike([]), placement))
        self._radius = record.radius
        counts = [len(source.alike.objects) for source in self.sources]
        self.lead = counts.index(min(counts)) if counts else 0

    def wholes(self) -> list[list[Object]]:
        """Each set of objects that stands as the sources stood, in their order."""
        if not self.sources:
            return []
        lead = self.sources[self.lead]
        leaders = sorted(lead.alike.objects, key=lambda obj: obj != lead.original)
        if len(self.sources) == 1:
            return [[obj] for obj in leaders]
        found, taken = [], set[Object]()
        for leader in leaders:
            wanted, whole = leader.matrix_world @ lead.placement, dict[Object, None]()
            for source in self.sources:
                standing = source.standing_in(wanted, self._radius)
                if not (
                    part := next((obj for obj in standing if obj not in taken and obj not in whole), None)
                ):
                    break
                whole[part] = None
            else:
                found.append(list(whole))
                taken.update(whole)
        return found


class _Likeness:
    """Finds plain copies. A mesh is read once, and only if another has as many points and corners."""

    def __init__(self, users: Mapping[ID | None, list[Object]]) -> None:
        self._users = users
        self._unread: dict[tuple[int, int] | None, list[ID | None]] = defaultdict(list)
        for data in users:
            if isinstance(data, Mesh) and (size := _size(data)):
                self._unread[size].append(data)
        self._alike: dict[Object, Alike] = {}

    def of(self, obj: Object) -> Alike:
        if obj not in self._alike:
            similar = self._unread.pop(_size(obj.data) if isinstance(obj.data, Mesh) else None, [obj.data])
            groups = defaultdict(list)
            for data in similar:
                digest = _digest(expect(data, Mesh)) if len(similar) > 1 else None
                for user in self._users[data]:
                    groups[digest, _look(user)].append(user)
            for alike in map(Alike, groups.values()):
                self._alike.update(dict.fromkeys(alike.objects, alike))
        return self._alike[obj]


def _size(mesh: Mesh) -> tuple[int, int] | None:
    return None if mesh.shape_keys or mesh.is_editmode else (len(mesh.vertices), len(mesh.loops))


def _digest(mesh: Mesh) -> bytes:
    """Of its points, faces, UVs and colours. Names that start with a dot are those of selections."""
    digest = blake2b(read_array(mesh.loops, "vertex_index", 1, np.int32).tobytes())
    for name, attribute in sorted(mesh.attributes.items()):
        if not name.startswith(".") and (values := attribute_values(attribute)) is not None:
            digest.update(name.encode() + values.tobytes())
    return digest.digest()


def _look(obj: Object) -> Hashable:
    """What makes objects with the same data differ."""
    return tuple(slot.material for slot in obj.material_slots), tuple(map(_effect, shaping_modifiers(obj)))


def shaping_modifiers(obj: Object) -> list[Modifier]:
    swaps = swap_modifiers(obj)
    return [m for m in obj.modifiers if m.show_render and m.type != "COLLISION" and m not in swaps]


def _effect(modifier: Modifier) -> Hashable:
    """With another seed, the same nodes grow another tree."""
    if not isinstance(modifier, NodesModifier) or not modifier.node_group:
        return modifier.type
    values = compat.modifier_inputs(modifier)
    return modifier.node_group, tuple(map(comparable, values))
