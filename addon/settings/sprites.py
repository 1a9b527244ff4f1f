"""What a sprite sheet can be told."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .bake import BakeSettings, ExtraKind, RendererChoice
from .declaration import setting
from .motion import MotionSettings

LARGEST_CELL = 2048


@dataclass(frozen=True)
class SpriteSettings(MotionSettings):
    views: int = setting(
        8, "Views", "Directions around the model: from the front, anticlockwise from above", limits=(1, 256)
    )
    elevation: float = setting(
        30.0, "Elevation", "In degrees above the horizon: 0 is a side view, and 90 top-down", limits=(-90, 90)
    )
    cell: int = setting(128, "Cell", "The pixels across that hold every pose", limits=(8, LARGEST_CELL))
    pixels_per_unit: float = setting(
        0.0,
        "Pixels per Unit",
        "One scale for several models, in place of the cell's size. With 0, each fills its cell",
        limits=(0, 1e6),
    )
    light: Literal["studio", "scene", "none"] = setting(
        "studio",
        "Light",
        "What lights the sprites",
        choices={
            "studio": "A sun from the upper left of the picture, with shadows, and a sky",
            "scene": "The scene's own lights and world, in Cycles",
            "none": "The base colour alone, for a game's own lights",
        },
    )
    normals: bool = setting(False, "Normal Sheet", "Also write a sheet of normals, for 2D lights")
    pixel_art: bool = setting(False, "Pixel Art", "Hard edges, and no filtering")
    samples: int = BakeSettings.again("samples")
    renderer: RendererChoice = BakeSettings.again("renderer")
    keep: tuple[ExtraKind, ...] = BakeSettings.again("keep")
    missing_textures: bool = BakeSettings.again("missing_textures")
