"""The poses of a model over some motions, each as a subject."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from bpy.types import Material, Object

from ....atlas import clips
from ....core.impostor.figures import Figure
from ....core.impostor.timing import Landmarks, Timing, plan_timing, telling_moments
from ....errors import OctaviewError
from ....settings.motion import MotionSettings
from ....steps import Progress, Steps
from ...scene.dependence import needed_by, simulates
from ...scene.materials import may_change, values
from ...scene.reader import EvaluatedFrame
from ...scratch import Scratch
from ...typed import current_scene, evaluated, untyped
from ..extras import ExtrasFinder
from ..subject import Subject, SubjectReader
from .clips import Clip, choose_clips, find_clips
from .playing import playing, simulate

_UNNAMED = "default"
_MOST_HELD_BYTES = 8 << 30


class Pose(NamedTuple):
    subject: Subject
    pivot: np.ndarray  # in the subject's space. It goes along with travel that is taken out.

    @property
    def figure(self) -> Figure:
        return Figure(self.subject.hull, self.pivot)


@dataclass(frozen=True)
class Motion:
    name: str
    clip: Clip | None
    timing: Timing
    poses: list[Pose]
    poses_per_second: float

    @property
    def described(self) -> clips.Clip:
        timing, rate = self.timing, round(self.poses_per_second, 4)
        return clips.Clip(
            self.name, list(timing.moments), rate, timing.loops, (timing.travel.round(5) + 0.0).tolist()
        )


class _Reading(NamedTuple):
    subject: Subject
    joints: np.ndarray  # (n, 3) in the world: objects and bones, parents first
    looks: list[object]  # what changes in its materials


class MotionReader:
    """Raises for an unknown action as soon as it is made. Its poses last as long as `scratch`."""

    def __init__(
        self,
        scratch: Scratch,
        objects: Sequence[Object],
        root: Object | None,
        find_extras: ExtrasFinder,
        settings: MotionSettings,
        usual_poses: Callable[[int], int],
    ) -> None:
        """`usual_poses` gives the most for each of so many motions, where the settings name no number."""
        self._settings, self._scene = settings, current_scene()
        self._clips = find_clips(objects) if settings.action else []
        self.chosen: Sequence[Clip | None] = choose_clips(self._clips, settings.action) or [None]
        self._usual_poses = usual_poses(len(self.chosen))
        self._frames = settings.frame_range(range(self._scene.frame_start, self._scene.frame_end + 1))
        self._is_still = not (self._frames or self.chosen[0])
        self._blocks = needed_by([*objects, *filter(None, [root])])
        self._joints = sorted((b for b in self._blocks if isinstance(b, Object)), key=_place_in_hierarchy)
        self._materials = [b for b in self._blocks if isinstance(b, Material) and may_change(b)]
        self._subjects = SubjectReader(scratch, objects, root, find_extras, is_still=self._is_still)
        self._last: Subject | None = None
        self._held_bytes = 0

    @property
    def fewest_poses(self) -> int:
        """Over all motions. One that turns out not to loop may have another."""
        lengths = [round(last - first) for first, last in map(self._span, self.chosen)]
        return sum((self._settings.poses or min(each, self._usual_poses)) if each else 1 for each in lengths)

    def play(self, undo: ExitStack, clip: Clip | None) -> Steps[None]:
        """Until `undo` closes, the scene shows that motion."""
        if not self._is_still:
            undo.enter_context(playing(clip, self._clips))
            if any(map(simulates, self._blocks)):
                yield from simulate(undo, self._scene, self._blocks, self._span(clip)[1] + 1)

    def read(self) -> Steps[list[Motion]]:
        motions, pivot, render = [], None, self._scene.render
        for clip in self.chosen:
            with ExitStack() as undo:
                yield from self.play(undo, clip)
                timing = yield from self._timing(clip)
                readings = yield from self._read(timing.moments)
            pivot = readings[0].subject.pivot if pivot is None else pivot
            travels = timing.travels(np.array([reading.joints for reading in readings]))
            poses = [
                Pose(reading.subject, pivot + travel - reading.subject.origin)
                for reading, travel in zip(readings, travels, strict=True)
            ]
            rate = render.fps / render.fps_base / timing.frames_per_pose
            motions.append(Motion(clip.name if clip else _UNNAMED, clip, timing, poses, rate))
        return motions

    def _span(self, clip: Clip | None) -> tuple[float, float]:
        frames = self._frames or [self._scene.frame_current]
        return clip.span if clip else (frames[0], frames[-1])

    def _timing(self, clip: Clip | None) -> Steps[Timing]:
        first, last = self._span(clip)
        if first == last:
            return Timing([first])
        readings = yield from self._read(telling_moments(first, last))
        marks = [Landmarks(r.subject.shown_points() + r.subject.origin, r.joints, r.looks) for r in readings]
        settings = self._settings
        return plan_timing(
            first,
            last,
            marks,
            is_action=bool(clip),
            poses=settings.poses,
            usual_poses=self._usual_poses,
            loop=settings.loop,
            root_motion=settings.root_motion,
        )

    def _read(self, moments: Sequence[float]) -> Steps[list[_Reading]]:
        readings: list[_Reading] = []
        for reading in self._subjects.reader.each_frame(moments, self._read_one):
            readings.append(reading)
            yield Progress("Reading poses", len(readings), len(moments))
        return readings

    def _read_one(self, reading: EvaluatedFrame) -> _Reading:
        last = self._last
        subject = self._subjects.read(reading, last.origin if last and last.meshes else None)
        self._held_bytes += _share_arrays(subject, last)
        if self._held_bytes > _MOST_HELD_BYTES:
            raise OctaviewError(
                f"Its poses take over {_MOST_HELD_BYTES >> 30} GB. Ask for fewer, or simplify the mesh."
            )
        self._last = subject
        joints = chain.from_iterable(_joints_of(evaluated(obj, reading.depsgraph)) for obj in self._joints)
        looks: list[object] = [values(evaluated(material, reading.depsgraph)) for material in self._materials]
        return _Reading(subject, np.array(list(joints)), looks)


def _place_in_hierarchy(obj: Object) -> tuple[int, bool, str]:
    """What moves a mesh comes before it."""
    return _place_in_hierarchy(obj.parent)[0] + 1 if obj.parent else 0, obj.type != "ARMATURE", obj.name


def _joints_of(obj: Object) -> Iterable[Sequence[float]]:
    bones = sorted(obj.pose.bones if obj.pose else (), key=lambda bone: len(bone.parent_recursive))
    return map(untyped, [obj.matrix_world.translation, *(obj.matrix_world @ bone.head for bone in bones)])


def _share_arrays(subject: Subject, earlier: Subject | None) -> int:
    """Let it use the earlier pose's arrays where they are the same. Gives the bytes of the others."""
    before, added = {mesh.name: mesh for mesh in earlier.meshes} if earlier else {}, 0
    for mesh in subject.meshes:
        old = before.get(mesh.name)
        for own, theirs in (
            (vars(mesh), vars(old) if old else {}),
            (mesh.attributes, old.attributes if old else {}),
        ):
            for key, array in list(untyped(own).items()):
                if isinstance(array, np.ndarray):
                    if np.array_equal(array, untyped(theirs).get(key)):
                        untyped(own)[key] = untyped(theirs)[key]
                    else:
                        added += array.nbytes
    return added
