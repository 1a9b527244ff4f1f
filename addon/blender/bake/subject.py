"""What is baked: the rendered geometry of some objects, as arrays. Instances stay instances.

The subject's space has the world's axes and units, with its origin close by, where floats are precise.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...atlas.maps import ORM
from ...core.geometry import box_corners, transform_points
from ...core.impostor.hull import Hull
from ...errors import OctaviewError, listed
from ..materials.graph import is_zero
from ..materials.surface import ReducedMaterial
from ..scene.instances import SURFACELESS, Drawable, Identity, Instances, estimated_count, read_instances
from ..scene.materials import FrameMaterials
from ..scene.meshes import PlacedMesh, read_mesh, used_materials
from ..scene.notes import script_notes, simulation_notes, unkeyed_notes
from ..scene.reader import EvaluatedFrame, SceneReader
from ..scene.strands import Strands, read_strands
from ..scene.swaps import paused_swaps
from ..scratch import Scratch
from ..typed import current_layer, current_scene, evaluated
from .enclosures import with_glass_shown
from .extras import ExtrasFinder, extras_notes, outlier_notes

_MOST_EXACT_POINTS = 4_000_000
_MOST_INSTANCES = 4_000_000  # Cycles needs some 2 GB for each million


class PlacedStrands(NamedTuple):
    """Hair, curves or a point cloud, which only Cycles draws."""

    name: str
    strands: Strands
    are_points: bool
    material: ReducedMaterial
    colour: tuple[float, ...]
    matrices: np.ndarray  # (instances, 3, 4) to the subject's space
    around: np.ndarray  # points there that enclose it


@dataclass(eq=False)
class Subject:
    reader: SceneReader
    frame: float
    origin: np.ndarray  # in the world
    meshes: list[PlacedMesh]
    materials: list[ReducedMaterial]
    others: list[PlacedStrands]
    pivot: np.ndarray = field(default_factory=lambda: np.zeros(3))  # the root's origin, in the world
    notes: list[str] = field(default_factory=list)  # what is left out or stood in for, as sentences
    left_out: list[str] = field(default_factory=list)  # the names of colliders and other extras
    baked: set[Identity] = field(default_factory=set)  # the identities of its drawables

    @property
    def objects(self) -> list[Object]:
        return list(self.reader.roles)

    def instances(self, depsgraph: Depsgraph) -> Instances:
        """Its own, in another reading of its frame."""
        found = read_instances(depsgraph, self.reader.roles, with_looks=True)
        return found.without(
            {drawable for drawable in found.drawables if drawable.identity not in self.baked}
        )

    @property
    def triangle_count(self) -> int:
        return sum(len(mesh.triangles) * len(mesh.matrices) for mesh in self.meshes)

    @property
    def instance_count(self) -> int:
        return sum(len(each.matrices) for each in self.meshes) + sum(
            len(each.matrices) for each in self.others
        )

    @property
    def emits(self) -> bool:
        """Whether it may. A texture can still turn out black."""
        return not all(is_zero(material.surface.emission) for material in self.materials)

    @property
    def only_finish(self) -> tuple[float, ...] | None:
        """Its occlusion, roughness and metallic, if those are the same all over."""
        finishes = {tuple(getattr(each.surface, name) for name in ORM.channels) for each in self.materials}
        first = next(iter(finishes), None)
        return first if first and len(finishes) == 1 and all(isinstance(v, float) for v in first) else None

    def shown_points(self) -> np.ndarray:
        """(n, 3), which reach as far as what can be seen."""
        clouds = [np.empty((0, 3)), *(each.around for each in self.others)]
        for mesh in self.meshes:
            shows = np.array([material.surface.alpha != 0.0 for material in mesh.materials])[mesh.slots]
            used = np.zeros(len(mesh.positions), bool)
            used[mesh.triangles if shows.all() else mesh.triangles[shows]] = True
            clouds.append(_placed(mesh.positions[used], mesh.matrices[mesh.matrices[..., :3].any((1, 2))]))
        return np.concatenate(clouds, dtype=np.float32)

    @cached_property
    def hull(self) -> Hull:
        points = self.shown_points()
        if not len(points):
            cause = "Nothing shows: it is fully transparent, or 0 units across. Check its alpha and scale."
            raise OctaviewError(" ".join([cause, *self.notes]))
        return Hull.around(points, is_tight=self.reader.is_still)  # poses are framed all together


class SubjectReader:
    """Reads objects as a render of the current scene has them. Its subjects last as long as `scratch`."""

    def __init__(
        self,
        scratch: Scratch,
        objects: Sequence[Object],
        root: Object | None,
        find_extras: ExtrasFinder,
        *,
        is_still: bool = True,
    ) -> None:
        scratch.enter_context(paused_swaps())
        self._scratch, self._objects, self._root, self._find_extras = scratch, objects, root, find_extras
        self.reader = SceneReader(
            current_scene(),
            current_layer(),
            dict.fromkeys(objects, "seen"),
            needed=[root] if root else [],
            narrow=True,
            is_still=is_still,
            with_camera=False,
        )

    def read(self, reading: EvaluatedFrame, origin: np.ndarray | None = None) -> Subject:
        """With an earlier pose's `origin`, what has not moved has the same numbers as there."""
        reader, objects = self.reader, self._objects
        subject = Subject(reader, reading.moment, np.zeros(3), [], [], [])
        if (count := estimated_count(reading.depsgraph, reader.roles)) > _MOST_INSTANCES:
            raise OctaviewError(
                f"It has about {count:,} instances, and a bake takes {_MOST_INSTANCES:,}. "
                "Lower the density, or bake the model that is scattered and not the scatter."
            )
        instances = read_instances(reading.depsgraph, reader.roles, with_looks=True)
        instances = _to_bake(subject, instances, self._find_extras)
        _Gatherer(subject, FrameMaterials(self._scratch, reader.engine), origin).add(instances)
        if self._root:
            subject.pivot = np.array(evaluated(self._root, reading.depsgraph).matrix_world.translation, float)
        if any(obj.animation_data and obj.animation_data.drivers for obj in objects):
            subject.notes += script_notes("open it in Blender, allow them, and bake it there")
        return subject


