"""What a bake can be told."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..errors import UsageError
from .declaration import LAST_FRAME, Settings, setting

SMALLEST_FRAME = 8
LARGEST_SIZE = 16384
QUALITIES = {
    "nearest": "One frame. The cheapest, and it pops as the view turns",
    "blend": "Three frames with parallax, as most engines draw impostors",
    "best": "Four frames, a depth search and sharpening. The most faithful",
}


@dataclass(frozen=True)
class BakeSettings(Settings):
    layout: str = setting(
        "hemi",
        "Layout",
        "Which directions the impostor can be seen from",
        choices={
            "hemi": "From the horizon and above, for things that stand on the ground",
            "full": "From every side",
            "ring": "From all around at one elevation, for billboards and sprite sheets",
        },
    )
    grid: int = setting(16, "Grid", "Frames along each side of a hemi or full atlas", limits=(2, 64))
    size: int = setting(2048, "Size", "Width and height of the atlas, in pixels", limits=(16, LARGEST_SIZE))
    views: int = setting(16, "Views", "Number of frames in a ring", limits=(1, 1024))
    elevation: float = setting(
        0.0,
        "Elevation",
        "Of a ring's views, in degrees above the horizon; 35.264 is isometric",
        limits=(-90, 90),
    )
    samples: int = setting(16, "Samples", "Samples for each pixel of the atlas", limits=(1, 1024))
    renderer: str = setting(
        "auto",
        "Renderer",
        "What draws the frames",
        choices={
            "auto": "Raster where it is exact and faster, otherwise Cycles",
            "raster": "The fast renderer, for the materials that game assets use",
            "cycles": "Any material, with no need for a GPU",
        },
    )
    alpha: str = setting(
        "coverage",
        "Alpha",
        "What the albedo's alpha holds",
        choices={
            "coverage": "The covered share of each pixel",
            "distance": "The distance to the outline, which stays smooth when magnified",
        },
    )
    maps: tuple[str, ...] = setting(
        (),
        "Extra Maps",
        "Maps to bake besides albedo, normal, ORM and emission",
        choices={
            "occlusion": "Ambient occlusion of the whole asset, in the red channel of ORM",
            "translucency": "The colour that passes through leaves",
            "depth": "Height in 16 bits",
            "lit": "The asset under the scene's lights, for unlit shaders",
        },
    )
    target: tuple[str, ...] = setting(
        (),
        "Targets",
        "Where the impostor is to be used. Each gets a folder that works when copied into a project",
        choices={
            "blender": "A .blend file with the impostor object",
            "godot": "A Godot 4 scene, with its material, shader and import settings",
            "threejs": "A three.js module, and a viewer page that works offline",
            "unreal": "Textures, a card and an editor script for Unreal Engine 5",
            "unity": "A URP shader, and an editor script that builds the prefab",
            "godot_imposter": "Atlases and a scene for the shader of the Godot Imposter add-on",
        },
    )
    quality: str = setting("best", "Quality", "How the impostor is drawn", choices=QUALITIES)
    auto: bool = setting(
        False, "Find Best Grid", "Try several grids and sizes, measure each, and keep the best"
    )
    memory: float = setting(
        0.0,
        "Budget (MB)",
        "For auto: the most texture memory, in megabytes with mip levels. With 0, the size is the limit",
        limits=(0, 16384),
    )
    on_screen: int = setting(
        128,
        "On Screen",
        "For auto: the most pixels across that the impostor's bounding sphere will take up",
        limits=(16, 2048),
    )
    frame: int | None = setting(
        None,
        "Frame",
        "The frame of the animation to bake, in place of the current one",
        limits=(-LAST_FRAME, LAST_FRAME),
    )
    keep: tuple[str, ...] = setting(
        (),
        "Also Bake",
        "What is otherwise left out where it stands beside a model",
        choices={
            "colliders": "Collision meshes, such as UCX_Rock or Rock-colonly",
            "lods": "Lower levels of detail, such as Rock_LOD1",
            "ground": "A plane so large that the model would be a speck on it",
        },
    )
    missing_textures: bool = setting(
        False,
        "Allow Missing Textures",
        "Bake even if textures are missing: grey, flat and opaque values stand in for them",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size < SMALLEST_FRAME * self.frames_across:
            raise UsageError(
                f"A size of {self.size} is too small for {self.frames_across} frames across: each needs "
                f"{SMALLEST_FRAME} pixels. Use a size of {SMALLEST_FRAME * self.frames_across} or more, "
                "or fewer frames."
            )
        if self.layout == "ring" and "godot_imposter" in self.target:
            raise UsageError(
                "The Godot Imposter shader has no ring layout. Use the target 'godot', or hemi or full."
            )
        if self.auto and self.layout == "ring":
            raise UsageError("'auto' chooses a grid, which a ring has not got. Use the hemi or full layout.")

    def megabytes(self, size: int | None = None, *, emission: bool = False) -> float:
        """Texture memory at four bytes a texel, with mip levels."""
        maps = 3 + emission + len({"translucency", "lit"} & set(self.maps)) + ("depth" in self.maps) / 2
        return maps * 4 * (size or self.size) ** 2 * 4 / 3 / 2**20

    @property
    def frames_across(self) -> int:
        return math.isqrt(self.views - 1) + 1 if self.layout == "ring" else self.grid
