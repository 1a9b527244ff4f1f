"""Godot 4: scenes and a material for each asset, and shaders and scripts that no bake changes.

Every path is relative, and no script has a class name, so any number of these folders go into one project.
"""

import json
import re
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from ...atlas.maps import SAMPLED_MAPS, map_file
from ...files.names import mesh_file
from ...files.png import encode_png
from ...formats.impostor.glb_reading import read_primitives
from ...formats.impostor.sidecar import Sidecar
from ...shader.controls import CONTROLS, FADE_MARGIN
from ...shader.table import table
from ..package import Asset, Package
from ..templates import template
from . import earlier, shaders
from .import_settings import LOSSLESS, compression_for, import_settings
from .leaf_backs import share_of_backs
from .near_mesh import write_mesh

_SCRIPTS = {f"octaview_{file.name}": file.name for file in files(__name__).joinpath("scripts").iterdir()}
# The ending of each of an asset's other files, and its template. Godot leaves out of an instance what the
# instanced scene says too, so an edited LOD scene follows the far one's distance unless it has its own.
_PARTS = {f"_{file}": file for file in ("bake.tres", "card.tres", "far.tscn", "near.tscn", "lod.tscn")}
_SCATTER = "_scatter.tscn"
EDITABLE = (
    *("{name}.tscn", "{name}_lod.tscn", "{name}_far.tscn", "{name}" + _SCATTER),
    *("{name}.tres", "{name}_card.tres", "{name}.gdshader", "{name}_mesh.gdshader", *_SCRIPTS),
)
STANDALONE = ()
PLAYERS = {"{name}.gdshader": b"OV_PLAY"}


def write(package: Package) -> None:
    package.write_licence()
    maps = _write_maps(package)
    earlier.write_if_present(package, to_godot(package.sidecar.center))
    _write_code(package)
    taken = {f"{asset.name}{ending}".casefold() for asset in package.assets for ending in (".tscn", ".tres")}
    scatter = _free_stem(package.name, [_SCATTER], taken) + _SCATTER
    prefabs: dict[str, str] = {}
    images: dict[bytes, str] = {}
    for number, asset in enumerate(package.assets):
        stem = _free_stem(asset.name, list(_PARTS), taken)
        if asset.mesh:
            write_mesh(package, asset.mesh, mesh_file(asset.name), images, asset.sidecar.passes_light)
        _write_resources(package, asset, stem, maps)
        prefabs[f"plant_{number}"] = f"{stem}_lod.tscn"
    plants = ", ".join(f'ExtResource("{key}")' for key in prefabs)
    package.write(
        scatter, _resource("scatter.tscn", scenes=_references("PackedScene", prefabs), plants=plants)
    )


def _write_maps(package: Package) -> dict[str, str]:
    """The material names every map, so that one which the user has edited serves any later bake."""
    package.copy_maps()
    for file in package.copy_lit_map():
        package.write(f"{file}.import", import_settings(LOSSLESS))
    maps = {kind: map_file(package.name, kind) for kind in SAMPLED_MAPS} | package.sampled_maps
    for kind, file in maps.items():
        compression = compression_for(kind) if package.sidecar.packed else LOSSLESS
        package.write(f"{file}.import", import_settings(compression))
        if kind not in package.sampled_maps:
            (package.folder / file).write_bytes(encode_png(np.zeros((4, 4, 3), np.uint8)))
    return maps


def _write_code(package: Package) -> None:
    package.write(f"{package.name}.gdshader", shaders.shader("impostor"))
    package.write(f"{package.name}_mesh.gdshader", shaders.shader("mesh"))
    package.write(
        "octaview_impostor.gdshaderinc", shaders.impostor_include(is_animated=bool(package.sidecar.clips))
    )
    package.write("octaview_mesh.gdshaderinc", shaders.mesh_include())
    defaults = ", ".join(
        f'&"{each.name}": {"Color" * isinstance(each.default, tuple)}{each.default}'
        for each in shaders.OF_A_SPECIES
    )
    values = {"margin": FADE_MARGIN, "defaults": defaults, "most_species": shaders.most_species()}
    for name, file in _SCRIPTS.items():
        package.write(name, template(__name__, f"scripts/{file}", **values))


def _write_resources(package: Package, asset: Asset, stem: str, maps: dict[str, str]) -> None:
    sidecar = asset.sidecar
    backs = round(share_of_backs(read_primitives(asset.mesh)), 2) if asset.mesh else 0
    values = {
        "package": package.name,
        "name": asset.name,
        "stem": stem,
        "node": node_name(asset.name),
        "textures": texture_resources(maps),
        "parameters": "".join(f'shader_parameter/{kind}_map = ExtResource("{kind}")\n' for kind in maps),
        "quality": package.quality_number,
        "emission_strength": float(f"{sidecar.emission_factor:.6g}"),
        "center": _numbers(to_godot(sidecar.center)),
        "bounds": _numbers(_bounds(sidecar)),
        "table": [float(f"{number:.7g}") for row in [*table(sidecar), [backs, 0, 0, 0]] for number in row],
        "clips": json.dumps([clip.name for clip in sidecar.clips or ()], ensure_ascii=False),
        "player_resource": _references("Script", {"player": "octaview_player.gd"}) if sidecar.clips else "",
        "player": 'script = ExtResource("player")\n' if sidecar.clips else "",
        "distance": sidecar.switch_distance,
        "model_resource": _references("PackedScene", {"model": mesh_file(asset.name)}) if asset.mesh else "",
        "model": 'model = ExtResource("model")\n' if asset.mesh else "",
    }
    package.write(f"{asset.name}.tres", _resource("material.tres", **values))
    package.write(f"{asset.name}.tscn", _resource("impostor.tscn", **values))
    for ending, file in _PARTS.items():
        package.write(stem + ending, _resource(file, **values))


def _free_stem(name: str, endings: Sequence[str], taken: set[str]) -> str:
    """Takes its files. Beside an asset called `oak_lod`, the prefab of `oak` is `oak__lod.tscn`."""
    while taken & (wanted := {f"{name}{ending}".casefold() for ending in endings}):
        name += "_"
    taken |= wanted
    return name


def _bounds(sidecar: Sidecar) -> list[float]:
    """The corner and the size of a box around the centre, with room for the strongest sway."""
    sway = next(control.most for control in CONTROLS if control.name == "sway")
    wide = sidecar.radius + sway * (abs(sidecar.center[2]) + 0.2 * sidecar.radius)
    half = np.array([wide, sidecar.radius, wide])
    return [*(to_godot(sidecar.center) - half), *(2 * half)]


def _numbers(values: Sequence[float]) -> str:
    return ", ".join(f"{value + 0:.6g}" for value in values)


def _resource(file: str, /, **values: object) -> str:
    return template(__name__, f"resources/{file}", **values)


def _references(kind: str, paths: dict[str, str]) -> str:
    return "".join(
        f'[ext_resource type="{kind}" path="./{path}" id="{key}"]\n' for key, path in paths.items()
    )


def texture_resources(paths: dict[str, str]) -> str:
    return _references("Texture2D", paths)


def node_name(name: str) -> str:
    return re.sub(r"[.@%]", "_", name)


def to_godot(vector: Sequence[float]) -> list[float]:
    x, y, z = vector
    return [x, z, -y]
