"""Godot 4: a scene, its material and shader, and import settings. Every path is relative."""

import re
from collections.abc import Sequence

from ...formats import shader
from ..package import Package, engine_source, resource

EDITABLE = ()
STANDALONE = ()


def write(package: Package) -> None:
    sidecar, name, maps = package.sidecar, package.name, package.sampled_maps
    package.copy_maps()
    package.write_licence()
    for file in maps.values():
        write_import_settings(package, file)

    samplers = "".join(
        f"uniform sampler2D {kind}_map : {'source_color, ' * (kind in shader.COLOUR_MAPS)}"
        "filter_linear_mipmap, repeat_disable;\n"
        for kind in maps
    )
    center = to_godot(sidecar.center)
    constants = {**package.constants(), "OV_CENTER": center, "OV_RADIUS": sidecar.radius}
    source = engine_source(package.lookups(lambda kind: f"textureLod({kind}_map, uv, lod)"))
    package.write(
        f"{name}.gdshader",
        resource(__name__, "impostor.gdshader", source=samplers + shader.defines(constants) + source),
    )
    package.write(
        f"{name}.tres",
        resource(
            __name__,
            "material.tres",
            name=name,
            textures=texture_resources(maps),
            parameters="".join(f'shader_parameter/{kind}_map = ExtResource("{kind}")\n' for kind in maps),
            quality=package.quality_number,
            emission_strength=float(sidecar.emission_strength or 0),
        ),
    )
    bounds = ", ".join(
        f"{value:.6g}" for value in [*(c - sidecar.radius for c in center), *[2 * sidecar.radius] * 3]
    )
    package.write(f"{name}_card.tres", resource(__name__, "card.tres", name=name, bounds=bounds))
    values = {
        "name": name,
        "node": node_name(name),
        "distance": sidecar.switch_distance or 15 * sidecar.radius,
    }
    package.write(f"{name}.tscn", resource(__name__, "impostor.tscn", **values))
    package.write(f"{name}_lod.tscn", resource(__name__, "lod.tscn", **values))


def write_import_settings(package: Package, file: str) -> None:
    package.write(f"{file}.import", resource(__name__, "texture.import"))


def texture_resources(files: dict[str, str]) -> str:
    return "".join(
        f'[ext_resource type="Texture2D" path="./{file}" id="{key}"]\n' for key, file in files.items()
    )


def node_name(name: str) -> str:
    return re.sub(r"[.@%]", "_", name)


def to_godot(vector: Sequence[float]) -> list[float]:
    x, y, z = vector
    return [x, z, -y]
