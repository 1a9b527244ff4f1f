"""The shader and the builder, which are the same for every bake."""

from ...atlas.maps import SAMPLED_MAPS
from ...atlas.quality import QUALITIES
from ...shader import hlsl
from ...shader.controls import Control
from ..materials import ARTIST_CONTROLS, MESH_MAPS, MESH_VECTORS, parameter_name
from ..templates import template

SAMPLING = "ImpostorSampling.hlsl"
SHARED_FILES = (
    *("Impostor.shader", "ImpostorPasses.hlsl", SAMPLING),
    *("ImpostorBuilder.cs", "ImpostorAssets.cs", "ImpostorLods.cs"),
)
# More than the table has, so that a shader with the user's changes outlasts its growth.
ROWS = 32


def shared_files() -> dict[str, str]:
    """Unity gives names such as _NormalMap a meaning of its own, so what the builder sets starts with _Ov."""
    vectors = [f"Row{index}" for index in range(ROWS)]
    vectors += [*(f"{kind.title()}Part" for kind in SAMPLED_MAPS), *MESH_VECTORS]
    textures = {kind.title(): "black" for kind in SAMPLED_MAPS}
    textures |= {f"Mesh{slot.title()}": "bump" if slot == "normal" else "white" for slot in MESH_MAPS}
    properties = [
        *map(_property, ARTIST_CONTROLS),
        *(f'[NoScaleOffset] _Ov{name}("{name}", 2D) = "{blank}" {{}}' for name, blank in textures.items()),
        *(f'[HideInInspector] _Ov{name}("{name}", Vector) = (1, 1, 1, 1)' for name in vectors),
    ]
    uniforms = [f"float4 _Ov{name};" for name in vectors]
    for each in ARTIST_CONTROLS:
        uniforms.append(
            f"float{'4' if isinstance(each.default, tuple) else ''} _{parameter_name(each.name)};"
        )
    values = {"properties": "\n        ".join(properties), "uniforms": "\n".join(uniforms)}
    return {
        file: _sampling(list(textures)) if file == SAMPLING else template(__package__, file, **values)
        for file in SHARED_FILES
    }


def _property(control: Control) -> str:
    start = f'_{parameter_name(control.name)}("{control.name.replace("_", " ").title()}"'
    if control.name == "quality":
        levels = ", ".join(f"{name.title()}, {level.number}" for name, level in QUALITIES.items())
        return f"[Enum({levels})] {start}, Float) = {control.default:g}"
    if isinstance(control.default, tuple):
        return f"{start}, Color) = {(*control.default, 1.0)}"
    return f"{start}, Range(0, {control.most:g})) = {control.default:g}"


def _read_map(kind: str) -> str:
    """Unity's V runs from the bottom."""
    name = f"_Ov{kind.title()}"
    place = f"vec2(0.0, 1.0) + vec2(1.0, -1.0) * (uv + ov_shift) * {name}Part.xy"
    return f"SAMPLE_TEXTURE2D_LOD({name}, sampler{name}, {place}, lod)"


def _sampling(textures: list[str]) -> str:
    types, functions = hlsl.types_and_functions(_read_map, "_OvRow")
    declarations = "".join(f"TEXTURE2D(_Ov{name});\nSAMPLER(sampler_Ov{name});\n" for name in textures)
    heading = "// Written by Octaview. MIT licence: see LICENSE.txt.\n"
    return "\n".join(
        [
            heading,
            types,
            "static float2 ov_shift = 0.0;  // to the pose that shows\n",
            declarations,
            functions,
            *hlsl.near_mesh(),
        ]
    )
