"""The one walk over a depsgraph: what a camera would meet in it, and where."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Literal

import numpy as np
from bpy.types import (
    ID,
    Depsgraph,
    DepsgraphObjectInstance,
    Material,
    Mesh,
    Object,
    ParticleSystem,
    ParticleSystemModifier,
)

from ...core.geometry import Indices
from ..arrays import read_array, read_matrices
from ..typed import expect, numbers, original, present, untyped
from .members import Role, is_matte

Kind = Literal["mesh", "curves", "point cloud", "particle hair", "volume", "Grease Pencil"]
SURFACELESS: tuple[Kind, ...] = ("volume", "Grease Pencil")
# Curve, text and metaball objects are absent: the depsgraph lists their meshes as instances.
_KINDS: dict[str, Kind] = {
    "MESH": "mesh",
    "CURVES": "curves",
    "POINTCLOUD": "point cloud",
    "VOLUME": "volume",
    "GPENCIL": "Grease Pencil",
    "GREASEPENCIL": "Grease Pencil",
}
Identity = tuple[Object, Object, Kind]
_UNUSED_ID = 2**31 - 1
_SAMPLING_STRIDE = 1000


@dataclass(frozen=True, eq=False)
class Drawable:
    """Some geometry as one object of the scene shows it, once or many times. Gone with its depsgraph."""

    kind: Kind
    owner: Object  # that object
    source: Object  # the object that the geometry comes from, evaluated: the owner, or one that it instances
    data: ID | ParticleSystem  # evaluated: a mesh, curves and so on
    key: int  # the same for all that share the data
    is_instanced: bool
    is_matte: bool
    is_editing: bool  # then `data` is a conversion, which the next walk frees
    bounds: tuple[tuple[float, ...], ...] = ()  # of a volume or Grease Pencil: the corners of its box
    # Only from a walk `with_looks`:
    materials: tuple[Material | None, ...] = ()  # evaluated, for each slot; None where it is empty
    colour: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def mesh(self) -> Mesh:
        return expect(self.data, Mesh)

    @property
    def identity(self) -> Identity:
        """The same in every reading of a frame."""
        return self.owner, original(self.source), self.kind

    @cached_property
    def users(self) -> tuple[int, int]:
        """By session_uid, the object and its instancer, either of which may make the data anew."""
        return original(self.source).session_uid, self.owner.session_uid

    def __str__(self) -> str:
        return f"the {self.kind} of '{self.name}'"


@dataclass(frozen=True, eq=False)
class Instances:
    """Row i is `drawables[drawable_of[i]]` as entry `entries[i]` of the depsgraph's list has it."""

    depsgraph: Depsgraph
    drawables: list[Drawable]
    drawable_of: Indices
    entries: Indices

    @cached_property
    def entry_count(self) -> int:
        return len(self.depsgraph.object_instances)

    @cached_property
    def matrices(self) -> np.ndarray:
        """(rows, 4, 4) to the world."""
        return read_matrices(self.depsgraph.object_instances, self.entry_count)[self.entries]

    @cached_property
    def rows(self) -> dict[Drawable, Indices]:
        order = np.argsort(self.drawable_of, kind="stable")
        ends = np.cumsum(np.bincount(self.drawable_of, minlength=len(self.drawables)))
        return {d: rows for d, rows in zip(self.drawables, np.split(order, ends), strict=False) if len(rows)}

    @cached_property
    def randoms(self) -> np.ndarray:
        """(rows,) what Object Info's Random gives."""
        hashes = self._column("random_id", 1, np.uint32)[:, 0]
        own = [drawable for drawable in self.rows if not drawable.is_instanced]
        for drawable, number in zip(own, name_hashes([d.name for d in own]), strict=True):
            hashes[self.rows[drawable]] = number
        return hashes / 2**32

    def levels(self) -> list[list[int]]:
        """For each row, its instance's number at each level of nesting, from the outermost."""
        ids = self._column("persistent_id", 8, np.int32)[:, ::-1].tolist()
        return [[number for number in levels if number != _UNUSED_ID] for levels in ids]

    def places(self) -> list[str]:
        """The `levels`, with dots between them."""
        return [".".join(map(str, levels)) or "0" for levels in self.levels()]

    def moved(self, matrices: np.ndarray) -> "Instances":
        """The same rows at a later frame of their depsgraph."""
        later = replace(self)
        vars(later).update(matrices=matrices, rows=self.rows)
        return later

    def only(self, chosen: np.ndarray) -> "Instances":
        """Some rows, by mask or by number."""
        return Instances(self.depsgraph, self.drawables, self.drawable_of[chosen], self.entries[chosen])

    def without(self, unwanted: set[Drawable]) -> "Instances":
        if not unwanted:  # it keeps the columns that it has read
            return self
        return self.only(np.array([d not in unwanted for d in self.drawables], bool)[self.drawable_of])

    def _column(self, name: str, width: int, dtype: type) -> np.ndarray:
        return read_array(self.depsgraph.object_instances, name, width, dtype)[self.entries]


