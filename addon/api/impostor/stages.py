"""Put an impostor and its source in one place, so that they can be compared."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from bpy.types import Object

from ...atlas.clips import in_words
from ...atlas.maps import ALBEDO, MEASURED_MAPS
from ...blender.bake.extras import named_extras
from ...blender.bake.measuring import ImpostorCamera
from ...blender.bake.motion.poses import Pose
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.selection import select
from ...blender.bake.subject import Subject
from ...blender.scratch import Scratch
from ...blender.typed import current_layer
from ...core.impostor.figures import common_hull
from ...core.impostor.framing import Framing
from ...core.impostor.hull import Hull
from ...formats.impostor.sidecar import Sidecar
from ...formats.impostor.verdict import OutOfDateError
from ...settings.motion import MotionSettings
from ...steps import Steps
from .animating import motion_reader
from .baking import read_subject
from .handle import Impostor
from .posing import read_performance

T = TypeVar("T")
_POSES_COMPARED = 4  # or two for each clip


class Stage(NamedTuple):
    subject: Subject
    center: np.ndarray  # the impostor's, in the subject's space
    radius: float
    camera: ImpostorCamera
    pose: int
    share: slice  # its part of the directions that are to be compared
    sidecar: Sidecar  # of this pose alone
    albedo: np.ndarray  # as that lays it out


def poses_compared(sidecar: Sidecar) -> int:
    """At most."""
    return max(_POSES_COMPARED, 2 * len(sidecar.clips)) if sidecar.clips else 1


def on_stages(
    impostor: Impostor, objects: Sequence[Object] | None, work: Callable[[Stage], Steps[T]]
) -> Steps[list[T]]:
    """Work on a still impostor, or on poses from all through an animated one."""
    sidecar, chosen = impostor.sidecar, select(current_layer(), objects).objects
    images, record = impostor.read_maps(*MEASURED_MAPS), sidecar.source or {}
    extras, allow_missing = (
        partial(named_extras, names=record.get("left_out") or ()),
        "missing_textures" in record,
    )

    def stage(subject: Subject, center: np.ndarray, pose: int, share: slice) -> Stage:
        still = sidecar.at_pose(pose)
        own = {name: image[still.own_window(name)] for name, image in images.items()}
        alone = still.alone()
        camera = ImpostorCamera(_as_drawn(alone, sidecar), own, center)
        return Stage(subject, center, sidecar.radius, camera, pose, share, alone, own[ALBEDO.name])

    with Scratch() as scratch:
        if not sidecar.clips:
            frame = record["frame"] if isinstance(record.get("frame"), int) else None
            subject = yield from read_subject(scratch, chosen, extras, frame, allow_missing=allow_missing)
            center = _center(subject.hull, subject.origin, sidecar)
            return [(yield from with_neutral_images(subject, work(stage(subject, center, 0, slice(None)))))]

        reader = motion_reader(
            scratch, chosen, None, extras, MotionSettings.from_values(record.get("motion") or {})
        )
        performance = yield from read_performance(reader, allow_missing=allow_missing)
        if [clip.frames for clip in performance.clips] != [clip.frames for clip in sidecar.clips]:
            raise OutOfDateError(
                sidecar,
                f"It was baked from {in_words(sidecar.clips)}, and the source's frames are now others: "
                f"{in_words(performance.clips)}.",
            )
        center = _center(common_hull(performance.figures), np.zeros(3), sidecar)
        count = min(poses_compared(sidecar), len(performance.shown))
        poses = [int(part[len(part) // 2]) for part in np.array_split(performance.shown, count)]

        def work_on(number: int, pose: Pose) -> Steps[T]:
            return work(
                stage(pose.subject, center + pose.pivot, number, slice(poses.index(number), None, count))
            )

        return list((yield from performance.each("Comparing poses", work_on, poses)).values())


def _as_drawn(still: Sidecar, whole: Sidecar) -> Sidecar:
    """The shader has shortcuts for a crowd, and knows one by its poses."""
    if not (still.packed and whole.packed):
        return still
    return replace(still, packed=replace(still.packed, poses=whole.packed.poses))


def _center(hull: Hull, origin: np.ndarray, sidecar: Sidecar) -> np.ndarray:
    """Where the impostor stands, in a space with that origin. It follows a source that was only moved."""
    radius = Framing(hull, sidecar.atlas_layout).radius
    if abs(radius - sidecar.radius) < 1e-4 * radius:
        return hull.center
    center = np.add(sidecar.pivot, sidecar.center) - origin
    if np.linalg.norm(center - hull.center) + hull.radius > 1.1 * sidecar.radius:
        raise OutOfDateError(sidecar, "The source does not fit inside the impostor.")
    return center
