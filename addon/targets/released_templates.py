"""Recognise the first release's text files by recorded fingerprints, whatever today's templates say.

A file is its template once all that the bake filled in is taken out.
"""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from textwrap import indent

from ..files.ownership import as_text, fingerprint
from ..shader import hlsl
from ..shader.constants import Constants, defines, engine_constants
from ..shader.source import MapReader
from . import godot
from .godot import released as released_godot
from .package import Package
from .threejs import released as released_threejs
from .unity import released as released_unity
from .unreal import released as released_unreal

_FINGERPRINTS = {
    "dc10307029273370",  # <name>.gdshader
    "565d3e66eb65e8a9",  # <name>.tres
    "3d4bb182c8eafbf3",  # <name>_lod.tscn
    "32a2c179952ca68e",  # Impostor.shader
    "b50c89a5f8c60c90",  # ImpostorBuilder.cs
    "cb613532b364aa22",  # ImpostorPasses.hlsl
    "9a92e92a031a4d40",  # ImpostorSampling.hlsl
    "d77fcbbda3b63175",  # card.hlsl
    "aa0c7ba695ce66ab",  # surface.hlsl
    "da214b0bf4166b3d",  # import_impostor.py
    "6e340b9cffb37a98",  # impostor.json and Unreal's card, which are filled in whole
    "9df0496567bd5c74",  # octaview.js
    "d2fa5299c262aac7",  # octaview-sampling.js
    "6977cd867ef74322",  # viewer.html
    "826d71ed5b6ede53",  # <map>.png.import
    "6e389b97973fea18",  # LICENSE.txt
}
_CONSTANTS = re.compile(r"OV_(LAYOUT|GRID|SIZE|VIEWS|ELEVATION|LAST_MIP|CUTOFFS_.*|CORNER_.)")


def is_released_template(path: Path, package: Package) -> bool:
    """Whether the file is just as the first release would have written it for that package."""
    text = as_text(path.read_bytes()).decode(errors="replace")
    if filled_in := _FILLED_IN.get(package.folder.name):
        for value in filled_in(package):
            text = text.replace(value, "\0")
    return fingerprint(text.encode()) in _FINGERPRINTS


def _defines(constants: Constants) -> str:
    return defines({name: value for name, value in constants.items() if _CONSTANTS.fullmatch(name)})


def _sphere(center: list[float], radius: float) -> str:
    return defines({"OV_CENTER": center, "OV_RADIUS": radius})


def _lookups(read: MapReader, maps: Collection[str]) -> str:
    return "".join(
        f"OvTexel ov_{name}(vec2 uv, float lod) {{\n"
        f"  vec4 value = {read(name) if name in maps else 'vec4(0.0, 0.0, 0.0, 0.0)'};\n"
        "  OvTexel texel;\n  texel.rgb = value.rgb;\n  texel.a = value.a;\n  return texel;\n}\n\n"
        for name in ("albedo", "normal", "orm", "emission", "translucency")
    )


def _in_godot(package: Package) -> list[str]:
    sidecar, maps = package.sidecar, package.sampled_maps
    return [
        released_godot.samplers(package)
        + _defines(engine_constants(sidecar))
        + _sphere(godot.to_godot(sidecar.center), sidecar.radius),
        _lookups(released_godot.read_map, maps),
        *released_godot.in_resources(package),
    ]


def _in_unity(package: Package) -> list[str]:
    constants = released_unity.sphere_defines(package) + _defines(engine_constants(package.sidecar))
    return [
        *released_unity.filled_in(package),
        hlsl.translate(constants),
        hlsl.translate(_lookups(released_unity.read_map, package.sampled_maps)).rstrip(),
    ]


def _in_unreal(package: Package) -> list[str]:
    return [
        *released_unreal.filled_in(package),
        hlsl.translate(_defines(engine_constants(package.sidecar))),
        indent(hlsl.translate(_lookups(released_unreal.read_map, package.sampled_maps)).rstrip(), "  "),
    ]


# What a bake filled in, by target.
_FILLED_IN: dict[str, Callable[[Package], list[str]]] = {
    "godot": _in_godot,
    "unity": _in_unity,
    "unreal": _in_unreal,
    "threejs": released_threejs.filled_in,
}