def capture(
    scratch: Scratch,
    objects: Sequence[Object],
    root: Object | None = None,
    frame: int | None = None,
    find_extras: ExtrasFinder = lambda instances: {},
) -> Subject:
    """The objects at one frame, or else at the current one."""
    subjects = SubjectReader(scratch, objects, root, find_extras)
    reader = subjects.reader

    def read(reading: EvaluatedFrame) -> Subject:
        subject = subjects.read(reading)
        subject.notes += unkeyed_notes(reader, objects, reading)
        return subject

    subject = reader.at(reader.own_frame if frame is None else frame, read)
    if any(obj.rigid_body for obj in objects):
        subject.notes += simulation_notes(reader.scene)
    return subject


def _to_bake(subject: Subject, instances: Instances, find_extras: ExtrasFinder) -> Instances:
    instances = instances.without({drawable for drawable in instances.drawables if drawable.is_matte})
    surfaceless = [drawable for drawable in instances.rows if drawable.kind in SURFACELESS]
    instances = instances.without(set(surfaceless))
    extras = find_extras(instances)
    instances = instances.without(set(extras))
    subject.left_out = sorted({drawable.name for drawable in extras})
    subject.baked = {drawable.identity for drawable in instances.rows}
    subject.notes += [
        *extras_notes(extras),
        *outlier_notes(instances),
        *_surfaceless_notes(map(str, surfaceless)),
    ]
    return instances


def _surfaceless_notes(things: Iterable[str]) -> list[str]:
    names = list(things)
    note = f"Left out, as an impostor holds only surfaces: {listed(names)}. To bake that too, make it a mesh."
    return [note] if names else []


