"""What a quality check can be told."""

from __future__ import annotations

from dataclasses import dataclass

from .declaration import Settings, setting


@dataclass(frozen=True)
class CheckSettings(Settings):
    pixels: int | None = setting(
        None,
        "Size on Screen",
        "Pixels across the impostor's bounding sphere in each picture. If left out: a little under a frame's",
        limits=(16, 1024),
    )
    directions: int = setting(
        32, "Directions", "How many directions between frames to look from", limits=(1, 256)
    )
