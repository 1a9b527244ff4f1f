"""Measure the visibility of points frame by frame."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph

from ....core.geometry import Floats, Indices
from ....core.screen.positions import NamedPoints, Positions
from ....core.screen.shapes import merge_bounds
from ....core.screen.visibility import DepthPictures, measure_visibility
from ....formats.screen_settings import ProjectSettings
from ...scene.instances import Drawable, read_instances
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ..changes import Changes
from ..groups import ObjectGroup
from ..points import PointReader
from .frames import DepthFrames, Sight, Silhouettes
from .occluders import Opacities

Read = Callable[[EvaluatedFrame], tuple[NamedPoints, Positions]]
# With each point's silhouette, as `measure_visibility` takes it.
_Found = tuple[Positions, Indices | None]


class VisibilityMeter:
    def __init__(
        self, scratch: Scratch, reader: SceneReader, groups: Sequence[ObjectGroup], settings: ProjectSettings
    ) -> None:
        self._reader, self._frames = reader, DepthFrames(scratch, reader, settings.renderer)
        self._group_count = len(groups)
        rigs = {o: n for n, group in enumerate(groups) for o in group.members if settings.points == "bones"}
        worn = ((obj, obj.find_armature() or obj.parent) for obj in reader.roles if rigs)
        self._skins = {obj: rigs[rig] for obj, rig in worn if rig in rigs}

    def shows(self, drawable: Drawable) -> bool:
        """For the frame that is being read."""
        return self._opacities.shows(drawable)

    def each_frame(
        self, frames: range, read: Read, notes: list[str]
    ) -> Generator[Positions | None, None, None]:
        """What `read` gives for each frame, with visibility. None comes between the steps of a frame."""

        def look(evaluated: EvaluatedFrame, _: Changes | None, opacities: Opacities) -> Sight[_Found]:
            self._opacities = opacities
            points, positions = read(evaluated)
            silhouettes, silhouette_of = self._silhouettes(evaluated.depsgraph, points, positions)
            instances = read_instances(evaluated.depsgraph, self._reader.roles, with_looks=True)
            return Sight(positions.shot, instances, silhouettes, (positions, silhouette_of))

        yield from self._frames.each_frame(list(frames), look, _measured)
        notes += self._frames.notes

    def _silhouettes(
        self, depsgraph: Depsgraph, points: NamedPoints, positions: Positions
    ) -> tuple[Silhouettes, Indices | None]:
        if points.placed is not None:
            return Silhouettes(positions.box, points.row_of, points.placed.sources), None
        none = np.empty(0, np.intp)
        if not self._skins:
            return Silhouettes(np.empty((0, 4)), none, none), np.full(len(points.xyz), -1)
        # A bone lies inside its skin, which therefore does not hide it.
        skins = PointReader([ObjectGroup.of(skin) for skin in self._skins], "origins").read(depsgraph)
        assert skins.placed is not None
        rig_of = np.array(list(self._skins.values()))
        boxes = merge_bounds(skins.boxes(positions.shot.view), rig_of, self._group_count)
        return Silhouettes(boxes, rig_of[skins.row_of], skins.placed.sources), points.owner_of


def _measured(found: _Found, boxes: Floats, pictures: DepthPictures) -> Generator[None, None, Positions]:
    positions, silhouette_of = found
    seen = yield from measure_visibility(positions, boxes, silhouette_of, pictures.depths)
    return replace(positions, visibility=seen)