def read_instances(
    depsgraph: Depsgraph, roles: Mapping[Object, Role], *, with_looks: bool = False
) -> Instances:
    """Of the objects that have a role."""
    indices: dict[Drawable, int] = {}
    rows = array("q")
    for entry, _, drawable in walk(depsgraph, roles, with_looks=with_looks):
        rows.append(entry)
        rows.append(indices.setdefault(drawable, len(indices)))
    entries, drawable_of = np.array(rows, np.intp).reshape(-1, 2).T
    return Instances(depsgraph, list(indices), drawable_of, entries)


def estimated_count(depsgraph: Depsgraph, roles: Mapping[Object, Role]) -> int:
    """Of the entries that `walk` would take, in a tenth of its time."""
    sampled = islice(untyped(depsgraph).object_instances, _SAMPLING_STRIDE - 1, None, _SAMPLING_STRIDE)
    owners = ((instance.parent or instance.object).original for instance in sampled)
    return _SAMPLING_STRIDE * sum(roles.get(owner, "indirect") != "indirect" for owner in owners)


def walk(
    depsgraph: Depsgraph, roles: Mapping[Object, Role], *, with_looks: bool, most: int | None = None
) -> Iterator[tuple[int, DepsgraphObjectInstance, Drawable]]:
    """Each entry's number, the entry itself until the next, and what it draws. `most` entries are read."""
    known: dict[tuple[ID | None, ...], list[Drawable]] = {}
    converted: dict[int, Mesh] = {}
    # Untyped, as this loop runs for each of millions of instances and can afford no checks.
    for entry, instance in enumerate(islice(untyped(depsgraph).object_instances, most)):
        obj, parent = instance.object, instance.parent
        role = roles.get((parent or obj).original, "indirect")
        if role == "indirect":
            continue
        if parent is None:
            drawables = _drawables(instance, role, converted, with_looks)
        else:
            key = parent, instance.instance_object, obj.data
            if key not in known:
                known[key] = _drawables(instance, role, converted, with_looks)
            drawables = known[key]
        for drawable in drawables:
            yield entry, instance, drawable


def _drawables(
    instance: DepsgraphObjectInstance, role: Role, converted: dict[int, Mesh], with_looks: bool
) -> list[Drawable]:
    # For an instance, `obj` may be a temporary object with the instance's data, which cannot be kept.
    obj, parent = present(instance.object), instance.parent
    kind = _KINDS.get(obj.type)
    if kind is None or not (obj.visible_camera and (parent is None or parent.visible_camera)):
        return []
    source = present(instance.instance_object) if parent else obj
    materials = (tuple(slot.material for slot in obj.material_slots) or (None,)) if with_looks else ()
    drawable = partial(
        Drawable,
        owner=original(parent or obj),
        source=source,
        is_instanced=parent is not None,
        is_matte=role == "holdout" or is_matte(obj) or (parent is not None and is_matte(parent)),
        colour=numbers((parent or obj).color) if with_looks else (),
    )
    found = []
    if instance.show_self:
        data: ID = present(obj.data)
        key, is_editing = data.as_pointer(), isinstance(data, Mesh) and data.is_editmode
        if is_editing:  # it would answer for the mesh being edited, before its modifiers
            if key not in converted:
                converted[key] = present((source if source.data == data else obj).to_mesh())
            data = converted[key]
        bounds = tuple(map(tuple, obj.bound_box)) if kind in SURFACELESS else ()
        found.append(
            drawable(kind, data=data, key=key, is_editing=is_editing, materials=materials, bounds=bounds)
        )
    if obj.particle_systems and instance.show_particles:
        for system in _hair_systems(source):
            own = materials[min(present(system.settings).material, len(materials)) - 1 :][:1]
            key = system.as_pointer()
            found.append(drawable("particle hair", data=system, key=key, is_editing=False, materials=own))
    return found


def _hair_systems(obj: Object) -> Iterator[ParticleSystem]:
    for modifier in obj.modifiers:
        if isinstance(modifier, ParticleSystemModifier) and modifier.show_render:
            system = present(modifier.particle_system)
            settings = present(system.settings)
            if (settings.type, settings.render_type) == ("HAIR", "PATH"):
                yield system


def name_hashes(names: list[str]) -> np.ndarray:
    """The numbers behind Object Info's Random for objects that are no instances: Jenkins' hash of a name."""
    encoded = [name.encode(errors="surrogateescape") for name in names]
    longest = max(map(len, encoded), default=0)
    letters = np.frombuffer(b"".join(name.rjust(longest, b"\0") for name in encoded), np.uint8)
    seed = np.zeros(len(names), np.uint32)
    for column in letters.reshape(len(names), longest).T:
        seed = seed * np.uint32(37) + column
    start = np.full_like(seed, 0xDEADBEEF + (2 << 2) + 13)
    words = [start + seed, start, start]
    for word, turn in zip((2, 0, 1, 2, 0, 1, 2), (14, 11, 25, 16, 4, 14, 24), strict=True):
        other = words[word - 1]
        words[word] = (words[word] ^ other) - (other << np.uint32(turn) | other >> np.uint32(32 - turn))
    return words[2]
