"""A URP shader, and an editor script that builds the card, the material and the prefab."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from ...atlas.card import CARD_TRIANGLES
from ...atlas.maps import ALBEDO, COLOUR_MAPS, EMISSION, SAMPLED_MAPS
from ...atlas.quality import QUALITIES, Quality
from ...shader import hlsl
from ...shader.constants import literal
from ..names import digest, plain_name
from ..package import Package
from ..templates import template

EDITABLE = ("Impostor.shader", "ImpostorPasses.hlsl", "ImpostorBuilder.cs")
STANDALONE = ()
LOADERS = ("ImpostorBuilder.cs",)


def write(package: Package) -> None:
    package.copy_maps()
    package.write_licence()
    package.write("ImpostorSampling.hlsl", _sampling(package))
    values = template_values(package)
    for file in (*EDITABLE, "ImpostorBake.cs"):
        package.write(file, template(__name__, file, **values))


def template_values(package: Package) -> dict[str, object]:
    sidecar, maps = package.sidecar, package.sampled_maps
    center, radius = _sphere(package)
    albedo = (package.maps / maps[ALBEDO.name]).read_bytes()
    bake = digest(repr((package.name, package.quality, sidecar)).encode() + albedo)
    # Shader and class names are global in a project. They are those of the first bake, as are edited files.
    identity = _earlier_identity(package) or bake
    # A JSON string in ASCII is also a C# one.
    rows = (
        f'("{_property(kind)}", {json.dumps(file)}, {json.dumps(kind in COLOUR_MAPS)}),'
        for kind, file in maps.items()
    )
    keywords = [quality_keyword(quality) for quality in QUALITIES]
    return {
        "bake": bake,
        "identity": identity,
        "shader_name": f"Octaview/Impostor {identity}",
        "name": json.dumps(package.name),
        "menu_name": json.dumps(f"{plain_name(package.name)} ({identity[:4]})"),
        "properties": map_properties(SAMPLED_MAPS),
        "maps": "\n            ".join(rows),
        "size": max(max(sidecar.map_size(kind)) for kind in maps),
        "packed": json.dumps(sidecar.packed is not None),
        "center": _floats(*center),
        "radius": _floats(radius),
        "screen_size": _floats(sidecar.screen_size or 0),
        "quality": package.quality_number,
        "quality_names": ", ".join(quality.title() for quality in QUALITIES),
        "quality_keywords": " ".join(keywords),
        "quality_keyword_strings": ", ".join(map(json.dumps, keywords)),
        "corners": ", ".join(f"new Vector2({_floats(*corner)})" for corner in package.card),
        "triangles": ", ".join(str(index) for triangle in CARD_TRIANGLES for index in triangle),
    }


def quality_keyword(quality: Quality) -> str:
    return f"_QUALITY_{quality.upper()}"


def map_properties(kinds: Iterable[str]) -> str:
    return "\n        ".join(
        f'[NoScaleOffset] {_property(kind)}("{kind.title()}", 2D) = "black" {{}}' for kind in kinds
    )


def _earlier_identity(package: Package) -> str | None:
    files = (
        package.published / name for name in ("ImpostorBake.cs", "ImpostorBuilder.cs", "Impostor.shader")
    )
    earlier = re.search(
        rb"Octaview[./]Impostor ?([0-9a-f]{12})", b"".join(f.read_bytes() for f in files if f.is_file())
    )
    return earlier[1].decode() if earlier else None


def _sphere(package: Package) -> tuple[list[float], float]:
    """Metres, in the axes that Blender's FBX and glTF exports have once they are in Unity."""
    sidecar = package.sidecar
    x, y, z = (part * sidecar.unit_scale for part in sidecar.center)
    return [-x, z, -y], sidecar.radius * sidecar.unit_scale


def _property(kind: str) -> str:
    """Unity gives names such as _NormalMap and _EmissionMap a meaning of its own."""
    return f"_Ov{kind.title()}"


def _floats(*values: float) -> str:
    return ", ".join(f"{value:.7g}f" for value in values)


def read_map(kind: str) -> str:
    """Unity's V runs from the bottom."""
    name = _property(kind)
    return f"SAMPLE_TEXTURE2D_LOD({name}, sampler{name}, vec2(uv.x, 1.0 - uv.y), lod)"


def map_declarations(kinds: Iterable[str]) -> str:
    return "".join(f"TEXTURE2D({name});\nSAMPLER(sampler{name});\n" for name in map(_property, kinds))


def _sampling(package: Package) -> str:
    """The bake's emission strength goes in here, so that the material's own outlasts a bake."""
    sidecar, strength = package.sidecar, package.sidecar.emission_factor
    if (packed := sidecar.packed) and (glow := packed.constants.get(EMISSION.name)):
        constants = {**packed.constants, EMISSION.name: [part * strength for part in glow]}
        sidecar = replace(sidecar, packed=replace(packed, constants=constants))

    def read(kind: str) -> str:
        return f"{read_map(kind)} * {literal(strength)}" if kind == EMISSION.name else read_map(kind)

    types, functions = hlsl.types_and_functions(sidecar, read, sidecar.unit_scale)
    heading = "// Written by Octaview. MIT licence: see LICENSE.txt.\n"
    return "\n".join([heading, types, map_declarations(package.sampled_maps), functions])
