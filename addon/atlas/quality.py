"""The table of quality levels: the ways in which the shader can sample an atlas."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Quality = Literal["nearest", "blend", "best"]


@dataclass(frozen=True)
class QualityLevel:
    number: int  # as `ov_shade` and the engines' materials take it
    function: str  # in impostor.glsl
    help: str
    takes_viewer: bool = False  # whether the function also takes the direction from the centre to the camera
    for_indirect_rays: Quality | None = None  # a cheaper level, which will do for shadows and diffuse light


# From the cheapest to the most faithful.
QUALITIES: dict[Quality, QualityLevel] = {
    "nearest": QualityLevel(
        0, "ov_nearest", "One frame. The cheapest, and it pops as the view turns", takes_viewer=True
    ),
    "blend": QualityLevel(1, "ov_blend", "Three frames with parallax, as most engines draw impostors"),
    "best": QualityLevel(
        2,
        "ov_best",
        "Four frames, a depth search and sharpening. The most faithful",
        for_indirect_rays="blend",
    ),
}
CHEAPEST_QUALITY: Quality = "nearest"
DEFAULT_QUALITY: Quality = "best"
