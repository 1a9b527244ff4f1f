"""The code of the master material's Custom nodes. Each is the body of one function, so ours are methods."""

from collections.abc import Collection
from textwrap import indent

from ...atlas.maps import NORMAL, SAMPLED_MAPS
from ...shader import hlsl
from ...shader.table import row_count
from ..templates import template


def custom_nodes() -> dict[str, str]:
    mesh_type, mesh_function = hlsl.near_mesh()
    return {
        # The card is placed in the vertex shader, which is given no maps.
        "card": _impostor_node("card", ()),
        "surface": _impostor_node("surface", SAMPLED_MAPS),
        "mesh_sway": _start("", hlsl.controls()) + template(__package__, "mesh_sway.hlsl"),
        "mesh_surface": _start(mesh_type, f"{hlsl.controls()}\n{mesh_function}")
        + template(__package__, "mesh_surface.hlsl"),
    }


def _impostor_node(name: str, maps: Collection[str]) -> str:
    """A method cannot see the node's inputs, so members of the same names take them."""
    inputs = {f"Row{index}": "float4" for index in range(row_count())}
    for kind in maps:
        inputs |= {f"{kind.title()}Map": "Texture2D", f"{kind.title()}MapSampler": "SamplerState"}
    types, functions = hlsl.types_and_functions(_read_map, "Row", maps)
    members = "".join(f"{kind} {each};\n" for each, kind in inputs.items())
    bindings = "".join(f"ov.{each} = {each};\n" for each in inputs)
    body = template(__package__, "pose.hlsl") + template(__package__, f"{name}.hlsl")
    return (
        _start(types, f"{members}float2 shift;  // to the pose that shows\n\n{functions}") + bindings + body
    )


def _start(types: str, members: str) -> str:
    return template(__package__, "start.hlsl", types=types, members=indent(members, "  "))


def _read_map(kind: str) -> str:
    value = f"{kind.title()}Map.SampleLevel({kind.title()}MapSampler, uv + shift, lod)"
    if kind == NORMAL.name:  # back to Blender's Y
        return f"{value} * vec4(1.0, -1.0, 1.0, 1.0) + vec4(0.0, 1.0, 0.0, 0.0)"
    return value
