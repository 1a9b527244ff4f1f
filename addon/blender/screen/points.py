"""The points of chosen objects: origins, centres, vertices, bones, instances, 3D boxes or corner pins."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.camera.axes import CENTIMETRES_PER_METRE, unreal_to_blender
from ...core.geometry import BOX_EDGES, Floats, Indices, box_corners, transform_points
from ...core.screen.numbered_names import NumberedNames
from ...core.screen.positions import NamedPoints
from ...core.screen.shapes import PlacedShapes, local_bounds, merge_bounds
from ...formats.screen.points_file import read_points
from ...formats.screen_settings import PointKind, ProjectSettings
from ..arrays import read_array, read_matrices, read_positions
from ..scene.instances import Drawable, Instances
from ..scene.members import Role
from ..typed import evaluated, original, present
from .changes import Changes
from .groups import ObjectGroup
from .instance_points import InstancePoints
from .pins import PinReader
from .shape_reader import InstanceShapes, ShapeReader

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
        kind: PointKind,
        roles: Mapping[Object, Role] | None = None,
        *,
        counts: Callable[[Drawable], bool] = lambda drawable: True,
        with_looks: bool = False,
        rendered_only: bool = False,
    ) -> None:
        self._groups, self._kind, self._rendered_only = groups, kind, rendered_only
        self._names = [group.name for group in groups]
        self._roots = [group.root for group in groups]
        self._categories = [group.category for group in groups]
        self._number_of = {obj: number for number, group in enumerate(groups) for obj in group.members}
        own: dict[Object, Role] = {
            obj: "seen" if roles is None else roles.get(obj, "indirect") for obj in self._number_of
        }
        self._shape_reader = ShapeReader(own, counts, with_looks=with_looks)
        self._instances: Instances | None = None
        self._pins = PinReader(groups) if kind == "pins" else None

    def read(self, depsgraph: Depsgraph, changes: Changes | None = None) -> NamedPoints:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        if self._pins:
            return self._pins.read(depsgraph)
        if self._kind == "bones":
            return self._bones(depsgraph)
        # Vertices are read from the meshes themselves, which must be looked up again.
        shapes = self._shape_reader.read(depsgraph, None if self._kind == "vertices" else changes)
        if shapes.instances is not self._instances:
            self._instances = instances = shapes.instances
            numbers = np.array([self._number_of[drawable.owner] for drawable in instances.drawables], np.intp)
            self._group_of = numbers[instances.drawable_of]
            if self._kind == "instances":
                self._instance_points = InstancePoints(instances, self._group_of)
        if self._kind == "instances":
            return self._instance_points.at(shapes)
        if self._kind == "vertices":
            return self._vertices(shapes)
        matrices, owner_of = world_matrices(depsgraph, self._roots), self._group_of[shapes.row_of]
        solid = np.unique(owner_of)
        if self._kind == "corners":
            corners = _corners(shapes.placed, owner_of, matrices, solid)
            names = [f"{self._names[owner]}/{corner}" for owner in solid for corner in _CORNER_NAMES]
            links = (8 * np.arange(len(solid))[:, None, None] + BOX_EDGES).reshape(-1, 2)
            return NamedPoints(names, corners.reshape(-1, 3), np.repeat(solid, 8), links=links)
        points = matrices[:, :3, 3].copy()
        # A collection has no origin, and is taken at its centre.
        centred = [n for n in solid.tolist() if self._kind == "centers" or self._roots[n] is None]
        if centred:
            centres = _corners(shapes.placed, owner_of, matrices, solid).mean(axis=1)
            points[centred] = centres[np.searchsorted(solid, centred)]
        rows = solid if self._rendered_only else np.arange(len(points))
        return NamedPoints(
            [self._names[row] for row in rows.tolist()],
            points[rows],
            rows,
            [self._categories[row] for row in rows.tolist()],
            shapes.placed,
            np.searchsorted(rows, owner_of),
        )

    def _vertices(self, shapes: InstanceShapes) -> NamedPoints:
        clouds: list[list[Floats]] = [[] for _ in self._groups]
        instances = shapes.instances
        for group, number, matrix in zip(self._group_of, instances.drawable_of, shapes.matrices, strict=True):
            clouds[group].append(transform_points(read_positions(instances.drawables[number].data), matrix))
        counts = [sum(map(len, cloud)) for cloud in clouds]
        return NamedPoints(
            NumberedNames(self._names, counts),
            np.concatenate([np.empty((0, 3)), *(points for cloud in clouds for points in cloud)]),
            np.repeat(np.arange(len(counts)), counts),
        )

    def _bones(self, depsgraph: Depsgraph) -> NamedPoints:
        names, owners = [], []
        points: list[Floats] = [np.empty((0, 2, 3))]
        for obj, owner in self._number_of.items():
            if obj.type == "ARMATURE":
                posed = evaluated(obj, depsgraph)
                bones = present(posed.pose).bones
                ends = np.stack([read_array(bones, "head", 3), read_array(bones, "tail", 3)], axis=1)
                points.append(transform_points(ends, np.array(posed.matrix_world)))
                names += [f"{obj.name}/{bone.name}/{end}" for bone in bones for end in ("head", "tail")]
                owners += [owner] * (2 * len(bones))
        links = np.arange(len(names)).reshape(-1, 2)
        return NamedPoints(
            names, np.concatenate(points).reshape(-1, 3), np.array(owners, np.intp), links=links
        )


def world_matrices(depsgraph: Depsgraph, objects: Sequence[Object | None]) -> Floats:
    """The evaluated ones (N, 4, 4). None stands for the world."""
    listed = depsgraph.objects
    place_of = {original(obj).session_uid: place for place, obj in enumerate(listed)}
    places = np.array([place_of.get(obj.session_uid, -1) if obj else -1 for obj in objects], np.intp)
    matrices = np.concatenate([read_matrices(listed, len(place_of)), np.eye(4)[None]])[places]
    for index in np.flatnonzero(places < 0).tolist():  # hidden, so evaluated but not listed
        if obj := objects[index]:
            matrices[index] = evaluated(obj, depsgraph).matrix_world
    return matrices


def _corners(placed: PlacedShapes, owner_of: Indices, matrices: Floats, chosen: Indices) -> Floats:
    """World corners (chosen, 8, 3) of the box around each owner's shapes, along the axes of its matrix."""
    relative = placed.matrices[:, :3].copy()
    relative[:, :, 3] -= matrices[owner_of, :3, 3]
    to_owner = np.linalg.pinv(matrices[:, :3, :3])[owner_of]
    bounds = merge_bounds(local_bounds(placed, to_owner @ relative), owner_of, len(matrices))[chosen]
    return transform_points(box_corners(bounds[:, :3], bounds[:, 3:]), matrices[chosen])
