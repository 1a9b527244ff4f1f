"""What a bake can be told."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from ..atlas.layout import FEWEST_FITTED_GRID, LAYOUTS, SMALLEST_CELL, AtlasLayout, Layout
from ..atlas.maps import ALBEDO, ALPHAS, DEPTH, EXTRA_MAPS, LIT, MAPS, Alpha, baked_maps, plain_mebibytes
from ..atlas.packed import held_mebibytes, is_within
from ..atlas.quality import DEFAULT_QUALITY, QUALITIES, Quality
from ..errors import UsageError
from .declaration import LAST_FRAME, setting
from .motion import MotionSettings

RendererName = Literal["raster", "cycles"]
RendererChoice = Literal["auto", RendererName]
Target = Literal["blender", "godot", "threejs", "unreal", "unity", "godot_imposter"]
ExtraKind = Literal["colliders", "lods", "ground"]
Fit = Literal["auto", "on", "off"]

PLAIN_GRID, PLAIN_SIZE = 16, 2048
LARGEST_SIZE = 16384
LARGEST_FITTED_SIZE = 4096
TARGETS: dict[Target, str] = {
    "blender": "A .blend file with the impostor object",
    "godot": "A Godot 4 scene, with its material, shader and import settings",
    "threejs": "A three.js module, and a viewer page that works offline",
    "unreal": "Textures, a card and an editor script for Unreal Engine 5",
    "unity": "A URP shader, and an editor script that builds the prefab",
    "godot_imposter": "Atlases and a scene for the shader of the Godot Imposter add-on",
}


@dataclass(frozen=True)
class BakeSettings(MotionSettings):
    layout: Layout = setting(
        "hemi",
        "Layout",
        "Which directions the impostor can be seen from",
        choices={name: kind.help for name, kind in LAYOUTS.items()},
    )
    grid: int | None = setting(
        None,
        "Grid",
        f"Frames along each side of a hemi or full atlas. If left out: {PLAIN_GRID}, or what fits",
        limits=(2, 64),
    )
    size: int | None = setting(
        None,
        "Size",
        f"Width and height of the atlas, in pixels. If left out: {PLAIN_SIZE}, or what a fit needs",
        limits=(16, LARGEST_SIZE),
    )
    views: int = setting(16, "Views", "Number of frames in a ring", limits=(1, 1024))
    elevation: float = setting(
        0.0,
        "Elevation",
        "Of a ring's views, in degrees above the horizon; 35.264 is isometric",
        limits=(-90, 90),
    )
    samples: int = setting(16, "Samples", "Samples for each pixel of the atlas", limits=(1, 1024))
    renderer: RendererChoice = setting(
        "auto",
        "Renderer",
        "What draws the frames",
        choices={
            "auto": "Raster where it is exact and faster, otherwise Cycles",
            "raster": "The fast renderer, for the materials that game assets use",
            "cycles": "Any material, with no need for a GPU",
        },
    )
    alpha: Alpha = setting(
        "coverage",
        "Alpha",
        "What the albedo's alpha holds",
        choices=ALPHAS,
    )
    maps: tuple[str, ...] = setting(
        (),
        "Extra Maps",
        "Maps to bake besides albedo, normal, ORM and emission",
        choices={name: MAPS[name].help for name in EXTRA_MAPS},
    )
    target: tuple[Target, ...] = setting(
        (),
        "Targets",
        "Where the impostor is to be used. Each gets a folder that works when copied into a project",
        choices=TARGETS,
    )
    quality: Quality = setting(
        DEFAULT_QUALITY,
        "Quality",
        "How the impostor is drawn",
        choices={name: level.help for name, level in QUALITIES.items()},
    )
    fit: Fit = setting(
        "auto",
        "Fit",
        "Crop and compress the frames, and adjust them until the shader's result matches the source",
        choices={
            "auto": "When a target is named",
            "on": "The most faithful and the smallest in a game. It takes about ten times as long",
            "off": "True pictures in a plain grid, which other shaders can read too",
        },
    )
    auto: bool = setting(
        False, "Find Best Grid", "Try several grids and sizes, measure each, and keep the best"
    )
    memory: float = setting(
        0.0,
        "Budget (MB)",
        "For a fit, an animation or auto: the most MiB for each impostor, or for a whole set. 0 is automatic",
        limits=(0, 16384),
    )
    on_screen: int = setting(
        128,
        "On Screen",
        "For a fit, or for auto: the most pixels across that the impostor's bounding sphere will take up",
        limits=(16, 2048),
    )
    frame: int | None = setting(
        None,
        "Frame",
        "The frame of the animation to bake, in place of the current one",
        limits=(-LAST_FRAME, LAST_FRAME),
    )
    keep: tuple[ExtraKind, ...] = setting(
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
        layout = self.atlas_layout
        if layout.size < layout.smallest_size:
            raise UsageError(
                f"A size of {layout.size} is too small for {layout.grid} frames across: each needs "
                f"{SMALLEST_CELL} pixels. Use a size of {layout.smallest_size} or more, or fewer frames."
            )
        if not all(can_show(target, layout) for target in self.target):
            raise UsageError(
                "The Godot Imposter shader has no ring layout. Use the target 'godot', or hemi or full."
            )
        if self.auto and not layout.is_octahedral:
            raise UsageError("'auto' chooses a grid, which a ring has not got. Use the hemi or full layout.")
        if self.moves:
            self._require_animatable()
        if self.fit == "on" and self.why_unfitted:
            raise UsageError(f"It cannot be fitted: {self.why_unfitted}. Change that, or turn 'fit' off.")

    def _require_animatable(self) -> None:
        conflicts = {
            "'frame'": self.frame is not None,
            "'auto'": self.auto,
            "distance alpha": self.alpha == "distance",
            "the maps 'depth' and 'lit'": not {DEPTH.name, LIT.name}.isdisjoint(self.maps),
            "the Godot Imposter shader": not all(map(has_our_shader, self.target)),
        }
        if names := [name for name, applies in conflicts.items() if applies]:
            raise UsageError(f"An animated impostor does not go with {names[0]}. Leave out one or the other.")

    @property
    def why_unfitted(self) -> str:
        """What only a plain atlas can give, if anything."""
        if self.moves:
            return "an animation's poses are true pictures"
        if self.alpha == "distance":
            return "a fitted atlas has no distance alpha"
        if (self.size or 0) > LARGEST_FITTED_SIZE:
            return f"a fitted atlas has a size of {LARGEST_FITTED_SIZE} at most"
        return ""

    @property
    def fits(self) -> bool:
        """Another add-on's shader is no reason to: the fit is to ours."""
        is_for_our_shader = any(map(has_our_shader, self.target))
        return self.fit == "on" or (self.fit == "auto" and is_for_our_shader and not self.why_unfitted)

    def require_memory(self) -> None:
        """Refuse a budget that one fitted impostor would exceed with the smallest frames."""
        area = max(1 << (self.fewest_cells - 1).bit_length(), 4) * SMALLEST_CELL**2
        least = 2 * held_mebibytes({ALBEDO.name: [area, 1]})
        if self.fits and self.memory and not is_within(least, self.memory):
            raise self.too_little_memory(f"{self.fewest_cells} frames", least)

    def too_little_memory(self, held: str, least: float) -> UsageError:
        return UsageError(
            f"{self.memory:g} MiB cannot hold {held}. The least memory that will do is {least:.3g}."
        )

    def megabytes(self, size: int | None = None, *, emission: bool = False) -> float:
        """Of a plain atlas. `size` stands in for the setting."""
        return plain_mebibytes(size or self.atlas_layout.size, baked_maps(self.maps, emits=emission))

    @property
    def atlas_layout(self) -> AtlasLayout:
        """Of a plain atlas."""
        grid, size = self.grid or PLAIN_GRID, self.size or PLAIN_SIZE
        return AtlasLayout.from_settings(self.layout, grid, size, self.views, self.elevation)

    @property
    def keeps_grid(self) -> bool:
        """Whether a fit does, and does not choose its own."""
        return self.grid is not None and not self.auto

    @property
    def has_cell_count(self) -> bool:
        """Whether a fit is given its number of cells."""
        return self.keeps_grid or not self.atlas_layout.is_octahedral

    @property
    def fewest_cells(self) -> int:
        """That a fit may have."""
        return self.atlas_layout.cell_count if self.has_cell_count else FEWEST_FITTED_GRID**2

    @property
    def is_sized(self) -> bool:
        return self.size is not None and not self.auto

    @property
    def fitted_layout(self) -> AtlasLayout:
        """Its cells have the pixels at a fit's switch. A given grid or size keeps a plain atlas's."""
        layout = self.atlas_layout
        return (
            layout if self.keeps_grid or self.is_sized else replace(layout, size=layout.grid * self.on_screen)
        )


def has_our_shader(target: Target) -> bool:
    return target != "godot_imposter"


def can_show(target: Target, layout: AtlasLayout) -> bool:
    return layout.is_octahedral or target != "godot_imposter"
