"""When the poses of a motion are taken, whether it loops, and how far it travels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

# Two poses are one if they differ by less than either: a share of the model's size, or of its first step.
_SAME, _SAME_FOR_A_STEP = 0.001, 0.3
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
    start, second, middle, *ends = marks
    size = float(np.ptp(start.points, axis=0).max()) if len(start.points) else 0.0
    step, gaps = _gap(start, second), [_gap(start, end) for end in ends]
    beyond = int(gaps[1] < gaps[0] - 1e-5 * size)
    travel = _shift(start, ends[beyond])
    travel *= np.linalg.norm(travel) > _LEAST_TRAVEL * size
    only_slides = travel.any() and max(step, _gap(start, middle)) <= _SAME * size
    tolerance = max(_SAME * size, _SAME_FOR_A_STEP * step if np.isfinite(step) else 0)
    is_closed = gaps[beyond] <= tolerance and not only_slides
    loops = loop == "on" or (loop == "auto" and is_closed)
    # An action's last key repeats its first. A scene's range usually stops a frame short of that.
    beyond = (beyond if is_closed else int(not is_action)) if loops else 0
    length, end = last + beyond - first, ends[beyond]
    count = poses or min(max(round(length) + (not loops), 1), usual_poses)
    frames_per_pose = length / max(count - (not loops), 1)
    moments = (first + frames_per_pose * np.arange(count)).round(4).tolist()

    moved = (end.joints - start.joints) * _LEVEL
    root = next(iter(np.flatnonzero(np.linalg.norm(moved, axis=1) > _LEAST_TRAVEL * size).tolist()), None)
    if loops and is_closed and root_motion != "keep":
        return Timing(moments, frames_per_pose, loops, travel)
    if root is None or root_motion != "remove":
        return Timing(moments, frames_per_pose, loops)
    # A loop's root sways as it goes, and should go on doing so.
    return Timing(moments, frames_per_pose, loops, moved[root], None if loops else root)


def _shift(a: Landmarks, b: Landmarks) -> np.ndarray:
    return (b.points - a.points).mean(0) * _LEVEL if len(a.points) else np.zeros(3)


def _gap(a: Landmarks, b: Landmarks) -> float:
    """How far any point of one is from its place in the other, apart from travel over the ground."""
    if a.points.shape != b.points.shape or a.looks != b.looks:
        return np.inf
    return float(np.abs(b.points - a.points - _shift(a, b)).max(initial=0))
