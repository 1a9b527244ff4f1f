"""A URP shader, and an editor script that builds the card, the material and the prefab."""

import json

from ...formats import shader
from .. import hlsl
from ..package import Package, resource

EDITABLE = ()
STANDALONE = ()


def write(package: Package) -> None:
    sidecar, maps = package.sidecar, package.sampled_maps
    # Metres, in the axes that Blender's FBX and glTF exports have once they are in Unity.
    x, y, z = (part * sidecar.unit_scale for part in sidecar.center)
    center, radius = [-x, z, -y], sidecar.radius * sidecar.unit_scale
    # Shader and class names are global in a project. This also tells the script that a bake is new.
    identity = hlsl.digest(
        repr((package.name, package.quality, sidecar)).encode() + (package.maps / maps["albedo"]).read_bytes()
    )
    shader_name = f"Octaview/Impostor {identity}"
    package.copy_maps()
    package.write("ImpostorSampling.hlsl", _sampling(package, center, radius))
    package.write("ImpostorPasses.hlsl", resource(__name__, "ImpostorPasses.hlsl"))
    properties = (f'[NoScaleOffset] {_property(kind)}("{kind.title()}", 2D) = "black" {{}}' for kind in maps)
    package.write(
        "Impostor.shader",
        resource(
            __name__,
            "Impostor.shader",
            shader_name=shader_name,
            maps="\n        ".join(properties),
            quality=package.quality_number,
            emission_strength=f"{sidecar.emission_strength or 0:f}",
        ),
    )
    # A JSON string in ASCII is also a C# one.
    rows = (
        f'("{_property(kind)}", {json.dumps(file)}, {json.dumps(kind in shader.COLOUR_MAPS)}),'
        for kind, file in maps.items()
    )
    package.write(
        "ImpostorBuilder.cs",
        resource(
            __name__,
            "ImpostorBuilder.cs",
            identity=identity,
            shader_name=shader_name,
            name=json.dumps(package.name),
            menu_name=json.dumps(f"{hlsl.plain_name(package.name)} ({identity[:4]})"),
            maps="\n            ".join(rows),
            size=sidecar.size,
            center=_floats(*center),
            radius=_floats(radius),
            screen_size=_floats(sidecar.screen_size or 0),
            quality_keyword=f"_QUALITY_{package.quality.upper()}",
            corners=", ".join(f"new Vector2({_floats(*corner)})" for corner in package.card),
            triangles=", ".join(str(index) for triangle in hlsl.CARD_TRIANGLES for index in triangle),
        ),
    )
    package.write_licence()


def _property(kind: str) -> str:
    """Unity gives names such as _NormalMap and _EmissionMap a meaning of its own."""
    return f"_Ov{kind.title()}"


def _floats(*values: float) -> str:
    return ", ".join(f"{value:.7g}f" for value in values)


def _sampling(package: Package, center: list[float], radius: float) -> str:
    def read(kind: str) -> str:
        # Unity's V runs from the bottom.
        name = _property(kind)
        return f"SAMPLE_TEXTURE2D_LOD({name}, sampler{name}, vec2(uv.x, 1.0 - uv.y), lod)"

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
