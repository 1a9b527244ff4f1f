"""Measure visibility frame by frame."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....core.camera.view import View
from ....core.geometry import Floats, Indices
from ....core.screen.positions import Positions, Targets
from ....core.screen.shapes import merge_bounds
from ....core.screen.visibility import DepthPicture, measure_visibility
from ....errors import OctaviewError
from ....formats.screen_settings import ProjectSettings
from ...gpu.errors import Unsupported
from ...scene.instances import Drawable, Instances, read_instances
from ...scene.materials import FrameMaterials
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ..points import TargetReader
from ..things import Thing
from .cycles import CyclesDepths
from .occluders import Occluder, Outline, Outlines, read_occluders
from .raster import RasterDepths

Read = Callable[[EvaluatedFrame], tuple[Targets, Positions]]

_SECONDS_PER_RUN = 0.3  # the meshes of that many frames wait at a time
# Of a box's size: how far smoothed hair may stray from its control points.
_HAIR_SLACK = 0.25


@dataclass(eq=False)
class Bodies:
    """What a frame's points stand for. Body `numbers[i]` has the depsgraph's entry `entries[i]`."""

    boxes: Floats
    body_of: Indices | None
    numbers: Indices
    entries: Indices


class Survey:
    def __init__(
        self, scratch: Scratch, reader: SceneReader, things: Sequence[Thing], settings: ProjectSettings
    ) -> None:
        self._scratch, self._reader, self._renderer = scratch, reader, settings.renderer
        self._thing_count = len(things)
        self._steady: dict[Any, Outline] = {}
        self._raster: RasterDepths | None = None
        self._cycles: CyclesDepths | None = None
        # Why Cycles is used, once it is.
        self._reason = "it was asked for" if settings.renderer == "cycles" else ""
        rigs = {o: n for n, thing in enumerate(things) for o in thing.members if settings.points == "bones"}
        worn = ((obj, obj.find_armature() or obj.parent) for obj in reader.roles if rigs)
        self._skins = {obj: rigs[rig] for obj, rig in worn if rig in rigs}

    def shows(self, drawable: Drawable) -> bool:
        """For the frame that is being read."""
        return self._outlines.shows(drawable)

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
        def look(evaluated: EvaluatedFrame) -> tuple[Positions, View, Bodies, list[Occluder]]:
            positions, bodies, instances = self._look(scratch, evaluated, read)
            if not isinstance(positions.shot.view, View):
                raise Unsupported("the camera is panoramic")
            return positions, positions.shot.view, bodies, read_occluders(instances, self._outlines)

        for positions, view, bodies, occluders in self._reader.some_frames(
            frames, look, _SECONDS_PER_RUN, first
        ):
            if self._raster is None:
                self._raster = RasterDepths()
                self._scratch.callback(self._raster.close)
            self._raster.load(occluders, view, bodies.numbers, bodies.entries)
            yield (yield from _measured(positions, bodies, self._raster.depths))

    def _with_cycles(
        self, scratch: Scratch, frames: range, first: int, read: Read
    ) -> Iterator[Positions | None]:
        cycles = self._cycles = self._cycles or CyclesDepths(self._scratch, self._reader, self._reason)

        def look(evaluated: EvaluatedFrame) -> tuple[Positions, Bodies]:
            positions, bodies, instances = self._look(scratch, evaluated, read)
            on_screen = ~np.isnan(bodies.boxes[bodies.numbers, 0])
            body_of = zip(bodies.entries[on_screen].tolist(), bodies.numbers[on_screen].tolist(), strict=True)
            cycles.load(evaluated, positions.shot, instances, self._outlines, dict(body_of))
            return positions, bodies

        cycles.rehearse(frames[first])
        positions, bodies = self._reader.at(frames[first], look)
        yield (yield from _measured(positions, bodies, cycles.depths))

    def _look(
        self, scratch: Scratch, evaluated: EvaluatedFrame, read: Read
    ) -> tuple[Positions, Bodies, Instances]:
        self._outlines = Outlines(FrameMaterials(scratch, self._reader.engine), self._steady)
        targets, positions = read(evaluated)
        bodies = self._bodies(evaluated.depsgraph, targets, positions)
        instances = read_instances(evaluated.depsgraph, self._reader.roles, with_looks=True)
        return positions, self._widened(bodies, instances, positions), instances

    def _bodies(self, depsgraph: Any, targets: Targets, positions: Positions) -> Bodies:
        if targets.parts is not None:
            return Bodies(positions.box, None, targets.row_of, targets.parts.sources)
        none = np.empty(0, np.intp)
        if not self._skins:
            return Bodies(np.empty((0, 4)), np.full(len(targets.points), -1), none, none)
        # A bone lies inside its skin, which therefore does not hide it.
        skins = TargetReader([Thing.of(skin) for skin in self._skins], "origins").read(depsgraph)
        assert skins.parts is not None
        rig_of = np.array(list(self._skins.values()))
        boxes = merge_bounds(skins.boxes(positions.shot.view), rig_of, self._thing_count)
        return Bodies(boxes, targets.owner_of, rig_of[skins.row_of], skins.parts.sources)

    def _widened(self, bodies: Bodies, instances: Instances, positions: Positions) -> Bodies:
        """Hair and displaced surfaces are drawn outside the box of their geometry."""
        boxes, picture = bodies.boxes.copy(), np.array(positions.shot.view.rect.corners, float)

        def bodies_with(test: Callable[[Drawable], bool]) -> Indices:
            entries = instances.without({d for d in instances.drawables if not test(d)}).entries
            return np.unique(bodies.numbers[np.isin(bodies.entries, entries)])

        hairy = bodies_with(lambda drawable: drawable.kind in ("curves", "particle hair"))
        slack = 1 + _HAIR_SLACK * (boxes[hairy, 2:] - boxes[hairy, :2])
        boxes[hairy] += np.hstack([-slack, slack])
        boxes[
            bodies_with(lambda d: any(o.showing.displacement is not None for o in self._outlines.of(d)))
        ] = picture
        return replace(bodies, boxes=boxes)


def _measured(positions: Positions, bodies: Bodies, depths: DepthPicture) -> Generator[None, None, Positions]:
    seen = yield from measure_visibility(positions, bodies.boxes, bodies.body_of, depths)
    return replace(positions, visibility=seen)
