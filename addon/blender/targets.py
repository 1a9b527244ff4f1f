"""The points of chosen objects: origins, centres, vertices, bones, instances or 3D boxes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.axes import CENTIMETRES_PER_METRE, Floats, unreal_to_blender
from ..core.positions import Targets
from ..core.shapes import local_bounds, merge_bounds
from ..formats.points_file import read_points
from ..formats.screen_settings import ProjectSettings
from .shapes import (
    BOX_CORNERS,
    Changes,
    Geometry,
    GeometryReader,
    category,
    read_matrices,
    read_positions,
    read_vectors,
)

_BOX_EDGES = np.argwhere(np.triu(np.abs(BOX_CORNERS[:, None] - BOX_CORNERS).sum(axis=2) == 1))
_CORNER_NAMES = ["".join("-+"[pick] + axis for pick, axis in zip(c, "xyz", strict=True)) for c in BOX_CORNERS]


def shown_objects(scene: Any) -> list[Any]:
    """The objects that may show in a render: whether one does is known only once a frame is evaluated."""
    layers = [layer for layer in scene.view_layers if layer.use] or scene.view_layers
    shown = {
        obj: None
        for layer in layers
        for obj in layer.objects
        if not (obj.holdout_get(view_layer=layer) or obj.indirect_only_get(view_layer=layer))
    }
    return [obj for obj in shown if not obj.is_holdout]


def file_targets(path: Path, settings: ProjectSettings, unit_scale: float) -> Targets:
    in_unreal = settings.points_space == "unreal"
    unit = 1 / CENTIMETRES_PER_METRE if in_unreal else unit_scale
    names, points = read_points(path, metres_per_unit=unit, decimal=settings.decimal)
    points = unreal_to_blender(points, unit_scale=unit_scale) if in_unreal else points
    return Targets(names, points, np.full(len(names), -1))


class TargetReader:
    """Reads one kind of point of the same objects, frame after frame.

    With `rendered_only`, an object is left out of the frames in which it shows nothing.
    """

    def __init__(self, objects: Sequence[Any], kind: str, *, rendered_only: bool = False) -> None:
        self._objects, self._kind, self._rendered_only = objects, kind, rendered_only
        self._names = [obj.name for obj in objects]
        self._uids = [obj.session_uid for obj in objects]
        self._geometry = GeometryReader(objects, describe_instances=kind == "instances")
        self._categories = [category(obj) for obj in objects]

    def read(self, depsgraph: Any, changes: Changes | None = None) -> Targets:
        """`changes` are those since the last call, where that was on the same depsgraph."""
        if self._kind == "bones":
            return self._bones(depsgraph)
        # Vertices are read from the meshes themselves, which must be looked up again.
        geometry = self._geometry.read(depsgraph, None if self._kind == "vertices" else changes)
        if self._kind == "instances":
            return self._instances(geometry)
        if self._kind == "vertices":
            return self._vertices(geometry)
        matrices, owner_of = self._matrices(depsgraph), geometry.owner_of
        solid = np.unique(owner_of)
        points = matrices[:, :3, 3].copy()
        if self._kind != "origins":
            to_owner = np.linalg.pinv(matrices[:, :3, :3])[owner_of]
            placed = geometry.parts.matrices[:, :3].copy()
            placed[:, :, 3] -= points[owner_of]
            bounds = merge_bounds(local_bounds(geometry.parts, to_owner @ placed), owner_of, len(matrices))[
                solid
            ]
            corners = _placed(
                np.where(BOX_CORNERS, bounds[:, None, 3:], bounds[:, None, :3]), matrices[solid]
            )
            if self._kind == "corners":
                names = [f"{self._names[owner]}/{corner}" for owner in solid for corner in _CORNER_NAMES]
                links = (8 * np.arange(len(solid))[:, None, None] + _BOX_EDGES).reshape(-1, 2)
                return Targets(names, corners.reshape(-1, 3), np.repeat(solid, 8), links=links)
            points[solid] = corners.mean(axis=1)
        rows = solid if self._rendered_only else np.arange(len(points))
        return Targets(
            [self._names[row] for row in rows.tolist()],
            points[rows],
            rows,
            [self._categories[row] for row in rows.tolist()],
            geometry.parts,
            np.searchsorted(rows, owner_of),
        )

    def _matrices(self, depsgraph: Any) -> Floats:
        """The objects' evaluated world matrices (N, 4, 4)."""
        listed = depsgraph.objects
        place_of = {obj.original.session_uid: place for place, obj in enumerate(listed)}
        places = np.array([place_of.get(uid, -1) for uid in self._uids], np.intp)
        matrices = np.concatenate([read_matrices(listed, len(place_of)), np.eye(4)[None]])[places]
        for index in np.flatnonzero(places < 0).tolist():  # hidden, so evaluated but not listed
            matrices[index] = self._objects[index].evaluated_get(depsgraph).matrix_world
        return matrices

    def _instances(self, geometry: Geometry) -> Targets:
        rows = [index for index, piece in enumerate(geometry.pieces) if piece.place]
        pieces = [geometry.pieces[index] for index in rows]
        kept = np.isin(geometry.piece_of, rows)
        return Targets(
            ["/".join(filter(None, (self._names[p.owner], p.source, p.place))) for p in pieces],
            geometry.piece_matrices[rows, :3, 3],
            np.array([piece.owner for piece in pieces], np.intp),
            [piece.category for piece in pieces],
            geometry.parts.only(kept),
            np.searchsorted(rows, geometry.piece_of[kept]),
        )

    def _vertices(self, geometry: Geometry) -> Targets:
        clouds: list[list[Floats]] = [[] for _ in self._objects]
        for piece, matrix in zip(geometry.pieces, geometry.piece_matrices, strict=True):
            clouds[piece.owner].append(_placed(read_positions(piece.data), matrix))
        counts = [sum(map(len, cloud)) for cloud in clouds]
        return Targets(
            NumberedNames(self._names, counts),
            np.concatenate([np.empty((0, 3)), *(points for cloud in clouds for points in cloud)]),
            np.repeat(np.arange(len(counts)), counts),
        )

    def _bones(self, depsgraph: Any) -> Targets:
        names, owners = [], []
        points: list[Floats] = [np.empty((0, 2, 3))]
        for owner, obj in enumerate(self._objects):
            if obj.type == "ARMATURE":
                posed = obj.evaluated_get(depsgraph)
                bones = posed.pose.bones
                ends = np.stack([read_vectors(bones, "head"), read_vectors(bones, "tail")], axis=1)
                points.append(_placed(ends, np.array(posed.matrix_world)))
                names += [f"{obj.name}/{bone.name}/{end}" for bone in bones for end in ("head", "tail")]
                owners += [owner] * (2 * len(bones))
        links = np.arange(len(names)).reshape(-1, 2)
        return Targets(names, np.concatenate(points).reshape(-1, 3), np.array(owners, np.intp), links=links)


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


def _placed(points: np.ndarray, matrices: Floats) -> Floats:
    """Points (..., V, 3) under matrices (..., 4, 4)."""
    return points @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[..., None, :3, 3]
