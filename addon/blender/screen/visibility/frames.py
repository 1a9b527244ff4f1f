"""Step through frames, and give the depth pictures of each to whoever measures them."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np
from bpy.types import Object

from ....core.camera.view import View
from ....core.geometry import Floats, Indices
from ....core.screen.positions import Shot
from ....core.screen.visibility import DepthPictures
from ....errors import OctaviewError
from ...gpu.errors import Unsupported
from ...scene.instances import Drawable, Instances
from ...scene.materials import FrameMaterials
from ...scene.reader import EvaluatedFrame, SceneReader
from ...scratch import Scratch
from ..changes import Changes
from .cycles import CyclesDepths
from .mixed import MixedDepths
from .occluders import NoTriangles, Occluder, OccluderReader, Opacities, SteadyOpacities, has_no_triangles
from .raster import RasterDepths
from .self_test import DEPTHS

Found = TypeVar("Found")
Result = TypeVar("Result")

_SECONDS_PER_RUN = 0.3  # the meshes of that many frames wait at a time
_MOST_FRAMES_PER_RUN = 64
# Of a box's size: how far smoothed hair may stray from its control points.
_HAIR_SLACK = 0.25


@dataclass(eq=False)
class Silhouettes:
    """Geometry that is measured as one. The depsgraph's entry `entries[i]` is in `numbers[i]`."""

    boxes: Floats  # of each silhouette, in pixels
    numbers: Indices
    entries: Indices

    def having(self, instances: Instances, test: Callable[[Drawable], bool]) -> Indices:
        """Those with a part that passes."""
        entries = instances.without({d for d in instances.drawables if not test(d)}).entries
        return np.unique(self.numbers[np.isin(self.entries, entries)])

    def on_screen(self) -> dict[int, int]:
        """By entry, the silhouettes that have a box."""
        has_box = ~np.isnan(self.boxes[self.numbers, 0])
        return dict(zip(self.entries[has_box].tolist(), self.numbers[has_box].tolist(), strict=True))


class Sight(NamedTuple, Generic[Found]):
    """One frame, as it is read."""

    shot: Shot
    instances: Instances  # all that renders, with its looks
    silhouettes: Silhouettes
    found: Found  # whatever else the measuring needs


#: Is given what has changed since its last call, if that is known.
Look = Callable[[EvaluatedFrame, Changes | None, Opacities], Sight[Found]]
#: Is given the silhouettes' boxes, and yields between pictures.
Measure = Callable[[Found, Floats, DepthPictures], Generator[None, None, Result]]


