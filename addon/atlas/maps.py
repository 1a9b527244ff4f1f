"""The table of maps, and which channel holds what. `core.impostor.encoding` turns values into texels."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

Alpha = Literal["coverage", "distance"]
ALPHAS: dict[Alpha, str] = {
    "coverage": "The covered share of each pixel",
    "distance": "The distance to the outline, which stays smooth when magnified",
}
# Texels from the outline at which distance alpha reaches 0 and 1.
DISTANCE_SPREAD = 8

_RGB = ("red", "green", "blue")


@dataclass(frozen=True)
class Map:
    name: str  # in settings, sidecars and file names
    help: str
    channels: tuple[str, ...]  # none for one that is baked into another map, and has no file
    written: Literal["always", "where it emits", "on request", "afterwards"]
    is_srgb: bool = False
    is_sampled: bool = True  # whether the shader reads it
    texel_bytes: int = 4  # in an engine's memory, where three channels take the room of four


ALBEDO = Map("albedo", "The base colour, with no lighting", (*_RGB, "coverage"), "always", is_srgb=True)
NORMAL = Map("normal", "The shading normal, in bake space", ("x", "y", "z", "height"), "always")
ORM = Map("orm", "Occlusion, roughness and metallic", ("occlusion", "roughness", "metallic"), "always")
EMISSION = Map("emission", "The light given off, over its strength", _RGB, "where it emits", is_srgb=True)
OCCLUSION = Map(
    "occlusion",
    "Ambient occlusion of the whole asset, in the red channel of ORM",
    (),
    "on request",
    is_sampled=False,
    texel_bytes=0,
)
TRANSLUCENCY = Map("translucency", "The colour that passes through leaves", _RGB, "on request", is_srgb=True)
DEPTH = Map("depth", "Height in 16 bits", ("fine height",), "on request", is_sampled=False, texel_bytes=2)
LIT = Map(
    "lit",
    "The asset under the scene's lights, for unlit shaders",
    (*_RGB, "outline"),
    "on request",
    is_srgb=True,
    is_sampled=False,
)
PREVIEW = Map(
    "preview",
    "One lit picture, to look at",
    (*_RGB, "opacity"),
    "afterwards",
    is_srgb=True,
    is_sampled=False,
)

# Add at the end: a .blend stores the choice of extra maps by their places.
MAPS = {
    each.name: each for each in (ALBEDO, NORMAL, ORM, EMISSION, OCCLUSION, TRANSLUCENCY, DEPTH, LIT, PREVIEW)
}
REQUIRED_MAPS = tuple(name for name, each in MAPS.items() if each.written == "always")
EXTRA_MAPS = tuple(name for name, each in MAPS.items() if each.written == "on request")
SAMPLED_MAPS = tuple(name for name, each in MAPS.items() if each.is_sampled)
COLOUR_MAPS = tuple(name for name, each in MAPS.items() if each.is_srgb)
# The maps that decide a score, and so those that a fit changes.
MEASURED_MAPS = (ALBEDO.name, NORMAL.name)


@dataclass(frozen=True)
class Channel:
    """Where a value lies: `images[channel.map][..., channel.index]`."""

    map: str
    index: int


def channel_of(value: str) -> Channel:
    (found,) = (Channel(name, m.channels.index(value)) for name, m in MAPS.items() if value in m.channels)
    return found


COVERAGE = channel_of("coverage")
HEIGHT = channel_of("height")
AMBIENT_OCCLUSION = channel_of("occlusion")


def baked_maps(extras: Collection[str], *, emits: bool) -> list[Map]:
    """The maps that get a file, from a bake that was asked for those extra ones."""
    return [
        each
        for each in MAPS.values()
        if each.channels
        and (each.written == "always" or each.name in extras or (emits and each.written == "where it emits"))
    ]


def plain_mebibytes(size: int, maps: Collection[Map]) -> float:
    """Uncompressed and with mip levels, which add a third."""
    return sum(each.texel_bytes for each in maps) * size**2 * 4 / 3 / 2**20


def map_file(impostor_name: str, map_name: str) -> str:
    return f"{impostor_name}_{map_name}.png"


def alpha_gain(alpha: Alpha) -> float:
    """Coverage is the stored alpha, stretched about 0.5 by this much and clamped."""
    return 2.0 * DISTANCE_SPREAD if alpha == "distance" else 1.0
