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
    cells: int  # that a pixel reads
    probes: int  # reads of each cell's height, from which the cells agree on a depth
    rereads_height: bool = False  # where the colour is, to weigh each cell by how well it agrees
    takes_viewer: bool = False  # whether the function also takes the direction from the centre to the camera
    for_indirect_rays: Quality | None = None  # a cheaper level, which will do for shadows and diffuse light

    def reads(self, maps: int, *, is_fitted: bool) -> int:
        """Texture reads for each pixel, from that many maps."""
        sharpening = 3 if self.rereads_height and not is_fitted else 0
        return self.cells * (self.probes + self.rereads_height + sharpening + maps)


# From the cheapest to the most faithful.
QUALITIES: dict[Quality, QualityLevel] = {
    "nearest": QualityLevel(
        0, "ov_nearest", "One frame with parallax. The cheapest", cells=1, probes=1, takes_viewer=True
    ),
    "blend": QualityLevel(1, "ov_blend", "Three frames with parallax", cells=3, probes=1),
    "best": QualityLevel(
        2,
        "ov_best",
        "Four frames and a longer search for the surface. The most faithful",
        cells=4,
        probes=2,
        rereads_height=True,
        for_indirect_rays="blend",
    ),
}
CHEAPEST_QUALITY: Quality = "nearest"
DEFAULT_QUALITY: Quality = "blend"
