"""The impostor's material: plain nodes that trace each ray through the atlas."""

from functools import partial
from typing import NamedTuple

import bpy
from bpy.types import Material, NodeSocket

from ...atlas.quality import QUALITIES, Quality
from ...formats.impostor.sidecar import Sidecar
from .. import compat
from ..scratch import Scratch
from ..typed import present, untyped
from .controls import add_controls
from .main_light import main_light
from .node_groups import Struct, as_numeric, as_struct
from .playback import connect_origin
from .rays import rays
from .shading import Shading
from .spaces import world_normal
from .wiring import Feed, Wiring


class Look(NamedTuple):
    """What decides which nodes a material has."""

    quality: Quality
    emission: bool
    translucency: bool
    is_lit: bool = True  # else only its colours and mean normals are read

    @classmethod
    def of(cls, sidecar: Sidecar, quality: Quality) -> "Look":
        return cls(quality, sidecar.emits, sidecar.passes_light)


def empty_material(name: str, scratch: Scratch) -> Material:
    material = scratch.own(bpy.data.materials.new(name))
    compat.set_uses_nodes(material)
    present(material.node_tree).nodes.clear()
    untyped(material).cycles.emission_sampling = "NONE"
    material.surface_render_method, material.use_transparent_shadow = "DITHERED", True
    material.displacement_method = "BUMP"
    return material


def new_material(shading: Shading, look: Look, scratch: Scratch) -> Material:
    material = empty_material(shading.name, scratch)
    fill(material, shading, look)
    return material


def fill(material: Material, shading: Shading, look: Look) -> None:
    tree = present(material.node_tree)
    tree.nodes.clear()
    material.use_backface_culling = True  # or EEVEE would trace the far side too, only to hide it
    untyped(material).cycles.use_bump_map_correction = False  # it would darken the edge of the light
    _MaterialNodes(Wiring(tree), shading, look).build()
    connect_origin(tree)


def add_output(wire: Wiring, engine: str, hidden: NodeSocket, shader: NodeSocket, bump: NodeSocket) -> None:
    surface = wire.out("ShaderNodeMixShader", hidden, shader, wire.out("ShaderNodeBsdfTransparent"))
    inputs = {"Surface": surface, "Displacement": bump if engine == "CYCLES" else None}
    wire("ShaderNodeOutputMaterial", inputs=inputs, target=engine)


class _MaterialNodes:
    def __init__(self, wire: Wiring, shading: Shading, look: Look) -> None:
        self._wire, self._shading, self._look = wire, shading, look
        self._controls = add_controls(wire, shading).outputs
        self._ray = shading.call(wire, rays, self._controls["lean"]).outputs

    def build(self) -> None:
        wire, ray = self._wire, self._ray
        surface = self._sample(
            self._look.quality, ray["position_in_cycles" if self._look.is_lit else "position"]
        )
        in_cycles = self._shader(self._one_face(surface))
        if indirect := QUALITIES[self._look.quality].for_indirect_rays:
            cheaper = self._sample(indirect, ray["position_in_cycles"])
            in_cycles = wire.out(
                "ShaderNodeMixShader",
                ray["is_sharp"],
                self._shader(self._one_face(cheaper)),
                in_cycles,
            )
        in_eevee = self._shader(self._shadowed(self._sample(self._look.quality, ray["position"])))
        for engine, shader in (("EEVEE", in_eevee), ("CYCLES", in_cycles)):
            add_output(wire, engine, ray[f"hidden_in_{engine.lower()}"], shader, ray["bump"])
        wire.arrange()

    def _sample(self, quality: Quality, position: NodeSocket) -> Struct:
        level, ray = QUALITIES[quality], self._ray
        viewer = [ray["viewer"]] if level.takes_viewer else []
        call = partial(self._shading.groups.call, self._wire)
        surface = as_struct(call(level.function, position, ray["view"], *viewer))
        normal = call("ov_tilted_normal", surface["normal"], surface["flatness"], ray["tilt"])
        return surface | {"normal": as_numeric(normal)}

    def _one_face(self, surface: Struct) -> Struct:
        """Each of Cycles' samples meets one of the pixel's many faces, which glints as the mesh's would."""
        if not self._look.is_lit:
            return surface
        arguments = surface["normal"], surface["flatness"], self._ray["scatter"]
        normal = as_numeric(self._shading.groups.call(self._wire, "ov_one_normal", *arguments))
        return surface | {"normal": normal, "roughness": surface["own_roughness"]}

    def _shadowed(self, surface: Struct) -> Struct:
        """EEVEE shadows a mesh from lamps but not from the sky, so no darker colour is right for both."""
        wire, ray = self._wire, self._ray
        light = self._shading.call(wire, main_light, self._controls["shadow"]).outputs
        hit = [surface[field] for field in ("normal", "flatness", "height", "alpha")]
        arguments = (
            *hit,
            ray["position"],
            ray["view"],
            *light,
            wire.light_path("Is Shadow Ray"),
            surface["own_roughness"],
        )
        return surface | as_struct(self._shading.groups.call(wire, "ov_shadowed", *arguments))

    def _shader(self, surface: Struct) -> NodeSocket:
        wire, shading, look, controls = self._wire, self._shading, self._look, self._controls
        _, roughness, metallic = wire("ShaderNodeSeparateXYZ", surface["orm"]).outputs
        normal = shading.call(wire, world_normal, surface["normal"]).outputs[0]
        alpha = as_numeric(shading.groups.call(wire, "ov_opacity", surface["alpha"], controls["cutoff"]))
        albedo = surface["albedo"]
        if look.translucency:
            albedo = wire.vector("MAXIMUM", wire.vector("SUBTRACT", albedo, surface["translucency"]), 0.0)
        inputs: dict[str, Feed] = {
            "Base Color": wire.vector("MULTIPLY", albedo, controls["colour"]),
            "Roughness": surface.get("roughness", roughness),
            "Metallic": metallic,
            "Normal": normal,
            "Alpha": alpha,
            "Specular IOR Level": surface.get("specular"),
        }
        if look.emission:
            inputs["Emission Color"] = surface["emission"]
            inputs["Emission Strength"] = shading.sidecar.emission_factor
        lit = wire.out("ShaderNodeBsdfPrincipled", inputs=inputs)
        if not look.translucency:
            return lit
        passing = wire.vector("MULTIPLY", surface["translucency"], controls["colour"])
        glow = {"Color": wire.vector("SCALE", passing, alpha), "Normal": normal}
        return wire.out("ShaderNodeAddShader", lit, wire.out("ShaderNodeBsdfTranslucent", inputs=glow))
