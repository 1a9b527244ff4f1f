"""The few figures that a verdict rests on."""

from collections.abc import Mapping
from typing import NamedTuple

from ...atlas.quality import Quality

# Beyond these shares of wrong pixels, limbs break up or shadows tear. The manual says how they were found.
MOST_WRONG, MOST_WRONG_LIT = 0.15, 0.25
# Across a cell. With fewer, the mesh has to be drawn until it is a speck.
FEWEST_PIXELS = 48


class Findings(NamedTuple):
    """Shares of wrong pixels. Unless it says otherwise, each is of the level that ships, between cells."""

    pixels: int  # the size on screen that was judged
    wrong: float
    wrong_lit: float | None  # None where Cycles drew the impostor
    wrong_at_cells: float  # from their own directions, so that more of them could not help
    wrong_by_level: Mapping[Quality, float]  # of the more faithful levels
    wrong_by_size: Mapping[int, float]  # at smaller sizes on screen, from the largest down
