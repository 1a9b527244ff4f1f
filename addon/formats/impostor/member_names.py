"""Which name an asset gets in a set, where the files of all lie side by side."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count

from ...files.names import safe_name
from .folder_names import folded

# What a target adds to a name for further files with one suffix. A test holds this to the files written.
_ENDINGS = ("", ".new", "_lod", "_far", "_near", "_card", "_bake", "_scatter")
_ROOM_FOR_A_NUMBER = 24  # letters of a name too long to be added to


class MemberNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._stems = {stem for name in taken for stem in _stems(name)}

    def take(self, wanted: str) -> str:
        """That name, unless one of its files would be another's. It is numbered then."""
        stem = wanted if safe_name(f"{wanted}_0000") == f"{wanted}_0000" else wanted[:_ROOM_FOR_A_NUMBER]
        names = chain([wanted], (f"{stem}_{number}" for number in count(2)))
        name = next(name for name in names if self._stems.isdisjoint(_stems(name)))
        self._stems.update(_stems(name))
        return name


def _stems(name: str) -> list[str]:
    return [folded(name + ending) for ending in _ENDINGS]
