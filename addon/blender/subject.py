"""What is baked: the rendered geometry of some objects, as arrays. Instances stay instances.

The subject's space has the world's axes and units, with its origin close by, where floats are precise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.hull import Hull, box_corners
from ..errors import OctaviewError
from .enclosures import with_glass_shown
from .evaluation import Scratch
from .materials.graph import is_zero
from .materials.surface import Material, read_material
from .meshes import Part, read_mesh, slot_sources
from .strands import particle_hair_points, strand_points

_MOST_EXACT_POINTS = 4_000_000


@dataclass(eq=False)
class Subject:
    objects: list[Any]
    origin: np.ndarray  # in the world
    parts: list[Part]
    materials: list[Material]
    # Hair, curves and point clouds, which only Cycles draws: what it is, and points around it.
    others: list[tuple[str, np.ndarray]]
    pivot: np.ndarray = field(default_factory=lambda: np.zeros(3))  # the root's origin, in the world
    notes: list[str] = field(default_factory=list)  # what is left out or stood in for, as sentences

    @property
    def triangle_count(self) -> int:
        return sum(len(part.triangles) * len(part.matrices) for part in self.parts)

    @property
    def emits(self) -> bool:
        """Whether it may. A texture can still turn out black."""
        return not all(is_zero(material.surface.emission) for material in self.materials)

    @cached_property
    def hull(self) -> Hull:
        """Around what can be seen. A box stands in for a much-repeated mesh."""
        clouds = [points for _, points in self.others]
        for part in self.parts:
            shows = np.array([material.surface.alpha != 0.0 for material in part.materials])[part.slots]
            used = np.zeros(len(part.positions), bool)
            used[part.triangles if shows.all() else part.triangles[shows]] = True
            local, matrices = part.positions[used], part.matrices[part.matrices[..., :3].any((1, 2))]
            if len(matrices) > 1 and len(local) * len(matrices) > _MOST_EXACT_POINTS:
                local = box_corners(local.min(0), local.max(0))
            clouds.append((local @ matrices[..., :3].swapaxes(1, 2) + matrices[:, None, :, 3]).reshape(-1, 3))
        points = np.concatenate(clouds, dtype=np.float32)
        if not len(points):
            raise OctaviewError(
                "Nothing shows: it is fully transparent, or 0 units across. Check its alpha and scale."
            )
        return Hull.around(points)


def capture(scene: Any, objects: Sequence[Any], root: Any = None) -> Subject:
    """The objects as a render of `scene` at its current frame would have them."""
    subject = Subject(list(objects), np.zeros(3), [], [], [])

    def read(depsgraph: Any, _engine: Any) -> None:
        _Reader(subject, scene.render.engine).read(depsgraph)
        if root:
            subject.pivot = np.array(root.evaluated_get(depsgraph).matrix_world.translation, float)

    with Scratch() as scratch:
        holder = [root] if root and root.type == "EMPTY" and root not in objects else []
        scratch.read_render_depsgraph(scratch.scene(scene, [*objects, *holder]), read)
    return subject


def is_seen(obj: Any) -> bool:
    return obj.visible_camera and not (obj.is_holdout or obj.is_shadow_catcher)


class _Reader:
    def __init__(self, subject: Subject, engine: str) -> None:
        self._subject, self._engine = subject, engine
        self._materials: dict[Any, Material] = {}
        self._parts: dict[tuple[Any, ...], Part | None] = {}
        self._placements: dict[Part, list[tuple[Any, ...]]] = {}

    def read(self, depsgraph: Any) -> None:
        known: dict[tuple[int, int], tuple[Part | None, tuple[float, ...]]] = {}
        for instance in depsgraph.object_instances:
            obj = instance.object
            if obj.type in ("CURVES", "POINTCLOUD") and instance.show_self and is_seen(obj):
                self._add_other(
                    obj, f"the {obj.type.lower()} of '{obj.name}'", strand_points(obj.data), instance
                )
            if obj.type != "MESH":
                continue
            if obj.particle_systems and instance.show_particles:
                self._add_particle_hair(obj, instance)
            if not instance.show_self:
                continue
            key = obj.original.as_pointer(), obj.data.as_pointer()
            if key not in known:
                known[key] = self._part(obj), (*obj.color, obj.pass_index)
            part, details = known[key]
            if part and (not instance.is_instance or instance.parent.visible_camera):
                random = instance.random_id if instance.is_instance else _random_id(obj.name)
                self._placements[part].append((instance.matrix_world.copy(), details, random))
        for part, placements in self._placements.items():
            if placements:
                self._place(part, *zip(*placements, strict=True))
        self._subject.materials = with_glass_shown(self._subject.parts, list(self._materials.values()))

    def _place(self, part: Part, matrices: Any, details: Any, randoms: Any) -> None:
        world = np.array([[*m[0], *m[1], *m[2]] for m in matrices]).reshape(-1, 3, 4)
        world[..., 3] -= self._origin(world[0] @ np.append(part.positions[0], 1))
        part.matrices = world.astype(np.float32)
        random = np.array(randoms, np.int64) % 2**32 / 2**32
        part.details = np.insert(np.array(details, np.float32), 4, random, axis=1)
        if not (np.isfinite(part.matrices).all() and np.isfinite(part.positions).all()):
            raise OctaviewError(f"'{part.name}' has positions that are not numbers. Repair or remove it.")
        self._subject.parts.append(part)

    def _slot_materials(self, obj: Any, mesh: Any = None) -> list[Material]:
        sources = slot_sources(obj, mesh)
        for source in sources:
            if source not in self._materials:
                self._materials[source] = read_material(source, self._engine)
        return [self._materials[source] for source in sources]

    def _part(self, obj: Any) -> Part | None:
        # In Edit Mode the evaluated mesh is an empty shell until it is asked for.
        mesh = obj.data if obj.data.polygons else obj.to_mesh()
        if not (is_seen(obj) and mesh and mesh.polygons):
            return None
        key = obj.data.as_pointer(), *(slot.material for slot in obj.material_slots)
        if key not in self._parts:
            part = self._parts[key] = read_mesh(obj.name, mesh, self._slot_materials(obj, mesh))
            self._placements[part] = []
        return self._parts[key]

    def _add_other(self, obj: Any, what: str, local: np.ndarray, instance: Any) -> None:
        if len(local):
            self._slot_materials(obj)
            matrix = np.array(instance.matrix_world)
            world = local @ matrix[:3, :3].T + matrix[:3, 3]
            self._subject.others.append((what, world - self._origin(world[0])))

    def _origin(self, point: np.ndarray) -> np.ndarray:
        """The first point met, rounded so that Blender can hold it."""
        if not (self._subject.parts or self._subject.others):
            self._subject.origin = point.astype(np.float32).astype(float)
        return self._subject.origin

    def _add_particle_hair(self, obj: Any, instance: Any) -> None:
        for modifier in obj.modifiers:
            if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
                settings = modifier.particle_system.settings
                if (settings.type, settings.render_type) == ("HAIR", "PATH"):
                    points = particle_hair_points(obj, modifier.particle_system)
                    self._add_other(obj, f"the particle hair of '{obj.name}'", points, instance)


def _random_id(name: str) -> int:
    """The number behind Object Info's Random for an object that is no instance: Jenkins' hash of its name."""
    seed = 0
    for byte in name.encode():
        seed = (seed * 37 + byte) % 2**32
    start = 0xDEADBEEF + (2 << 2) + 13
    words = [(start + seed) % 2**32, start, start]
    for target, turn in zip((2, 0, 1, 2, 0, 1, 2), (14, 11, 25, 16, 4, 14, 24), strict=True):
        other = words[target - 1]
        words[target] = ((words[target] ^ other) - (other << turn | other >> 32 - turn)) % 2**32
    return words[2]
