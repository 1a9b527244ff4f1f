"""When the poses of a motion are taken, whether it loops, and how far it travels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

# Two poses are one if they differ by less than any of these shares: of the model's size, of the first frame's
# step, and of the swing to the motion's middle.
_SAME, _SAME_FOR_A_STEP, _SAME_FOR_A_SWING = 0.001, 0.3, 0.05
_ONE_STEP = 2.5  # at most, in first steps, which are short where a motion eases in
_LEAST_TRAVEL = 0.005  # as a share of its size
_LEVEL = np.array([1.0, 1.0, 0.0])


class Landmarks(NamedTuple):
    """What tells one pose from another."""

    points: np.ndarray  # (n, 3) on its surface
    joints: np.ndarray  # (m, 3), parents first
    looks: object


@dataclass(frozen=True, eq=False)
class Timing:
    moments: Sequence[float]  # in frames
    frames_per_pose: float = 1.0
    loops: bool = False
    travel: np.ndarray = field(default_factory=lambda: np.zeros(3))  # that is taken out, over all of it
    root: int | None = None  # the joint that the travel follows. Without one it is steady.

    def travels(self, joints: np.ndarray) -> np.ndarray:
        """(poses, 3): what to take out of each, given their joints (poses, m, 3)."""
        if self.root is not None:
            return (joints[:, self.root] - joints[0, self.root]) * _LEVEL
        return np.arange(len(self.moments))[:, None] / len(self.moments) * self.travel


def telling_moments(first: float, last: float) -> list[float]:
    return [first, min(first + 1, last), first + 0.4 * (last - first), last, last + 1]


def plan_timing(
    first: float,
    last: float,
    marks: Sequence[Landmarks],
    *,
    is_action: bool,
    poses: int,
    usual_poses: int,
    loop: Literal["auto", "on", "off"],
    root_motion: Literal["auto", "keep", "remove"],
) -> Timing:
    """`marks` are of the `telling_moments`."""
    start, *_, at_last, after = marks
    ends, size = (at_last, after), _size(start)
    closing = _closing(marks, last - first)
    loops = loop == "on" or (loop == "auto" and closing is not None)
    # An action's last key repeats its first. A scene's range usually stops a frame short of that.
    beyond = (closing.beyond if closing else int(not is_action)) if loops else 0
    length, end = last + beyond - first, ends[beyond]
    count = poses or min(max(round(length) + (not loops), 1), usual_poses)
    frames_per_pose = length / max(count - (not loops), 1)
    moments = (first + frames_per_pose * np.arange(count)).round(4).tolist()

    moved = (end.joints - start.joints) * _LEVEL
    root = next(iter(np.flatnonzero(np.linalg.norm(moved, axis=1) > _LEAST_TRAVEL * size).tolist()), None)
    if loops and closing and root_motion != "keep":
        return Timing(moments, frames_per_pose, loops, closing.travel)
    if root is None or root_motion != "remove":
        return Timing(moments, frames_per_pose, loops)
    # A loop's root sways as it goes, and should go on doing so.
    return Timing(moments, frames_per_pose, loops, moved[root], None if loops else root)


class _Closing(NamedTuple):
    beyond: int  # how many frames after the last one the first pose comes again
    travel: np.ndarray


def _closing(marks: Sequence[Landmarks], length: float) -> _Closing | None:
    """None for a motion that does not lead back to its start."""
    start, second, middle, *ends = marks
    size, gaps = _size(start), [_gap(start, end) for end in ends]
    step, swing = (gap if np.isfinite(gap := _gap(start, each)) else 0.0 for each in (second, middle))
    beyond = int(gaps[1] < gaps[0] - 1e-5 * size)
    travel = _shift(start, ends[beyond])
    travel *= np.linalg.norm(travel) > _LEAST_TRAVEL * size
    if travel.any() and max(_gap(start, second), _gap(start, middle)) <= _SAME * size:
        return None  # it only slides, so the travel is all that it does
    if gaps[beyond] <= max(_SAME * size, _SAME_FOR_A_STEP * step):
        return _Closing(beyond, travel)
    if gaps[0] <= min(_ONE_STEP * step, swing / 2):  # its keys leave the repeat out
        return _Closing(1, travel * (length + 1) / (length + beyond))
    return _Closing(beyond, travel) if gaps[beyond] <= _SAME_FOR_A_SWING * swing else None


def _size(marks: Landmarks) -> float:
    return float(np.ptp(marks.points, axis=0).max()) if len(marks.points) else 0.0


def _shift(a: Landmarks, b: Landmarks) -> np.ndarray:
    return (b.points - a.points).mean(0) * _LEVEL if len(a.points) else np.zeros(3)


def _gap(a: Landmarks, b: Landmarks) -> float:
    """How far any point of one is from its place in the other, apart from travel over the ground."""
    if a.points.shape != b.points.shape or a.looks != b.looks:
        return np.inf
    return float(np.abs(b.points - a.points - _shift(a, b)).max(initial=0))
