"""Measure visibility frame by frame."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Depsgraph

from ....core.camera.view import View
from ....core.geometry import Floats, Indices
from ....core.screen.positions import NamedPoints, Positions
from ....core.screen.shapes import merge_bounds
from ....core.screen.visibility import DepthPicture, measure_visibility
from ....errors import OctaviewError
from ....formats.screen_settings import ProjectSettings
from ...gpu.errors import Unsupported
from ...scene.instances import Drawable, Instances, read_instances
from ...scene.materials import FrameMaterials
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ..groups import ObjectGroup
from ..points import PointReader
from .cycles import CyclesDepths
from .occluders import Occluder, Opacities, SteadyOpacities, read_occluders
from .raster import RasterDepths
from .self_test import DEPTHS

Read = Callable[[EvaluatedFrame], tuple[NamedPoints, Positions]]

_SECONDS_PER_RUN = 0.3  # the meshes of that many frames wait at a time
# Of a box's size: how far smoothed hair may stray from its control points.
_HAIR_SLACK = 0.25


@dataclass(eq=False)
class Silhouettes:
    """The geometry that a frame's points stand for. The depsgraph's entry `entries[i]` is in `numbers[i]`."""

    boxes: Floats  # of each silhouette, in pixels
    silhouette_of: Indices | None  # each point, as `measure_visibility` takes it
    numbers: Indices
    entries: Indices


class VisibilityMeter:
    """Measures with the rasteriser, and with Cycles from the first frame that the rasteriser refuses."""

    def __init__(
        self, scratch: Scratch, reader: SceneReader, groups: Sequence[ObjectGroup], settings: ProjectSettings
    ) -> None:
        self._scratch, self._reader, self._renderer = scratch, reader, settings.renderer
        self._group_count = len(groups)
        self._steady: SteadyOpacities = {}
        self._raster: RasterDepths | None = None
        self._cycles: CyclesDepths | None = None
        # Why Cycles is used, once it is.
        self._reason = "it was asked for" if settings.renderer == "cycles" else ""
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
        done = 0
        while done < len(frames):
            try:
                with Scratch() as scratch:
                    run = self._with_cycles if self._reason else self._with_raster
                    for positions in run(scratch, frames, done, read):
                        yield positions
                        done += positions is not None
            except Unsupported as error:  # look at that frame again, for Cycles
                if self._renderer == "raster":
                    raise OctaviewError(
                        f"The rasteriser cannot measure visibility: {error}. Use Cycles."
                    ) from error
                self._reason = str(error)
        if self._renderer == "auto" and self._reason:
            notes.append(f"Cycles measured visibility, as {self._reason}.")

    def _with_raster(
        self, scratch: Scratch, frames: range, first: int, read: Read
    ) -> Iterator[Positions | None]:
        def look(evaluated: EvaluatedFrame) -> tuple[Positions, View, Silhouettes, list[Occluder]]:
            positions, silhouettes, instances = self._look(scratch, evaluated, read)
            if not isinstance(positions.shot.view, View):
                raise Unsupported("the camera is panoramic")
            return positions, positions.shot.view, silhouettes, read_occluders(instances, self._opacities)

        for positions, view, silhouettes, occluders in self._reader.some_frames(
            frames[first:], look, _SECONDS_PER_RUN
        ):
            if self._raster is None:
                DEPTHS.require()
                self._raster = RasterDepths()
                self._scratch.callback(self._raster.close)
            self._raster.load(occluders, view, silhouettes.numbers, silhouettes.entries)
            yield (yield from _measured(positions, silhouettes, self._raster.depths))

    def _with_cycles(
        self, scratch: Scratch, frames: range, first: int, read: Read
    ) -> Iterator[Positions | None]:
        cycles = self._cycles = self._cycles or CyclesDepths(self._scratch, self._reader, self._reason)

        def look(evaluated: EvaluatedFrame) -> tuple[Positions, Silhouettes]:
            positions, silhouettes, instances = self._look(scratch, evaluated, read)
            on_screen = ~np.isnan(silhouettes.boxes[silhouettes.numbers, 0])
            silhouette_of = zip(
                silhouettes.entries[on_screen].tolist(), silhouettes.numbers[on_screen].tolist(), strict=True
            )
            cycles.load(evaluated, positions.shot, instances, self._opacities, dict(silhouette_of))
            return positions, silhouettes

        cycles.rehearse(frames[first])
        positions, silhouettes = self._reader.at(frames[first], look)
        yield (yield from _measured(positions, silhouettes, cycles.depths))

    def _look(
        self, scratch: Scratch, evaluated: EvaluatedFrame, read: Read
    ) -> tuple[Positions, Silhouettes, Instances]:
        self._opacities = Opacities(FrameMaterials(scratch, self._reader.engine), self._steady)
        points, positions = read(evaluated)
        silhouettes = self._silhouettes(evaluated.depsgraph, points, positions)
        instances = read_instances(evaluated.depsgraph, self._reader.roles, with_looks=True)
        return positions, self._widened(silhouettes, instances, positions), instances

    def _silhouettes(self, depsgraph: Depsgraph, points: NamedPoints, positions: Positions) -> Silhouettes:
        if points.placed is not None:
            return Silhouettes(positions.box, None, points.row_of, points.placed.sources)
        none = np.empty(0, np.intp)
        if not self._skins:
            return Silhouettes(np.empty((0, 4)), np.full(len(points.xyz), -1), none, none)
        # A bone lies inside its skin, which therefore does not hide it.
        skins = PointReader([ObjectGroup.of(skin) for skin in self._skins], "origins").read(depsgraph)
        assert skins.placed is not None
        rig_of = np.array(list(self._skins.values()))
        boxes = merge_bounds(skins.boxes(positions.shot.view), rig_of, self._group_count)
        return Silhouettes(boxes, points.owner_of, rig_of[skins.row_of], skins.placed.sources)

    def _widened(self, silhouettes: Silhouettes, instances: Instances, positions: Positions) -> Silhouettes:
        """Hair and displaced surfaces are drawn outside the box of their geometry."""
        boxes, picture = silhouettes.boxes.copy(), np.array(positions.shot.view.rect.corners, float)

        def silhouettes_with(test: Callable[[Drawable], bool]) -> Indices:
            entries = instances.without({d for d in instances.drawables if not test(d)}).entries
            return np.unique(silhouettes.numbers[np.isin(silhouettes.entries, entries)])

        def is_displaced(drawable: Drawable) -> bool:
            return any(opacity.showing.displacement is not None for opacity in self._opacities.of(drawable))

        hairy = silhouettes_with(lambda drawable: drawable.kind in ("curves", "particle hair"))
        slack = 1 + _HAIR_SLACK * (boxes[hairy, 2:] - boxes[hairy, :2])
        boxes[hairy] += np.hstack([-slack, slack])
        boxes[silhouettes_with(is_displaced)] = picture
        return replace(silhouettes, boxes=boxes)


def _measured(
    positions: Positions, silhouettes: Silhouettes, depths: DepthPicture
) -> Generator[None, None, Positions]:
    seen = yield from measure_visibility(positions, silhouettes.boxes, silhouettes.silhouette_of, depths)
    return replace(positions, visibility=seen)
