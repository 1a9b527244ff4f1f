"""Which motion is taken from a model, and in how many poses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ..errors import UsageError
from .declaration import Settings, setting
from .frames import ALL, parse_frames

M = TypeVar("M", bound="MotionSettings")


@dataclass(frozen=True)
class MotionSettings(Settings):
    action: tuple[str, ...] = setting((), "Actions", f"An action, NLA track or clip to play, or '{ALL}'")
    frames: str = setting(
        "", "Frames", f"In place of actions: a frame of the scene, a range such as 1-24, or '{ALL}'"
    )
    poses: int = setting(
        0,
        "Poses",
        "For each action. With 0: one for each frame, thinned out where those are many",
        limits=(0, 1024),
    )
    loop: Literal["auto", "on", "off"] = setting(
        "auto",
        "Loop",
        "Whether a motion repeats. A loop leaves out the last pose, which is the first again",
        choices={"auto": "Where it ends as it began", "on": "Always", "off": "Never"},
    )
    root_motion: Literal["auto", "keep", "remove"] = setting(
        "auto",
        "Root Motion",
        "What becomes of travel over the ground",
        choices={
            "auto": "A loop stays in place, and another motion travels",
            "keep": "The model travels",
            "remove": "The model stays in place",
        },
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action and self.frames:
            raise UsageError("Give actions or frames, and not both: an action has its own frames.")
        self.frame_range(range(1))

    @property
    def moves(self) -> bool:
        return bool(self.action or self.frames or self.poses > 1)

    @classmethod
    def over(cls: type[M], base: Mapping[str, Any], overrides: Mapping[str, Any]) -> M:
        """A motion among the overrides takes the place of the other's, whichever way each is given."""
        no_motion = {"action": (), "frames": ""} if overrides.keys() & {"action", "frames"} else {}
        return cls.from_values({**base, **no_motion, **overrides})

    def frame_range(self, scene_frames: range) -> range | None:
        """Poses with no motion named are of the scene's frames."""
        if not self.frames:
            return scene_frames if self.poses > 1 and not self.action else None
        return scene_frames if self.frames.strip().lower() == ALL else parse_frames(self.frames)