class DepthFrames:
    """Draws with the rasteriser. From the first frame that it refuses, Cycles takes the hair, or else all."""

    def __init__(
        self, scratch: Scratch, reader: SceneReader, renderer: Literal["auto", "raster", "cycles"]
    ) -> None:
        self._scratch, self._reader, self._renderer = scratch, reader, renderer
        self._steady: SteadyOpacities = {}
        self._raster: RasterDepths | None = None
        # Why Cycles is used, once it is.
        self._reason = "it was asked for" if renderer == "cycles" else ""
        self._run = self._with_cycles if renderer == "cycles" else self._with_raster
        self._traced: set[Object] | None = None  # what Cycles took of the last frame that it shared

    @property
    def notes(self) -> list[str]:
        is_surprise = self._renderer == "auto" and self._reason
        return [f"Cycles measured visibility, as {self._reason}."] if is_surprise else []

    def each_frame(
        self, frames: list[int], look: Look[Found], measure: Measure[Found, Result]
    ) -> Generator[Result | None, None, None]:
        """The result of each frame. None comes between the steps of a frame."""
        done = 0
        while done < len(frames):
            try:
                with Scratch() as scratch:
                    for loaded in self._run(scratch, frames[done : done + _MOST_FRAMES_PER_RUN], look):
                        result = yield from measure(*loaded)
                        yield result
                        done += 1
            except Unsupported as error:  # look at that frame again, for Cycles
                if self._renderer == "raster":
                    raise OctaviewError(
                        f"The rasteriser cannot measure visibility: {error}. Use Cycles."
                    ) from error
                self._reason = str(error)
                self._run = self._with_both if isinstance(error, NoTriangles) else self._with_cycles

    def _with_raster(
        self, scratch: Scratch, frames: list[int], look: Look[Found]
    ) -> Iterator[tuple[Found, Floats, DepthPictures]]:
        meshes = OccluderReader()

        def read(evaluated: EvaluatedFrame) -> tuple[Found, View, Silhouettes, list[Occluder]]:
            changes = Changes().add(evaluated.depsgraph) if evaluated.continues else None
            opacities = self._opacities(scratch)
            shot, instances, silhouettes, found = look(evaluated, changes, opacities)
            return found, _flat_view(shot), silhouettes, meshes.read(instances, opacities, changes)

        for found, view, silhouettes, occluders in self._reader.some_frames(frames, read, _SECONDS_PER_RUN):
            yield found, silhouettes.boxes, self._loaded_raster(view, silhouettes, occluders)

    def _with_both(
        self, scratch: Scratch, frames: list[int], look: Look[Found]
    ) -> Iterator[tuple[Found, Floats, DepthPictures]]:
        def read(evaluated: EvaluatedFrame) -> tuple[Found, View, Silhouettes, list[Occluder]]:
            opacities = self._opacities(scratch)
            sight = look(evaluated, None, opacities)
            instances, silhouettes = sight.instances, _widened(sight, opacities)
            self._traced = {drawable.owner for drawable in instances.rows if has_no_triangles(drawable)}
            traced = {drawable for drawable in instances.rows if drawable.owner in self._traced}
            occluders = OccluderReader().read(instances.without(traced), opacities, None)
            rest = set(instances.rows) - traced
            self._cycles.load(
                evaluated, sight.shot, instances.without(rest), opacities, silhouettes.on_screen()
            )
            return sight.found, _flat_view(sight.shot), silhouettes, occluders

        self._cycles.rehearse(frames[0], self._traced)
        found, view, silhouettes, occluders = self._reader.at(frames[0], read)
        raster = self._loaded_raster(view, silhouettes, occluders)
        yield found, silhouettes.boxes, MixedDepths(raster, self._cycles)

    def _with_cycles(
        self, scratch: Scratch, frames: list[int], look: Look[Found]
    ) -> Iterator[tuple[Found, Floats, DepthPictures]]:
        cycles = self._cycles

        def read(evaluated: EvaluatedFrame) -> tuple[Found, Floats, DepthPictures]:
            opacities = self._opacities(scratch)
            sight = look(evaluated, None, opacities)
            silhouettes = _widened(sight, opacities)
            cycles.load(evaluated, sight.shot, sight.instances, opacities, silhouettes.on_screen())
            return sight.found, silhouettes.boxes, cycles

        cycles.rehearse(frames[0])
        yield self._reader.at(frames[0], read)

    @cached_property
    def _cycles(self) -> CyclesDepths:
        return CyclesDepths(self._scratch, self._reader, self._reason)

    def _loaded_raster(self, view: View, silhouettes: Silhouettes, occluders: list[Occluder]) -> RasterDepths:
        if self._raster is None:
            DEPTHS.require()
            self._raster = RasterDepths()
            self._scratch.callback(self._raster.close)
        self._raster.load(occluders, view, silhouettes.numbers, silhouettes.entries)
        return self._raster

    def _opacities(self, scratch: Scratch) -> Opacities:
        return Opacities(FrameMaterials(scratch, self._reader.engine), self._steady)


def _flat_view(shot: Shot) -> View:
    if not isinstance(shot.view, View):
        raise Unsupported("the camera is panoramic")
    return shot.view


def _widened(sight: Sight[Found], opacities: Opacities) -> Silhouettes:
    """Hair and displaced surfaces, which only Cycles draws, lie outside the box of their geometry."""
    silhouettes, instances = sight.silhouettes, sight.instances
    boxes = silhouettes.boxes.copy()

    def is_displaced(drawable: Drawable) -> bool:
        return any(opacity.showing.displacement is not None for opacity in opacities.of(drawable))

    hairy = silhouettes.having(instances, lambda drawable: drawable.kind in ("curves", "particle hair"))
    slack = 1 + _HAIR_SLACK * (boxes[hairy, 2:] - boxes[hairy, :2])
    boxes[hairy] += np.hstack([-slack, slack])
    boxes[silhouettes.having(instances, is_displaced)] = sight.shot.view.rect.corners
    return replace(silhouettes, boxes=boxes)
