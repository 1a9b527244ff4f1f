"""Frames as users type them."""

from __future__ import annotations

import re

from ..errors import UsageError
from .declaration import LAST_FRAME

ALL = "all"
MOST_FRAMES = 100_000


def parse_frames(text: str) -> range:
    """A frame, or a range such as 1-250 or -10--1."""
    match = re.fullmatch(r"\s*(-?\d{1,9})\s*(?:(?:-|\N{EN DASH}|\.\.|:)\s*(-?\d{1,9})\s*)?", text)
    if not match:
        raise UsageError(f"'{text}' names no frames. Write one frame, a range such as 1-250, or 'all'.")
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise UsageError(f"The frames '{text}' run backwards. Write {last}-{first}.")
    return checked_frames(range(first, last + 1))


def checked_frames(frames: range) -> range:
    if not 0 < len(frames) <= MOST_FRAMES:
        raise UsageError(f"That is {len(frames):,} frames. Ask for 1 to {MOST_FRAMES:,} at a time.")
    if max(abs(frames[0]), abs(frames[-1])) > LAST_FRAME:
        raise UsageError(f"Blender's frames end at {LAST_FRAME:,}. Ask for earlier ones.")
    return frames
