"""Textures, a card, the code of two Custom nodes, and an editor script that puts them together."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import replace
from textwrap import indent

from ...atlas.card import CARD_TRIANGLES
from ...atlas.maps import ALBEDO, COLOUR_MAPS, NORMAL
from ...core.camera.axes import CENTIMETRES_PER_METRE, blender_to_unreal
from ...files.png import encode_png
from ...shader import hlsl
from ..names import plain_name
from ..package import Package
from ..templates import template

EDITABLE = ("import_impostor.py",)
STANDALONE = ("other_materials.json",)
LOADERS = EDITABLE


def write(package: Package) -> None:
    name, sidecar = plain_name(package.name), package.sidecar
    # Unreal's importers name an asset after its file.
    textures = {kind: f"T_{name}_{kind.title()}" for kind in package.sampled_maps}
    card = f"SM_{name}_Impostor"
    center = blender_to_unreal(sidecar.center, unit_scale=sidecar.unit_scale).tolist()
    radius = sidecar.radius * sidecar.unit_scale * CENTIMETRES_PER_METRE
    _write_textures(package, textures)
    _write_custom_nodes(package)
    package.write(f"{card}.obj", _card_mesh(package, card, radius))
    description = {
        "name": name,
        "card": card,
        "textures": {
            kind.title(): {"asset": asset, "srgb": kind in COLOUR_MAPS} for kind, asset in textures.items()
        },
        "center": center,
        "radius": radius,
        "quality": package.quality_number,
        "emission_strength": sidecar.emission_strength or 0.0,
        "screen_size": sidecar.screen_size,
    }
    if sidecar.packed:
        description |= {"packed": True, "passes_light": sidecar.passes_light}
    _write_json(package, "impostor.json", description)
    if sidecar.atlas_layout.is_octahedral and not sidecar.packed:  # other materials read only plain frames
        _write_json(package, "other_materials.json", _other_materials(package, textures, center, radius))
    package.write("import_impostor.py", template(__name__, "import_impostor.py.in"))
    package.write_licence()


def _write_json(package: Package, file: str, values: dict[str, object]) -> None:
    package.write(file, json.dumps(values, indent=2, ensure_ascii=False) + "\n")


def _write_textures(package: Package, textures: dict[str, str]) -> None:
    for kind, file in package.sampled_maps.items():
        path = package.folder / f"{textures[kind]}.png"
        if kind == NORMAL.name:
            pixels = package.pixels(kind).copy()
            pixels[..., 1] = 255 - pixels[..., 1]  # Unreal's Y is Blender's -Y
            path.write_bytes(encode_png(pixels))
        else:
            shutil.copyfile(package.maps / file, path)


def read_map(kind: str) -> str:
    value = f"{kind}_map.SampleLevel({kind}_sampler, uv, lod)"
    if kind == NORMAL.name:  # back to Blender's Y
        return f"{value} * vec4(1.0, -1.0, 1.0, 1.0) + vec4(0.0, 1.0, 0.0, 0.0)"
    return value


def map_members(kinds: Iterable[str]) -> str:
    return "".join(f"Texture2D {kind}_map;\nSamplerState {kind}_sampler;\n" for kind in kinds)


def map_bindings(kinds: Iterable[str]) -> str:
    return "\n".join(
        f"ov.{kind}_map = {kind.title()}Map;\nov.{kind}_sampler = {kind.title()}MapSampler;" for kind in kinds
    )


def _write_custom_nodes(package: Package) -> None:
    """A Custom node is the body of one function, so ours are methods of a struct that holds the maps."""
    # The card is placed in the vertex shader, which is given no maps.
    for file, maps in (("card.hlsl", {}), ("surface.hlsl", package.sampled_maps)):
        types, functions = hlsl.types_and_functions(replace(package.sidecar, maps=maps), read_map)
        members = indent(map_members(maps) + functions, "  ")
        start = template(__name__, "start.hlsl", types=types, members=members)
        package.write(file, start + template(__name__, file, bindings=map_bindings(maps)))


def _card_mesh(package: Package, name: str, radius: float) -> str:
    """The material places each corner by its number in U, which no importer changes."""
    corners = package.card
    lines = [
        "# Written by Octaview. MIT licence: see LICENSE.txt.",
        f"o {name}",
        *(f"v {x * radius:.6f} {y * radius:.6f} 0" for x, y in corners),
        # V only keeps the triangles from being degenerate in UV.
        *(f"vt {index} {(index / (len(corners) - 1)) ** 2:.6f}" for index in range(len(corners))),
        "vn 0 0 1",
        *("f " + " ".join(f"{i + 1}/{i + 1}/1" for i in triangle) for triangle in CARD_TRIANGLES),
    ]
    return "\n".join(lines) + "\n"


def _other_materials(
    package: Package, textures: dict[str, str], center: list[float], radius: float
) -> dict[str, object]:
    grid, is_full = package.sidecar.grid, package.sidecar.atlas_layout.is_whole_sphere
    maps = {"BaseColor": textures[ALBEDO.name], "Normal": textures[NORMAL.name]}
    layout = "Full Sphere" if is_full else "Upper Hemisphere"
    values: dict[str, object] = {
        "Impostor Baker": {
            "layout": layout,
            "parameters": {"FramesXY": grid, "Default Mesh Size": 2 * radius, "Pivot Offset": center, **maps},
        },
        "Impostor Baker, C++ port": {
            "layout": layout,
            "parameters": {"FramesNum": grid, "MeshSize": 2 * radius, "PivotOffset": center, **maps},
        },
    }
    if is_full:
        values["Nearest-frame actor"] = {
            "plane width": 2 * radius,
            "plane location": center,
            "parameters": {"FramesX": grid, "FramesY": grid, "AtlasTexture": textures[ALBEDO.name]},
        }
    return values
