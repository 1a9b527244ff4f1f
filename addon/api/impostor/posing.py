"""Read the poses of a model and make sure that they can be rendered, for sprites and impostors alike."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from ...atlas.clips import Clip
from ...blender.bake.displacement import include_displacement
from ...blender.bake.missing import require_libraries, require_textures
from ...blender.bake.motion.poses import Motion, MotionReader, Pose
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import require_bakeable
from ...core.impostor.figures import Figure
from ...steps import Progress, Steps, staged_as

T = TypeVar("T")


@dataclass(frozen=True)
class Performance:
    reader: MotionReader
    motions: list[Motion]
    shown: list[int]  # the numbers of the poses in which anything shows

    @property
    def poses(self) -> list[Pose]:
        """Of one motion after another."""
        return [pose for motion in self.motions for pose in motion.poses]

    @property
    def figures(self) -> list[Figure]:
        poses = self.poses
        return [poses[number].figure for number in self.shown]

    @property
    def clips(self) -> list[Clip]:
        return [motion.described for motion in self.motions]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for pose in self.poses for note in pose.subject.notes))

    def each(
        self, stage: str, work: Callable[[int, Pose], Steps[T]], only: Collection[int] | None = None
    ) -> Steps[dict[int, T]]:
        """Work on the poses that show, or on some, by number. Meanwhile the scene plays their motion."""
        wanted, results, first = set(self.shown if only is None else only), dict[int, T](), 0
        for motion in self.motions:
            poses = {number: pose for number, pose in enumerate(motion.poses, first) if number in wanted}
            first += len(motion.poses)
            with ExitStack() as undo:
                if poses:
                    yield from self.reader.play(undo, motion.clip)
                for number, pose in poses.items():
                    steps = with_neutral_images(pose.subject, work(number, pose))
                    results[number] = yield from staged_as(Progress(stage, len(results), len(wanted)), steps)
        return results


def read_performance(reader: MotionReader, *, allow_missing: bool) -> Steps[Performance]:
    motions = yield from reader.read()
    subjects = [pose.subject for motion in motions for pose in motion.poses]
    shown = [number for number, subject in enumerate(subjects) if len(subject.shown_points())]
    first = subjects[shown[0] if shown else 0]
    require_libraries(first)
    require_bakeable(first)
    for number in shown:
        yield Progress("Framing", number, len(subjects))
        require_textures(subjects[number], allow_missing=allow_missing)
    performance = Performance(reader, motions, shown)
    displaced = [number for number in shown if any(m.moves_geometry for m in subjects[number].materials)]
    yield from performance.each(
        "Measuring displacement", lambda _, pose: include_displacement(pose.subject), displaced
    )
    return performance
