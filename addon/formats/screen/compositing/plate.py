"""The footage that tracks belong to, and what the three writers share."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from ..frame_rates import fps_text


class Plate(NamedTuple):
    size: tuple[int, int]
    pixel_aspect: float  # a pixel's width over its height
    rate: Fraction
    frames: range  # that were projected
    start: int  # the scene's first frame
    offset: int  # added to every frame number

    def from_zero(self, frame: int) -> int:
        """Its number in a program that counts from 0."""
        return frame - self.start + self.offset

    @property
    def description(self) -> str:
        aspect = "" if self.pixel_aspect == 1 else f", pixel aspect {self.pixel_aspect:.6g}"
        return f"{self.size[0]} x {self.size[1]} at {fps_text(self.rate)} fps{aspect}"


def node_names(names: Iterable[str]) -> list[str]:
    """Identifiers that differ whatever their case, and that end with a number as both programs' own do.

    So none is a keyword, and none is another with letters added.
    """
    found, counts = [], dict[str, int]()
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        stem = stem if stem[:1].isalpha() else f"Track_{stem}".rstrip("_")
        counts[stem.lower()] = count = counts.get(stem.lower(), 0) + 1
        found.append(f"{stem}_{count}")
    return found
