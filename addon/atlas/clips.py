"""The motions of an animated impostor. Their poses are numbered through, one clip after another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

MOST_CLIPS = 9  # their ends fill three vectors of the shader, and their rates three more
USUAL_MEBIBYTES = 32
_USUAL_POSES, _FEWEST_USUAL_POSES, _USUAL_POSES_IN_ALL = 16, 8, 48


@dataclass(frozen=True)
class Clip:
    name: str
    frames: list[float]  # of the source, one for each pose
    fps: float  # poses in a second
    loop: bool
    travel: list[float]  # that was taken out of one cycle, in bake space


def pose_count(clips: Sequence[Clip]) -> int:
    return sum(len(clip.frames) for clip in clips)


def usual_poses(clips: int) -> int:
    """The most for each of that many clips, where no number is asked for."""
    return max(min(_USUAL_POSES_IN_ALL // clips, _USUAL_POSES), _FEWEST_USUAL_POSES)


def in_words(clips: Sequence[Clip]) -> str:
    def described(clip: Clip) -> str:
        traits = [f"{len(clip.frames)} poses" if len(clip.frames) > 1 else "one pose"]
        if clip.loop:
            traits.append("a loop")
        if any(clip.travel):
            traits.append("kept in place")
        return f"'{clip.name}' ({', '.join(traits)})"

    return ", ".join(map(described, clips))
