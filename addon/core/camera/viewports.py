"""Where Unreal puts the picture: letterboxing and split screens."""

import math
from typing import Literal, NamedTuple

SplitScreen = Literal[
    "none",
    "two-horizontal",
    "two-vertical",
    "three-favor-top",
    "three-favor-bottom",
    "three-vertical",
    "three-horizontal",
    "four-grid",
    "four-vertical",
    "four-horizontal",
]


class Rect(NamedTuple):
    """A pixel rectangle, from the top-left with y down."""

    x: float
    y: float
    width: float
    height: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """(left, top, right, bottom)."""
        return self.x, self.y, self.x + self.width, self.y + self.height


_THIRD = 1 / 3
_QUARTERS = ((0, 0, 0.5, 0.5), (0.5, 0, 0.5, 0.5), (0, 0.5, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5))

#: Each player's share of the screen as (x, y, width, height), named after Unreal's layouts.
SPLIT_SCREENS: dict[SplitScreen, tuple[tuple[float, float, float, float], ...]] = {
    "none": ((0, 0, 1, 1),),
    "two-horizontal": ((0, 0, 1, 0.5), (0, 0.5, 1, 0.5)),
    "two-vertical": ((0, 0, 0.5, 1), (0.5, 0, 0.5, 1)),
    "three-favor-top": ((0, 0, 1, 0.5), *_QUARTERS[2:]),
    "three-favor-bottom": (*_QUARTERS[:2], (0, 0.5, 1, 0.5)),
    "three-vertical": tuple((i * _THIRD, 0, _THIRD, 1) for i in range(3)),
    "three-horizontal": tuple((0, i * _THIRD, 1, _THIRD) for i in range(3)),
    "four-grid": _QUARTERS,
    "four-vertical": tuple((i / 4, 0, 0.25, 1) for i in range(4)),
    "four-horizontal": tuple((0, i / 4, 1, 0.25) for i in range(4)),
}


def split_screen(size: tuple[int, int], layout: SplitScreen) -> list[Rect]:
    """Each player's viewport on a screen of (width, height) pixels."""
    if layout not in SPLIT_SCREENS:
        raise ValueError(f"layout must be one of {', '.join(SPLIT_SCREENS)}, not {layout!r}")
    return [
        Rect(*(int(share * pixels) for share, pixels in zip(shares, size * 2, strict=True)))
        for shares in SPLIT_SCREENS[layout]
    ]


def _round_half_up(value: float) -> int:
    return math.floor(value + 0.5)


def constrained_rect(viewport: Rect, aspect: float) -> Rect:
    """The part of a viewport that a camera with a constrained aspect ratio fills."""
    x, y, width, height = viewport
    excess = aspect - width / height
    if abs(excess) <= 0.01:
        return viewport
    if excess > 0:
        rows = max(1, _round_half_up(width / aspect))
        return Rect(x, y + _round_half_up((height - rows) / 2), width, rows)
    columns = max(1, _round_half_up(height * aspect))
    return Rect(x + _round_half_up((width - columns) / 2), y, columns, height)
