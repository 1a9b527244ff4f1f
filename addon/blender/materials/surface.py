"""Read a material as a render engine shows it."""

from dataclasses import dataclass

import bpy
from bpy.types import ShaderNodeTree

from .. import compat
from ..nodes import group_of
from ..typed import numbers, present
from .graph import GraphReader, Link, Value, channels, is_shader, links_below, mix, op_of, saturate
from .mixing import INVISIBLE, WHITE, Surface
from .shaders import ShaderReader

_GLTF_OUTPUT_GROUPS = ("gltf material output", "gltf settings")


@dataclass(frozen=True, eq=False)
class ReducedMaterial:
    """A Blender material as the maps see it."""

    source: bpy.types.Material | None  # None for an empty slot
    surface: Surface
    displacement: Value | None = None
    culls: bool = False  # whether its back faces are not drawn
    solid: Surface | None = None  # if it has glass: the surface with that glass opaque
    shader: Value | None = None  # the user's own, where Cycles shows it as the surface has it
    volume: Value | None = None

    @property
    def name(self) -> str:
        return self.source.name if self.source else "(none)"

    @property
    def has_glass(self) -> bool:
        return self.solid is not None

    @property
    def moves_geometry(self) -> bool:
        return self.displacement is not None and present(self.source).displacement_method != "BUMP"

    def links(self) -> list[Link]:
        solid = self.solid.values() if self.solid else []
        return list(links_below(*self.surface.values(), *solid, self.displacement or 0.0))


def read_material(material: bpy.types.Material | None, engine: str) -> ReducedMaterial:
    """As a scene with that render engine shows it."""
    if material is None:
        return ReducedMaterial(None, Surface())
    culls = engine != "CYCLES" and material.use_backface_culling
    colour = numbers(material.diffuse_color)[:3]
    tree, graph = material.node_tree, GraphReader()
    ends = _ends(tree, engine, graph) if tree and compat.uses_nodes(material) else None
    if tree is None or ends is None:
        displayed = Surface(albedo=colour, roughness=material.roughness, metallic=material.metallic)
        return ReducedMaterial(material, displayed, culls=culls)
    shader, volume, displacement = ends
    if shader is None and volume is not None:
        return ReducedMaterial(material, INVISIBLE, volume=volume)
    occlusion, interior = _gltf_occlusion(tree, graph), _interior_tint(volume)
    clear = ShaderReader(colour, interior, solid_glass=False)
    surface, solid = clear.read(shader, occlusion), None
    if clear.glass_count:
        solid = ShaderReader(colour, interior, solid_glass=True).read(shader, occlusion)
    if solid or not _suits_cycles(shader):
        shader = volume = None
    return ReducedMaterial(
        material,
        surface,
        displacement if isinstance(displacement, Link) else None,
        culls,
        solid,
        shader,
        volume,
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


def _ends(tree: ShaderNodeTree, engine: str, graph: GraphReader) -> list[Value | None] | None:
    """The surface, volume and displacement: of the engine's output, the other's, or a shader left loose."""
    cycles, eevee = tree.get_output_node("CYCLES"), tree.get_output_node("EEVEE")
    if output := (cycles or eevee) if engine == "CYCLES" else (eevee or cycles):
        return [graph.read(output.inputs[name]) for name in ("Surface", "Volume", "Displacement")]
    loose = [s for node in tree.nodes for s in node.outputs if s.type == "SHADER" and not s.is_linked]
    return [graph.output(loose[-1]), None, None] if loose else None


def _suits_cycles(shader: Value | None) -> bool:
    """Cycles draws some nodes black, and gives no coverage to what is added to a Transparent BSDF."""
    ops = {link.op for link in links_below(shader or 0.0)}
    terms = (term for op in ops if op.kind == "AddShader" for term in op.inputs.values())
    return not (
        any(op.kind in ("ShaderToRGB", "EeveeSpecular", "NodeUndefined") for op in ops)
        or any(op_of(term, "BsdfTransparent") for term in terms)
    )


def _interior_tint(volume: Value | None) -> Value:
    """Coloured glass is often clear, around an absorbing volume. Its thickness is taken to be one unit."""
    if not (isinstance(volume, Link) and is_shader(volume) and {"Color", "Density"} <= set(volume.op.inputs)):
        return WHITE
    return mix(WHITE, volume.op.inputs["Color"], saturate(volume.op.inputs["Density"]))


def _gltf_occlusion(tree: ShaderNodeTree, graph: GraphReader) -> Value:
    for node in tree.nodes:
        group = group_of(node) if node.type == "GROUP" else None
        is_gltf = group and group.name.lower().startswith(_GLTF_OUTPUT_GROUPS)
        if is_gltf and "Occlusion" in node.inputs:
            value = graph.arriving(node.inputs["Occlusion"])
            if value is not None and not is_shader(value):
                return channels(value)[0]  # of a colour, glTF takes the red
    return 1.0
