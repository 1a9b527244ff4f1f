"""Read a material as a render engine shows it."""

from dataclasses import dataclass, replace
from typing import Any

from .. import compat
from .graph import GraphReader, Link, Value, channels, is_shader, links_below, mix, saturate
from .mixing import INVISIBLE, WHITE, Surface
from .shaders import ShaderReader

_GLTF_OUTPUT_GROUPS = ("gltf material output", "gltf settings")
# Cycles draws these black.
_NOT_FOR_CYCLES = ("ShaderToRGB", "EeveeSpecular", "NodeUndefined")


@dataclass(frozen=True, eq=False)
class Material:
    source: Any  # the bpy material, or None for an empty slot
    surface: Surface
    displacement: Value | None = None
    culls: bool = False  # whether its back faces are not drawn
    has_glass: bool = False  # whether `solid_glass` changes its surface
    shader: Value | None = None  # the user's own, where Cycles shows it as the surface has it
    volume: Value | None = None

    @property
    def name(self) -> str:
        return self.source.name if self.source else "(none)"

    @property
    def moves_geometry(self) -> bool:
        return self.displacement is not None and self.source.displacement_method != "BUMP"

    def links(self) -> list[Link]:
        return list(links_below(*self.surface.values(), self.displacement or 0.0))


def read_material(material: Any, engine: str, *, solid_glass: bool = False) -> Material:
    """As a scene with that render engine shows it. With `solid_glass`, glass is a surface like any other."""
    if material is None:
        return Material(None, Surface())
    culls = engine != "CYCLES" and material.use_backface_culling
    colour = tuple(material.diffuse_color)[:3]
    output = _output_node(material.node_tree, engine) if compat.uses_nodes(material) else None
    if output is None:
        displayed = Surface(albedo=colour, roughness=material.roughness, metallic=material.metallic)
        return Material(material, displayed, culls=culls)
    graph = GraphReader()
    shader, volume, displacement = (
        graph.read(output.inputs[name]) for name in ("Surface", "Volume", "Displacement")
    )
    if shader is None and volume is not None:
        return Material(material, INVISIBLE, volume=volume)
    shaders = ShaderReader(colour, _interior_tint(volume), solid_glass=solid_glass)
    surface = replace(
        shaders.read(shader), occlusion=shaders.in_full_light(_gltf_occlusion(material.node_tree, graph))
    )
    has_glass = shaders.glass_count > 0
    suits_cycles = not (
        has_glass or any(link.op.kind in _NOT_FOR_CYCLES for link in links_below(shader or 0.0))
    )
    return Material(
        material,
        surface,
        displacement if isinstance(displacement, Link) else None,
        culls,
        has_glass,
        shader if suits_cycles else None,
        volume if suits_cycles else None,
    )


def is_cut_out(alpha: Value) -> bool:
    """Whether a value is known to be always 0 or 1."""
    if not isinstance(alpha, Link):
        return alpha in (0.0, 1.0)
    if alpha.op.kind != "Math":
        return alpha.output == "Backfacing" or alpha.op.kind == "LightPath"
    operation = alpha.op.setting("operation")
    a, b = (alpha.op.inputs.get(name, 0.0) for name in ("Value", "Value_001"))
    keeps = operation == "MULTIPLY" or (operation, a) == ("SUBTRACT", 1.0) or (operation, b) == ("ADD", 0.0)
    return operation in ("GREATER_THAN", "LESS_THAN", "COMPARE") or (
        keeps and is_cut_out(a) and is_cut_out(b)
    )


def _output_node(tree: Any, engine: str) -> Any:
    """The engine's own, or else the other's."""
    own, other = ("CYCLES", "EEVEE") if engine == "CYCLES" else ("EEVEE", "CYCLES")
    return tree.get_output_node(own) or tree.get_output_node(other)


def _interior_tint(volume: Value | None) -> Value:
    """Coloured glass is often clear, around an absorbing volume. Its thickness is taken to be one unit."""
    if not (isinstance(volume, Link) and is_shader(volume) and {"Color", "Density"} <= set(volume.op.inputs)):
        return WHITE
    return mix(WHITE, volume.op.inputs["Color"], saturate(volume.op.inputs["Density"]))


def _gltf_occlusion(tree: Any, graph: GraphReader) -> Value:
    for node in tree.nodes:
        is_gltf = (
            node.type == "GROUP"
            and node.node_tree
            and node.node_tree.name.lower().startswith(_GLTF_OUTPUT_GROUPS)
        )
        if is_gltf and "Occlusion" in node.inputs:
            value = graph.arriving(node.inputs["Occlusion"])
            if value is not None and not is_shader(value):
                return channels(value)[0]  # of a colour, glTF takes the red
    return 1.0
