"""What the first release wrote for Godot, to tell its files from a user's changes to them."""

from ...atlas.maps import COLOUR_MAPS
from ..package import Package
from . import node_name, texture_resources, to_godot


def write_resources(package: Package) -> None:
    """Those that Godot's editor saves in its own way, and that are therefore compared by their meaning."""
    sidecar, name, node = package.sidecar, package.name, node_name(package.name)
    box = [*(part - sidecar.radius for part in to_godot(sidecar.center)), *[2 * sidecar.radius] * 3]
    package.folder.mkdir()
    package.write(
        f"{name}_card.tres",
        '[gd_resource type="PlaneMesh" format=3]\n\n'
        f'[ext_resource type="Material" path="./{name}.tres" id="material"]\n\n'
        '[resource]\nmaterial = ExtResource("material")\n'
        f"custom_aabb = AABB({', '.join(f'{value:.6g}' for value in box)})\nsubdivide_width = 2\n",
    )
    package.write(
        f"{name}.tscn",
        f'[gd_scene format=3]\n\n[ext_resource type="PlaneMesh" path="./{name}_card.tres" id="card"]\n\n'
        f'[node name="{node}" type="MeshInstance3D"]\ngi_mode = 0\nmesh = ExtResource("card")\n',
    )


def read_map(kind: str) -> str:
    return f"textureLod({kind}_map, uv, lod)"


def samplers(package: Package) -> str:
    return "".join(
        f"uniform sampler2D {kind}_map : {'source_color, ' if kind in COLOUR_MAPS else ''}"
        "filter_linear_mipmap, repeat_disable;\n"
        for kind in package.sampled_maps
    )


def in_resources(package: Package) -> list[str]:
    """What a bake filled into the material and the LOD scene."""
    sidecar, maps = package.sidecar, package.sampled_maps
    return [
        texture_resources(maps),
        "".join(f'shader_parameter/{kind}_map = ExtResource("{kind}")\n' for kind in maps),
        f"/quality = {package.quality_number}\n",
        f"/emission_strength = {float(sidecar.emission_strength or 0)}\n",
        f'path="./{package.name}.',
        f'name="{node_name(package.name)}" type="Node3D"]',
        f"begin = {sidecar.switch_distance}\n",
    ]
