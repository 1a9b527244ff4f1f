"""A URP shader, and an editor script that builds the card, the material and the prefab."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ...atlas.maps import COLOUR_MAPS, SAMPLED_MAPS
from ...shader import source as shader
from .. import hlsl
from ..package import Package, resource

EDITABLE = ("Impostor.shader", "ImpostorPasses.hlsl", "ImpostorBuilder.cs")
STANDALONE = ()


def write(package: Package) -> None:
    package.copy_maps()
    package.write_licence()
    package.write("ImpostorSampling.hlsl", _sampling(package))
    values = template_values(package)
    for file in (*EDITABLE, "ImpostorBake.cs"):
        package.write(file, resource(__name__, file, **values))


def template_values(package: Package) -> dict[str, Any]:
    sidecar, maps = package.sidecar, package.sampled_maps
    center, radius = _sphere(package)
    albedo = (package.maps / maps["albedo"]).read_bytes()
    bake = hlsl.digest(repr((package.name, package.quality, sidecar)).encode() + albedo)
    # Shader and class names are global in a project. They are those of the first bake, as are edited files.
    identity = _earlier_identity(package) or bake
    # A JSON string in ASCII is also a C# one.
    rows = (
        f'("{_property(kind)}", {json.dumps(file)}, {json.dumps(kind in COLOUR_MAPS)}),'
        for kind, file in maps.items()
    )
    return {
        "bake": bake,
        "identity": identity,
        "shader_name": f"Octaview/Impostor {identity}",
        "name": json.dumps(package.name),
        "menu_name": json.dumps(f"{hlsl.plain_name(package.name)} ({identity[:4]})"),
        "properties": map_properties(SAMPLED_MAPS),
        "maps": "\n            ".join(rows),
        "size": sidecar.size,
        "center": _floats(*center),
        "radius": _floats(radius),
        "screen_size": _floats(sidecar.screen_size or 0),
        "quality": package.quality_number,
        "corners": ", ".join(f"new Vector2({_floats(*corner)})" for corner in package.card),
        "triangles": ", ".join(str(index) for triangle in hlsl.CARD_TRIANGLES for index in triangle),
    }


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


def _sampling(package: Package) -> str:
    def read(kind: str) -> str:
        # Unity's V runs from the bottom.
        name = _property(kind)
        value = f"SAMPLE_TEXTURE2D_LOD({name}, sampler{name}, vec2(uv.x, 1.0 - uv.y), lod)"
        # The bake's strength goes here, so that the material's own outlasts a bake.
        strength = package.sidecar.emission_strength
        return f"{value} * {shader.literal(strength)}" if kind == "emission" and strength else value

    center, radius = _sphere(package)
    types, functions = hlsl.source(package, read)
    names = map(_property, package.sampled_maps)
    return "\n".join(
        [
            "// Written by Octaview. MIT licence: see LICENSE.txt.\n",
            hlsl.translate(shader.defines({"OV_CENTER": center, "OV_RADIUS": radius})) + types,
            "".join(f"TEXTURE2D({name});\nSAMPLER(sampler{name});\n" for name in names),
            functions,
        ]
    )
