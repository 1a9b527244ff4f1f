"""Read and check `clips`, the key of a format 2 sidecar that lists an animated impostor's motions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...atlas.clips import MOST_CLIPS, Clip
from ...errors import UsageError
from .packed_key import is_number, is_numbers

_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "name": ("text", lambda value: isinstance(value, str)),
    "frames": ("a number for each pose", is_numbers),
    "fps": ("a number above 0", lambda value: is_number(value) and value > 0),
    "loop": ("true or false", lambda value: isinstance(value, bool)),
    "travel": ("three numbers", lambda value: is_numbers(value, 3)),
}


def read_clips(values: object) -> list[Clip]:
    if not (isinstance(values, list) and 0 < len(values) <= MOST_CLIPS):
        raise UsageError(f"'clips' must be a list of 1 to {MOST_CLIPS}.")
    for clip in values:
        if not isinstance(clip, dict) or clip.keys() != _RULES.keys():
            raise UsageError(f"each of 'clips' must have the keys {', '.join(_RULES)}, and no others.")
        for name, (wanted, holds) in _RULES.items():
            if not holds(clip[name]):
                raise UsageError(f"'{name}' in 'clips' must be {wanted}, not {clip[name]!r}.")
    return [Clip(**clip) for clip in values]