class _Gatherer:
    def __init__(self, subject: Subject, materials: FrameMaterials, origin: np.ndarray | None) -> None:
        self._subject, self._materials, self._given_origin = subject, materials, origin
        self._worn_materials: dict[ReducedMaterial, None] = {}

    def add(self, instances: Instances) -> None:
        subject = self._subject
        meshes: dict[Hashable, list[Drawable]] = {}
        for drawable, rows in instances.rows.items():
            if drawable.kind != "mesh":
                self._add_strands(drawable, instances.matrices[rows])
            elif drawable.mesh.polygons:
                meshes.setdefault((drawable.key, drawable.materials), []).append(drawable)
        for alike in meshes.values():
            self._add_mesh(alike, instances)
        subject.materials = with_glass_shown(subject.meshes, list(self._worn_materials))
        fog = (m for m in subject.materials if m.volume is not None and m.surface.alpha == 0.0)
        worn_by = (mesh for material in fog for mesh in subject.meshes if material in mesh.materials)
        subject.notes += _surfaceless_notes(f"the volume of '{mesh.name}'" for mesh in worn_by)

    def _worn(self, drawable: Drawable) -> list[ReducedMaterial]:
        worn = [self._materials.read(material) for material in used_materials(drawable)]
        self._worn_materials.update(dict.fromkeys(worn))
        return worn

    def _add_mesh(self, alike: list[Drawable], instances: Instances) -> None:
        mesh = read_mesh(alike[0].name, alike[0].mesh, self._worn(alike[0]))
        rows = [instances.rows[drawable] for drawable in alike]
        world = instances.matrices[np.concatenate(rows), :3]
        world[..., 3] -= self._origin(transform_points(mesh.positions[:1], world[0])[0])
        mesh.matrices = world.astype(np.float32)
        details = np.array([(*drawable.colour, drawable.source.pass_index) for drawable in alike], np.float32)
        randoms = instances.randoms[np.concatenate(rows)]
        mesh.details = np.insert(details.repeat(list(map(len, rows)), axis=0), 4, randoms, axis=1)
        if not (np.isfinite(mesh.matrices).all() and np.isfinite(mesh.positions).all()):
            raise OctaviewError(f"'{mesh.name}' has positions that are not numbers. Repair or remove it.")
        self._subject.meshes.append(mesh)

    def _add_strands(self, drawable: Drawable, matrices: np.ndarray) -> None:
        points, radii, _ = strands = read_strands(drawable)
        if not len(points):
            return
        material = self._worn(drawable)[0]
        hull = Hull.around(points)
        reach = hull.slack + float(radii.max())
        local = (hull.points[:, None] + box_corners(-reach, reach)).reshape(-1, 3)
        world = _placed(local, matrices[:, :3])
        origin, are_points = self._origin(world[0]), drawable.kind == "point cloud"
        placed = (matrices[:, :3] - np.pad(origin[:, None], ((0, 0), (3, 0)))).astype(np.float32)
        self._subject.others.append(
            PlacedStrands(
                str(drawable), strands, are_points, material, drawable.colour, placed, world - origin
            )
        )

    def _origin(self, point: np.ndarray) -> np.ndarray:
        """The given one, or else the first point met, rounded so that Blender can hold it."""
        if not (self._subject.meshes or self._subject.others):
            point = point if self._given_origin is None else self._given_origin
            self._subject.origin = point.astype(np.float32).astype(float)
        return self._subject.origin


def _placed(local: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Points (n, 3) under each of the matrices (m, 3, 4). A box stands in for much-repeated ones."""
    if len(matrices) > 1 and len(local) * len(matrices) > _MOST_EXACT_POINTS:
        local = box_corners(local.min(0), local.max(0))
    return transform_points(local, matrices).reshape(-1, 3)
