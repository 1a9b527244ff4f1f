"""Godot 4: a scene, its material and shader, and import settings. Every path is relative."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ...atlas.maps import COLOUR_MAPS, SAMPLED_MAPS, map_file
from ...atlas.quality import DEFAULT_QUALITY, QUALITIES
from ...core.colour import linear_to_srgb
from ...files.png import encode_png
from ...formats.impostor.sidecar import Sidecar
from ...shader.constants import defines, engine_constants
from ...shader.source import engine_source
from ..package import Package
from ..templates import template
from .import_settings import LOSSLESS, compression_for, import_settings

EDITABLE = (
    "{name}.tscn",
    "{name}_lod.tscn",
    "{name}_far.tscn",
    "{name}.tres",
    "{name}_card.tres",
    "{name}.gdshader",
)
STANDALONE = ()
_HEADING = "// Written by Octaview with every bake: do not edit. MIT licence: see LICENSE.txt.\n"


def write(package: Package) -> None:
    sidecar, name = package.sidecar, package.name
    package.copy_maps()
    package.write_licence()
    # The material names every map, so that one which the user has edited serves any later bake.
    maps = {kind: map_file(name, kind) for kind in SAMPLED_MAPS} | package.sampled_maps
    for kind, file in maps.items():
        package.write(
            f"{file}.import", import_settings(compression_for(kind) if sidecar.packed else LOSSLESS)
        )
        if kind not in package.sampled_maps:
            (package.folder / file).write_bytes(encode_png(np.zeros((4, 4, 3), np.uint8)))

    strength = float(f"{sidecar.emission_factor:.6g}")
    package.write(f"{name}.gdshaderinc", _HEADING + samplers(maps) + _source(sidecar))
    values = {
        "name": name,
        "node": node_name(name),
        "textures": texture_resources(maps),
        "parameters": texture_parameters(maps),
        "quality": package.quality_number,
        "quality_names": ", ".join(f'"{quality.title()}"' for quality in QUALITIES),
        "default_quality": QUALITIES[DEFAULT_QUALITY].number,
        "emission_strength": strength,
        "corner": ", ".join(f"{part - sidecar.radius:.6g}" for part in to_godot(sidecar.center)),
        "width": f"{2 * sidecar.radius:.6g}",
        "distance": sidecar.switch_distance,
    }
    # The far scene gives the distance too. Godot then leaves it out when it saves the LOD scene, so that it
    # follows later bakes unless the user has set another.
    for ending, file in (
        (".gdshader", "impostor.gdshader"),
        (".tres", "material.tres"),
        ("_card.tres", "card.tres"),
        ("_card.gd", "card.gd"),  # gives a card that the user has edited the latest bake's bounds
        (".tscn", "impostor.tscn"),
        ("_far.tscn", "far.tscn"),
        ("_lod.tscn", "lod.tscn"),
    ):
        package.write(name + ending, template(__name__, file, **values))


def _source(sidecar: Sidecar) -> str:
    """Compatibility takes colours in sRGB, as its textures give them, so a constant glow has two forms."""
    linear = engine_constants(sidecar)
    glow = linear_to_srgb(np.array(linear["OV_EMISSION_CONSTANT"])).tolist()
    in_srgb = defines({**linear, "OV_EMISSION_CONSTANT": glow})
    source = engine_source(read_map, sidecar.maps)
    return (
        f"#if CURRENT_RENDERER == RENDERER_COMPATIBILITY\n{in_srgb}#else\n{defines(linear)}#endif\n{source}"
    )


def samplers(kinds: Iterable[str]) -> str:
    return "".join(
        f"uniform sampler2D {kind}_map : {'source_color, ' if kind in COLOUR_MAPS else ''}"
        "hint_default_black, filter_linear_mipmap, repeat_disable;\n"
        for kind in kinds
    )


def read_map(kind: str) -> str:
    return f"textureLod({kind}_map, uv, lod)"


def texture_parameters(files: dict[str, str]) -> str:
    return "".join(f'shader_parameter/{kind}_map = ExtResource("{kind}")\n' for kind in files)


def texture_resources(files: dict[str, str]) -> str:
    return "".join(
        f'[ext_resource type="Texture2D" path="./{file}" id="{key}"]\n' for key, file in files.items()
    )


def node_name(name: str) -> str:
    return re.sub(r"[.@%]", "_", name)


def to_godot(vector: Sequence[float]) -> list[float]:
    x, y, z = vector
    return [x, z, -y]
