"""What the first release filled into its Custom nodes, and its files of a bake's values alone."""

import json
from textwrap import indent

from ...atlas.card import SQUARE_CARD
from ...atlas.maps import COLOUR_MAPS, NORMAL
from ..names import plain_name
from ..package import Package
from .other_materials import sphere_in_unreal


def filled_in(package: Package) -> list[str]:
    """All but the sampling's constants and its lookups."""
    maps = package.sampled_maps
    return [
        indent("".join(f"Texture2D {kind}_map;\nSamplerState {kind}_sampler;\n" for kind in maps), "  "),
        "\n".join(f"ov.{k}_map = {k.title()}Map;\nov.{k}_sampler = {k.title()}MapSampler;" for k in maps),
        _description(package),
        _card(package),
    ]


def read_map(kind: str) -> str:
    flip = " * vec4(1.0, -1.0, 1.0, 1.0) + vec4(0.0, 1.0, 0.0, 0.0)" if kind == NORMAL.name else ""
    return f"{kind}_map.SampleLevel({kind}_sampler, uv, lod){flip}"


def _description(package: Package) -> str:
    name, (center, radius) = plain_name(package.name), sphere_in_unreal(package.sidecar)
    values = {
        "name": name,
        "card": f"SM_{name}_Impostor",
        "textures": {
            kind.title(): {"asset": f"T_{name}_{kind.title()}", "srgb": kind in COLOUR_MAPS}
            for kind in package.sampled_maps
        },
        "center": center,
        "radius": radius,
        "quality": package.quality_number,
        "emission_strength": package.sidecar.emission_strength or 0.0,
        "screen_size": package.sidecar.screen_size,
    }
    return json.dumps(values, indent=2, ensure_ascii=False) + "\n"


def _card(package: Package) -> str:
    _, radius = sphere_in_unreal(package.sidecar)
    return (
        f"# Written by Octaview. MIT licence: see LICENSE.txt.\no SM_{plain_name(package.name)}_Impostor\n"
        + "".join(f"v {x * radius:.6f} {y * radius:.6f} 0\n" for x, y in package.sidecar.card or SQUARE_CARD)
        + "".join(f"vt {index} {(index / 7) ** 2:.6f}\n" for index in range(8))
        + "vn 0 0 1\n"
        + "".join(f"f 1/1/1 {i}/{i}/1 {i + 1}/{i + 1}/1\n" for i in range(2, 8))
    )
