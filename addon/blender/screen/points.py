"""The points of chosen objects: origins, centres, vertices, bones, instances or 3D boxes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.camera.axes import CENTIMETRES_PER_METRE, unreal_to_blender
from ...core.geometry import BOX_EDGES, Floats, box_corners, transform_points
from ...core.screen.positions import NamedPoints
from ...core.screen.shapes import local_bounds, merge_bounds
from ...formats.screen.points_file import read_points
from ...formats.screen_settings import ProjectSettings
from ..arrays import read_array, read_matrices, read_positions
from ..scene.instances import Drawable
from ..scene.members import Role
from .groups import ObjectGroup, category
from .shape_reader import Changes, InstanceShapes, ShapeReader

_CORNER_NAMES = [f"{'-+'[x]}x{'-+'[y]}y{'-+'[z]}z" for x, y, z in box_corners(0, 1)]


def file_points(path: Path, settings: ProjectSettings, unit_scale: float) -> NamedPoints:
    in_unreal = settings.points_space == "unreal"
    unit = 1 / CENTIMETRES_PER_METRE if in_unreal else unit_scale
    names, points = read_points(path, metres_per_unit=unit, decimal=settings.decimal)
    points = unreal_to_blender(points, unit_scale=unit_scale) if in_unreal else points
    return NamedPoints(names, points, np.full(len(names), -1))


class PointReader:
    """Reads one kind of point of the same groups, frame after frame.

    `roles` come from the view layers, and without them every member is seen. Only what `counts` is part of a
    group, by its looks if `with_looks`. With `rendered_only`, a group is left out of the frames in which it
    shows nothing.
    """

    def __init__(
        self,
        groups: Sequence[ObjectGroup],
        kind: str,
        roles: Mapping[Any, Role] | None = None,
        *,
        counts: Callable[[Drawable], bool] = lambda drawable: True,
        with_looks: bool = False,
        rendered_only: bool = False,
    ) -> None:
        self._groups, self._kind, self._rendered_only = groups, kind, rendered_only
        self._names = [group.name for group in groups]
        self._uids = [group.root and group.root.session_uid for group in groups]
        self._categories = [group.category for group in groups]
        self._number_of = {obj: number for number, group in enumerate(groups) for obj in group.members}
        own: dict[Any, Role] = {
            obj: "seen" if roles is None else roles.get(obj, "indirect") for obj in self._number_of
        }
        self._geometry = ShapeReader(own, counts, with_looks=with_looks)
        self._surveyed: Any = None

    def read(self, depsgraph: Any, changes: Changes | None = None) -> NamedPoints:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        if self._kind == "bones":
            return self._bones(depsgraph)
        # Vertices are read from the meshes themselves, which must be looked up again.
        geometry = self._geometry.read(depsgraph, None if self._kind == "vertices" else changes)
        if geometry.instances is not self._surveyed:
            self._surveyed = instances = geometry.instances
            numbers = np.array([self._number_of[drawable.owner] for drawable in instances.drawables], np.intp)
            self._group_of = numbers[instances.drawable_of]
            self._described: Any = self._describe_instances(geometry) if self._kind == "instances" else ()
        if self._kind == "instances":
            return self._instances(geometry)
        if self._kind == "vertices":
            return self._vertices(geometry)
        matrices, owner_of = self._matrices(depsgraph), self._group_of[geometry.row_of]
        solid = np.unique(owner_of)
        points = matrices[:, :3, 3].copy()
        # A collection has no origin, and is taken at its centre.
        centred = solid if self._kind != "origins" else [n for n in solid.tolist() if self._uids[n] is None]
        if self._kind != "origins" or centred:
            to_owner = np.linalg.pinv(matrices[:, :3, :3])[owner_of]
            relative = geometry.placed.matrices[:, :3].copy()
            relative[:, :, 3] -= points[owner_of]
            bounds = merge_bounds(
                local_bounds(geometry.placed, to_owner @ relative), owner_of, len(matrices)
            )[solid]
            corners = transform_points(box_corners(bounds[:, :3], bounds[:, 3:]), matrices[solid])
            if self._kind == "corners":
                names = [f"{self._names[owner]}/{corner}" for owner in solid for corner in _CORNER_NAMES]
                links = (8 * np.arange(len(solid))[:, None, None] + BOX_EDGES).reshape(-1, 2)
                return NamedPoints(names, corners.reshape(-1, 3), np.repeat(solid, 8), links=links)
            points[centred] = corners.mean(axis=1)[np.searchsorted(solid, centred)]
        rows = solid if self._rendered_only else np.arange(len(points))
        return NamedPoints(
            [self._names[row] for row in rows.tolist()],
            points[rows],
            rows,
            [self._categories[row] for row in rows.tolist()],
            geometry.placed,
            np.searchsorted(rows, owner_of),
        )

    def _matrices(self, depsgraph: Any) -> Floats:
        """The objects' evaluated world matrices (N, 4, 4)."""
        listed = depsgraph.objects
        place_of = {obj.original.session_uid: place for place, obj in enumerate(listed)}
        places = np.array([place_of.get(uid, -1) for uid in self._uids], np.intp)
        matrices = np.concatenate([read_matrices(listed, len(place_of)), np.eye(4)[None]])[places]
        for index in np.flatnonzero(places < 0).tolist():  # hidden, so evaluated but not listed
            if root := self._groups[index].root:
                matrices[index] = root.evaluated_get(depsgraph).matrix_world
        return matrices

    def _describe_instances(self, geometry: InstanceShapes) -> Any:
        """The rows that are instances, the first row of each, and those instances' names and classes."""
        instances = geometry.instances
        kept = np.array([_is_instance(drawable) for drawable in instances.drawables], bool)
        rows = np.flatnonzero(kept[instances.drawable_of])
        firsts = rows[
            np.unique(instances.entries[rows], return_index=True)[1]
        ]  # hair shares its mesh's entry
        sources = [drawable.source.original for drawable in instances.drawables]
        stems = [
            d.owner.name if source == d.owner else f"{d.owner.name}/{source.name}"
            for d, source in zip(instances.drawables, sources, strict=True)
        ]
        categories, numbers = list(map(category, sources)), instances.drawable_of[firsts].tolist()
        names = [
            f"{stems[n]}/{place}" for n, place in zip(numbers, instances.only(firsts).places(), strict=True)
        ]
        return rows, firsts, names, [categories[number] for number in numbers]

    def _instances(self, geometry: InstanceShapes) -> NamedPoints:
        rows, firsts, names, categories = self._described
        kept = np.isin(geometry.row_of, rows)
        return NamedPoints(
            names,
            geometry.matrices[firsts, :3, 3],
            self._group_of[firsts],
            categories,
            geometry.placed.only(kept),
            np.searchsorted(firsts, geometry.row_of[kept], side="right") - 1,
        )

    def _vertices(self, geometry: InstanceShapes) -> NamedPoints:
        clouds: list[list[Floats]] = [[] for _ in self._groups]
        instances = geometry.instances
        for group, number, matrix in zip(
            self._group_of, instances.drawable_of, geometry.matrices, strict=True
        ):
            clouds[group].append(transform_points(read_positions(instances.drawables[number].data), matrix))
        counts = [sum(map(len, cloud)) for cloud in clouds]
        return NamedPoints(
            NumberedNames(self._names, counts),
            np.concatenate([np.empty((0, 3)), *(points for cloud in clouds for points in cloud)]),
            np.repeat(np.arange(len(counts)), counts),
        )

    def _bones(self, depsgraph: Any) -> NamedPoints:
        names, owners = [], []
        points: list[Floats] = [np.empty((0, 2, 3))]
        for obj, owner in self._number_of.items():
            if obj.type == "ARMATURE":
                posed = obj.evaluated_get(depsgraph)
                bones = posed.pose.bones
                ends = np.stack([read_array(bones, "head", 3), read_array(bones, "tail", 3)], axis=1)
                points.append(transform_points(ends, np.array(posed.matrix_world)))
                names += [f"{obj.name}/{bone.name}/{end}" for bone in bones for end in ("head", "tail")]
                owners += [owner] * (2 * len(bones))
        links = np.arange(len(names)).reshape(-1, 2)
        return NamedPoints(
            names, np.concatenate(points).reshape(-1, 3), np.array(owners, np.intp), links=links
        )


class NumberedNames(Sequence[str]):
    """ "Cube/0", "Cube/1" and so on, made when asked for: the overlay shows few of a million."""

    def __init__(self, names: Sequence[str], counts: Sequence[int]) -> None:
        self._names, self._counts, self._starts = names, counts, np.cumsum([0, *counts])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, row: Any) -> Any:
        owner = np.searchsorted(self._starts, range(len(self))[row], side="right") - 1
        return f"{self._names[owner]}/{range(len(self))[row] - self._starts[owner]}"

    def __iter__(self) -> Any:
        for name, count in zip(self._names, self._counts, strict=True):
            yield from (f"{name}/{number}" for number in range(count))


def _is_instance(drawable: Drawable) -> bool:
    """The depsgraph lists a curve's, a text's or a metaball's own mesh as an instance too."""
    owner = drawable.owner
    is_converted = owner.type in ("CURVE", "FONT", "SURFACE", "META") and not owner.modifiers
    return drawable.is_instanced and not (is_converted and drawable.source.original == owner)
