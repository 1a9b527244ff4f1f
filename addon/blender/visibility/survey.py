"""Measure visibility frame by frame."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.axes import Floats
from ...core.positions import Positions, Targets, Visibility
from ...core.shapes import Indices, merge_bounds
from ...core.view import View
from ...core.visibility import DepthPicture, measure_visibility
from ...errors import OctaviewError
from ...formats.screen_settings import ProjectSettings
from ..evaluation import Scratch
from ..raster import Unsupported
from ..stage import Cameras, Moment, Stage
from ..targets import TargetReader
from .cycles import CyclesDepths
from .occluders import Occluders, Outlines, read_occluders
from .raster import RasterDepths

_MOST_STAND_INS = 5000


@dataclass(eq=False)
class Sight:
    """What a frame's depth pictures need, taken while its depsgraph exists."""

    body_boxes: Floats
    body_of: Indices | None
    bodies: Indices  # body `bodies[i]` has the depsgraph's entry `entries[i]`
    entries: Indices
    occluders: Occluders | None = None
    members: Sequence[Sequence[Any]] = ()  # for Cycles: each body's objects
    stand_ins: list[Any] = field(default_factory=list)  # data-blocks to remove afterwards


class Survey:
    def __init__(
        self, scratch: Scratch, scene: Any, view_layer: Any, objects: Sequence[Any], settings: ProjectSettings
    ) -> None:
        self._scratch, self._scene, self._layer = scratch, scene, view_layer
        self._objects, self._kind, self._renderer = objects, settings.points, settings.renderer
        self._outlines = Outlines()
        # An object's own transform cannot shear, but the one between it and a parent can.
        self._origin = scratch.own(bpy.data.objects.new(".Octaview", None))
        self._raster: RasterDepths | None = None
        self._cycles: CyclesDepths | None = None
        self._leftovers: list[Sight] = []
        # Why Cycles is used, once it is.
        self._reason = "it was asked for" if settings.renderer == "cycles" else ""
        rigs = {obj: index for index, obj in enumerate(objects) if self._kind == "bones"}
        worn = ((obj, obj.find_armature() or obj.parent) for obj in scene.objects if rigs)
        self._skins = {obj: rigs[rig] for obj, rig in worn if rig in rigs}

    def close(self) -> None:
        if self._raster:
            self._raster.close()
        bpy.data.batch_remove([block for sight in self._leftovers for block in sight.stand_ins])

    def each_frame(
        self,
        stage: Stage,
        cameras: Cameras,
        frames: range,
        read: Callable[[Moment], tuple[Targets, Positions]],
        notes: list[str],
    ) -> Iterator[Positions | None]:
        """What `read` gives for each frame, with visibility. None comes between the steps of a frame."""

        def look(moment: Moment) -> tuple[Positions, Sight]:
            targets, positions = read(moment)
            return positions, self._look(moment.depsgraph, targets, positions)

        done = 0
        while done < len(frames):
            try:
                for positions, sight in stage.each_frame(frames[done:], look, bulky=True):
                    seen = yield from self._measure(cameras.at(positions.frame), positions, sight)
                    yield replace(positions, visibility=seen)
                    done += 1
            except Unsupported as error:  # look at that frame again, for Cycles
                self._give_up_raster(error)
        if self._renderer == "auto" and self._reason:
            notes.append(f"Cycles measured visibility, as {self._reason}.")

    def _give_up_raster(self, error: Unsupported) -> None:
        if self._renderer == "raster":
            raise OctaviewError(f"The rasteriser cannot measure visibility: {error}. Use Cycles.") from error
        self._reason = str(error)

    def _look(self, depsgraph: Any, targets: Targets, positions: Positions) -> Sight:
        sight = self._bodies(depsgraph, targets, positions)
        try:
            if not self._reason and not isinstance(positions.shot.view, View):
                raise Unsupported("the camera is panoramic")
            if not self._reason:
                sight.occluders = read_occluders(depsgraph, self._outlines)
                return sight
        except Unsupported as error:
            self._give_up_raster(error)
        self._prepare_cycles(depsgraph, sight)
        return sight

    def _measure(self, camera: Any, positions: Positions, sight: Sight) -> Generator[None, None, Visibility]:
        """Raises Unsupported if the rasteriser was to draw this frame, and cannot."""
        depths: DepthPicture
        if sight.occluders and isinstance(positions.shot.view, View):
            self._raster = self._raster or RasterDepths()
            self._raster.load(sight.occluders, positions.shot.view, sight.bodies, sight.entries)
            depths = self._raster.depths
        else:
            self._cycles = self._cycles or CyclesDepths(self._scratch, self._scene, self._layer, self._reason)
            self._cycles.load(positions.frame, camera, positions.shot, sight.members)
            depths = partial(self._cycles.depths, materials=list(self._outlines.known.values()))
        result = yield from measure_visibility(positions, sight.body_boxes, sight.body_of, depths)
        if sight.stand_ins:
            self._leftovers.remove(sight)
            bpy.data.batch_remove(sight.stand_ins)
        return result

    def _bodies(self, depsgraph: Any, targets: Targets, positions: Positions) -> Sight:
        if targets.parts is not None:
            members = [[self._objects[owner]] for owner in targets.owner_of.tolist()]
            return Sight(positions.box, None, targets.row_of, targets.parts.sources, members=members)
        none = np.empty(0, np.intp)
        if not self._skins:
            return Sight(np.empty((0, 4)), np.full(len(targets.points), -1), none, none)
        # A bone lies inside its skin, which therefore does not hide it.
        skins = TargetReader(list(self._skins), "origins").read(depsgraph)
        assert skins.parts is not None
        rig_of = np.array(list(self._skins.values()))
        boxes = merge_bounds(skins.boxes(positions.shot.view), rig_of, len(self._objects))
        members = [[skin for skin, rig in self._skins.items() if rig == index] for index in range(len(boxes))]
        return Sight(boxes, targets.owner_of, rig_of[skins.row_of], skins.parts.sources, members=members)

    def _prepare_cycles(self, depsgraph: Any, sight: Sight) -> None:
        """Note the materials. An instance cannot be rendered alone, so an object stands in for each."""
        wanted: dict[int, int] = {}
        if self._kind == "instances":
            on_screen = ~np.isnan(sight.body_boxes[sight.bodies, 0])
            wanted = dict(
                zip(sight.entries[on_screen].tolist(), sight.bodies[on_screen].tolist(), strict=True)
            )
            sight.members = [[] for _ in sight.body_boxes]
        if len(wanted) > _MOST_STAND_INS:
            raise OctaviewError(
                f"Visibility needs Cycles, as {self._reason}, and then takes {_MOST_STAND_INS:,} instances "
                f"at most. {len(wanted):,} are on screen: project their objects, or fewer of them."
            )
        if wanted:
            self._leftovers.append(sight)
        copies: dict[tuple[int, int], Any] = {}
        members: Any = sight.members
        for entry, instance in enumerate(depsgraph.object_instances):
            obj = instance.object
            if obj.type not in ("MESH", "CURVES", "POINTCLOUD"):
                continue
            self._outlines.of(obj)
            if entry in wanted and obj.type == "MESH":
                key = obj.original.session_uid, obj.data.as_pointer()
                if key not in copies:
                    copies[key] = _mesh_copy(obj)
                    sight.stand_ins.append(copies[key])
                stand_in = bpy.data.objects.new(f".Octaview {entry}", copies[key])
                sight.stand_ins.append(stand_in)
                stand_in.color, stand_in.pass_index = obj.color, obj.pass_index
                stand_in.parent, stand_in.matrix_parent_inverse = self._origin, instance.matrix_world
                members[wanted[entry]].append(stand_in)


def _mesh_copy(obj: Any) -> Any:
    mesh = obj.data.copy()
    for index, slot in enumerate(obj.material_slots):
        if index < len(mesh.materials):
            mesh.materials[index] = slot.material and slot.material.original
    return mesh
