"""The material as earlier releases built it, node for node. A stored one that equals it is unedited."""

from bpy.types import NodeSocket, NodeTree

from ...atlas.quality import Quality
from ..nodes import group_of, links_of
from . import rays
from .group_marks import function_in
from .material import Look, add_output
from .node_groups import Struct, as_numeric, as_struct
from .node_maths import Numeric
from .shading import Shading
from .spaces import Space, in_unit_space, transformed
from .wiring import Feed, Wiring

# A group that undoes an applied transform. The first release had none.
TO_BAKE_SPACE = "to_bake_space"


def fill_like(stored: NodeTree, tree: NodeTree, shading: Shading, look: Look) -> None:
    """As the release that made `stored` would have."""
    wire, sidecar = Wiring(tree), shading.sidecar
    applied = next((group_of(node) for node in stored.nodes if function_in(node) == TO_BAKE_SPACE), None)
    splits = [link.to_node for link in links_of(stored) if link.from_socket.name == "result orm"]
    occlusion = any(output.is_linked for node in splits for output in node.outputs[:1])

    def across(vector: Numeric, kind: str) -> Numeric:
        return wire("ShaderNodeGroup", vector, node_tree=applied).outputs[kind] if applied else vector

    def in_world(normal: Numeric) -> NodeSocket:
        return transformed(wire, across(normal, "NORMAL"), "NORMAL", "OBJECT", "WORLD")

    def unit_point(point: Numeric, space: Space) -> NodeSocket:
        return in_unit_space(
            wire, across(transformed(wire, point, "POINT", space, "OBJECT"), "POINT"), sidecar
        )

    def sample(quality: Quality, *arguments: NodeSocket) -> Struct:
        return as_struct(shading.groups.call(wire, f"ov_{quality}", *arguments))

    def shader(surface: Struct) -> NodeSocket:
        openness, roughness, metallic = wire("ShaderNodeSeparateXYZ", surface["orm"]).outputs
        normal = in_world(surface["normal"])
        albedo, passing = surface["albedo"], surface["translucency"]
        if look.translucency:
            albedo = wire.vector("MAXIMUM", wire.vector("SUBTRACT", albedo, passing), 0.0)
        if occlusion:
            albedo, passing = (wire.vector("SCALE", colour, openness) for colour in (albedo, passing))
        inputs: dict[str, Feed] = {"Base Color": albedo, "Roughness": roughness, "Metallic": metallic}
        inputs |= {"Normal": normal, "Alpha": surface["alpha"]}
        if look.emission:
            inputs |= {"Emission Color": surface["emission"], "Emission Strength": sidecar.emission_factor}
        lit = wire.out("ShaderNodeBsdfPrincipled", inputs=inputs)
        if not look.translucency:
            return lit
        glow = {"Color": wire.vector("SCALE", passing, surface["alpha"]), "Normal": normal}
        return wire.out("ShaderNodeAddShader", lit, wire.out("ShaderNodeBsdfTranslucent", inputs=glow))

    position = unit_point(wire.geometry("Position"), "WORLD")
    towards = across(transformed(wire, wire.geometry("Incoming"), "VECTOR", "WORLD", "OBJECT"), "VECTOR")
    view = wire.vector("SCALE", wire.vector("NORMALIZE", towards), rays.flip(wire))
    arguments = [position, view]
    if look.quality == "nearest":
        arguments.append(rays.viewer(wire, unit_point((0.0, 0.0, 0.0), "CAMERA"), position, view))
    shaders = dict.fromkeys(("EEVEE", "CYCLES"), shader(sample(look.quality, *arguments)))
    if look.quality == "best":
        is_sharp, cheaper = rays.is_sharp(wire), shader(sample("blend", position, view))
        shaders["CYCLES"] = wire.out("ShaderNodeMixShader", is_sharp, cheaper, shaders["CYCLES"])
    fixed = rays.unbumped_position(wire)
    if applied:
        rough = as_numeric(shading.groups.call(wire, "ov_rough_normal", unit_point(fixed, "WORLD"), view))
    else:
        rough = sample("nearest", unit_point(fixed, "WORLD"), view, view)["normal"]
    bump = rays.slope(wire, fixed, in_world(rough))
    for engine, hidden in rays.hidden(wire).items():
        add_output(wire, engine, hidden, shaders[engine], bump)
