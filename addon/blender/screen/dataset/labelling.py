"""Read the labels of a scene's frames."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ....core.geometry import Floats, Indices
from ....core.screen.boxes import shape_boxes
from ....core.screen.labels.image import ImageLabels
from ....core.screen.labels.keypoints import Figure, seen_keypoints
from ....core.screen.labels.masks import measure_masks
from ....core.screen.labels.poses import Poses, measure_poses
from ....core.screen.positions import Shot
from ....core.screen.shapes import merge_bounds
from ....core.screen.visibility import DepthPictures
from ....settings.dataset import DatasetSettings
from ...scene.dependence import needed_by
from ...scene.instances import Instances
from ...scene.members import has_geometry
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ...typed import evaluated
from ..changes import Changes
from ..groups import ObjectGroup
from ..pictures import require_drawable
from ..points import world_matrices
from ..shape_reader import InstanceShapes, ShapeReader
from ..shots import camera_shot
from ..visibility.frames import DepthFrames, Sight, Silhouettes
from ..visibility.occluders import Opacities
from .markers import Markers
from .things import Thing, ThingSorter


class Cast:
    """What a data set labels, in whichever frame."""

    def __init__(
        self, groups: Sequence[ObjectGroup], left_out: Collection[Object], settings: DatasetSettings
    ) -> None:
        self.sorter = sorter = ThingSorter(groups, left_out, settings.classes, splits=settings.instances)
        members = [obj for group in groups for obj in group.members if obj not in left_out]
        wanted = [(obj, g.category) for g in groups if sorter.wants(g.category) for obj in g.members]
        wanted = [(obj, name) for obj, name in wanted if obj not in left_out]

        def candidates() -> set[Object]:
            makers = (o for o in members if o.instance_type != "NONE" or _may_scatter(o))
            used = {b for b in needed_by(makers) if isinstance(b, Object) and has_geometry(b)}
            return {obj for obj, _ in wanted} | used.difference(members, left_out)

        self.markers = Markers(candidates, settings.keypoints)
        # So that the classes' numbers do not depend on which frame comes first.
        self.keyed_classes = {name for obj, name in wanted if obj.type == "MESH" and obj.animation_data}
        roots = (group.root for group in groups if group.root and group.root not in group.members[:1])
        self.needed = [*self.markers.objects, *roots]


def _may_scatter(obj: Object) -> bool:
    return any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)


class _Reading(NamedTuple):
    frame: int
    shot: Shot
    things: Sequence[Thing]
    glassy: Indices
    poses: Poses
    figures: dict[int, Figure]


class Labeller:
    """Through the reader's camera."""

    def __init__(self, scratch: Scratch, reader: SceneReader, cast: Cast, settings: DatasetSettings) -> None:
        self._reader, self._cast, self._settings = reader, cast, settings
        self._frames = DepthFrames(scratch, reader, settings.renderer)
        self._shapes = ShapeReader(reader.roles, lambda drawable: True, with_looks=True)
        self._sorted: Instances | None = None

    @property
    def notes(self) -> list[str]:
        return self._frames.notes

    def each_frame(
        self, frames: list[int], also: Callable[[EvaluatedFrame, Shot], None]
    ) -> Generator[ImageLabels | None, None, None]:
        """None comes between the steps of a frame. `also` sees the very evaluation that is labelled."""

        def look(frame: EvaluatedFrame, changes: Changes | None, opacities: Opacities) -> Sight[_Reading]:
            sight = self._look(frame, changes, opacities)
            also(frame, sight.shot)
            return sight

        return self._frames.each_frame(frames, look, self._measure)

    def _look(self, frame: EvaluatedFrame, changes: Changes | None, opacities: Opacities) -> Sight[_Reading]:
        depsgraph, shot = frame.depsgraph, camera_shot(frame.camera, self._reader.scene)
        require_drawable(*shot.size)
        shapes = self._shapes.read(depsgraph, changes)
        if shapes.instances is not self._sorted:
            self._things, self._thing_of = self._cast.sorter.sort(shapes.instances, opacities.shows)
            self._sorted = shapes.instances
        things, instances = self._things, shapes.instances.moved(shapes.matrices)
        owner_of = self._thing_of[shapes.row_of]
        placed, owner_of = shapes.placed.only(owner_of >= 0), owner_of[owner_of >= 0]
        boxes = merge_bounds(shape_boxes(shot.view, placed), owner_of, len(things))
        silhouettes = Silhouettes(boxes, owner_of, placed.sources)

        @cache
        def undone(source: Object) -> Floats:
            return np.linalg.pinv(np.array(evaluated(source, depsgraph).matrix_world))

        def carried(source: Object, row: int) -> Floats:
            return shapes.matrices[row] @ undone(source)

        poses = measure_poses(_matrices(depsgraph, things, shapes, carried), placed, owner_of)
        rootless = [number for number, thing in enumerate(things) if thing.root is None]
        poses.origins[rootless] = poses.centres[rootless]
        in_view = ((number, things[number]) for number in np.flatnonzero(~np.isnan(boxes[:, 0])).tolist())
        figures = self._cast.markers.figures(depsgraph, in_view, carried)
        glassy = silhouettes.having(instances, opacities.has_glass)
        return Sight(
            shot, instances, silhouettes, _Reading(frame.frame, shot, things, glassy, poses, figures)
        )

    def _measure(
        self, reading: _Reading, boxes: Floats, pictures: DepthPictures
    ) -> Generator[None, None, ImageLabels]:
        settings, shot, things = self._settings, reading.shot, reading.things
        masks = yield from measure_masks(shot.view.rect, boxes, reading.glassy, pictures)
        runs = masks.runs
        shown, sizes = runs.owner[runs.firsts], np.diff(runs.boxes.reshape(-1, 2, 2), axis=1)[:, 0]
        shares = runs.areas / masks.whole_areas[shown]
        kept = shown[(shares >= settings.min_visible) & (sizes >= settings.min_size).all(axis=1)]
        depths = None
        if settings.depth:
            left, top, right, bottom = map(int, shot.view.rect.corners)
            depths = np.zeros(shot.size[::-1], np.float32)
            np.copyto(depths[top:bottom, left:right], masks.depths, where=masks.depths < np.inf)
        return ImageLabels(
            reading.frame,
            shot,
            list({thing.category for thing in things} | self._cast.keyed_classes),
            [things[number].name for number in kept.tolist()],
            [things[number].category for number in kept.tolist()],
            runs if len(kept) == len(shown) else runs.of_owners(kept),
            masks.whole_areas[kept],
            masks.whole_boxes[kept],
            Poses(*(values[kept] for values in reading.poses)),
            {
                index: seen_keypoints(shot.view, reading.figures[number], masks, number)
                for index, number in enumerate(kept.tolist())
                if number in reading.figures
            },
            depths,
        )


def _matrices(
    depsgraph: Depsgraph,
    things: Sequence[Thing],
    shapes: InstanceShapes,
    carried: Callable[[Object, int], Floats],
) -> Floats:
    """Each thing's world matrix."""
    matrices = world_matrices(depsgraph, [thing.root if thing.members else None for thing in things])
    for number, thing in enumerate(things):
        if thing.members or not thing.root:
            continue
        if thing.root in thing.sources:
            matrices[number] = shapes.matrices[thing.sources[thing.root]]
        else:
            root = np.array(evaluated(thing.root, depsgraph).matrix_world)
            matrices[number] = carried(*next(iter(thing.sources.items()))) @ root
    return matrices
