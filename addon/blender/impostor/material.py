"""The impostor's material: plain nodes that trace each ray through the atlas."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import bpy
from bpy.types import Image, Material, NodeSocket, NodeTree

from ...atlas.maps import COVERAGE, SAMPLED_MAPS, alpha_gain
from ...atlas.quality import CHEAPEST_QUALITY, QUALITIES, Quality
from ...formats.impostor.sidecar import Sidecar
from ...shader.constants import constant_texel, sampling_constants
from ...shader.source import source
from .. import compat
from ..scratch import Scratch
from ..typed import present, untyped
from .applied_transforms import OFFSET_ATTRIBUTE, ROW_ATTRIBUTES
from .group_marks import new_group
from .node_groups import Lookup, NodeGroups, Struct, as_numeric, as_struct
from .node_maths import Numeric
from .shell import FLOOR_ATTRIBUTE
from .wiring import Feed, Wiring

TO_BAKE_SPACE, ROUGH_NORMAL = "to_bake_space", "ov_rough_normal"
_Space = Literal["WORLD", "OBJECT", "CAMERA"]
_VectorKind = Literal["POINT", "VECTOR", "NORMAL"]


class Look(NamedTuple):
    """What decides which nodes a material has."""

    quality: Quality
    emission: bool
    translucency: bool
    occlusion: bool
    is_current: bool = True  # the first release's materials ignore applied transforms, and have another bump

    @classmethod
    def of(cls, sidecar: Sidecar, quality: Quality) -> "Look":
        return cls(quality, sidecar.emits, sidecar.passes_light, bool(sidecar.occlusion))


class Shading:
    """The images and node groups of one bake, from which its materials are made."""

    def __init__(self, name: str, sidecar: Sidecar, images: Mapping[str, Image], scratch: Scratch) -> None:
        self.name, self.sidecar, self.images, self._scratch = name, sidecar, images, scratch
        lookups = {f"ov_{kind}": _lookup(kind, images.get(kind), sidecar) for kind in SAMPLED_MAPS}
        self.groups = NodeGroups(source(), name, sampling_constants(sidecar), lookups, scratch)

    def new_material(self, look: Look, scratch: Scratch) -> Material:
        material = scratch.own(bpy.data.materials.new(self.name))
        compat.set_uses_nodes(material)
        untyped(material).cycles.emission_sampling = "NONE"
        material.surface_render_method, material.use_transparent_shadow = "DITHERED", True
        material.displacement_method = "BUMP"
        self.fill(present(material.node_tree), look)
        return material

    def fill(self, tree: NodeTree, look: Look) -> None:
        tree.nodes.clear()
        _MaterialNodes(Wiring(tree), self, look).build()

    @cached_property
    def to_bake_space(self) -> NodeTree:
        """A group that undoes an applied transform for a point or a vector, and redoes it for a normal."""
        wire = new_group(self.name, TO_BAKE_SPACE, self._scratch)
        wire.add_socket("Vector", "INPUT", "Vector")
        for name in ("POINT", "VECTOR", "NORMAL"):
            wire.add_socket(name, "OUTPUT", "Vector")
        given = normal = wire.out("NodeGroupInput")
        *rows, offset = (
            wire("ShaderNodeAttribute", attribute_name=name).outputs["Vector"]
            for name in (*ROW_ATTRIBUTES, OFFSET_ATTRIBUTE)
        )
        change = wire.out("ShaderNodeCombineXYZ", *(wire.vector("DOT_PRODUCT", row, given) for row in rows))
        vector = wire.vector("ADD", given, change)
        for row, component in zip(rows, wire("ShaderNodeSeparateXYZ", given).outputs, strict=True):
            normal = wire.vector("MULTIPLY_ADD", row, component, normal)
        wire("NodeGroupOutput", wire.vector("ADD", vector, offset), vector, normal)
        wire.arrange()
        return wire.tree


def _lookup(kind: str, image: Image | None, sidecar: Sidecar) -> Lookup:
    def read(wire: Wiring, uv: Numeric) -> Struct:
        if image is None:
            *rgb, a = map(float, constant_texel(sidecar, kind))
            return {"rgb": tuple(rgb), "a": a}
        upwards = wire.vector("MULTIPLY_ADD", uv, (1.0, -1.0, 0.0), (0.0, 1.0, 0.0))
        colour, alpha = wire("ShaderNodeTexImage", upwards, image=image, extension="EXTEND").outputs
        if kind == COVERAGE.map and (gain := alpha_gain(sidecar.alpha)) != 1:
            alpha = wire.math("MULTIPLY_ADD", alpha, gain, 0.5 - gain / 2)
            alpha = wire.math("MINIMUM", wire.math("MAXIMUM", alpha, 0.0), 1.0)
        return {
            "rgb": wire.out("ShaderNodeCombineXYZ", *wire("ShaderNodeSeparateColor", colour).outputs),
            "a": alpha,
        }

    return read


class _MaterialNodes:
    def __init__(self, wire: Wiring, shading: Shading, look: Look) -> None:
        self._wire, self._shading, self._look = wire, shading, look
        self._groups, self._sidecar = shading.groups, shading.sidecar
        self._geometry = wire("ShaderNodeNewGeometry").outputs
        self._path = wire("ShaderNodeLightPath").outputs

    def build(self) -> None:
        wire, path, quality = self._wire, self._path, self._look.quality
        back, shadow = self._geometry["Backfacing"], path["Is Shadow Ray"]
        position = self._unit_point(self._geometry["Position"], "WORLD")
        towards = self._unit_vector(self._geometry["Incoming"], "WORLD")
        # Shadows want the cells on the light's side. In Cycles their rays come from the other.
        flip = wire.math("MULTIPLY_ADD", wire.math("GREATER_THAN", shadow, back), -2.0, 1.0)
        view = wire.vector("SCALE", towards, flip)
        shaded = self._shader(self._sample(quality, position, view))
        cheaper = shaded
        if indirect := QUALITIES[quality].for_indirect_rays:
            sharp = wire.math(
                "MAXIMUM",
                path["Is Camera Ray"],
                wire.math("MAXIMUM", path["Is Glossy Ray"], path["Is Singular Ray"]),
            )
            sharp = wire.math("GREATER_THAN", sharp, shadow)
            cheaper = wire.out(
                "ShaderNodeMixShader", sharp, self._shader(self._sample(indirect, position, view)), shaded
            )

        # A ray meets the shell once, from outside, and so leaves its own impostor unhindered. EEVEE draws
        # shadows from the light, and sees those same faces from behind.
        floor = wire("ShaderNodeAttribute", attribute_name=FLOOR_ATTRIBUTE).outputs["Fac"]
        unseen_floor = wire.math("GREATER_THAN", floor, shadow)
        wrong_side = wire.math("ABSOLUTE", wire.math("SUBTRACT", back, shadow))
        for engine, hidden, surface, bump in (
            ("EEVEE", wrong_side, shaded, None),
            ("CYCLES", back, cheaper, self._bump(view)),
        ):
            hidden = wire.math("MAXIMUM", hidden, unseen_floor)
            result = wire.out("ShaderNodeMixShader", hidden, surface, wire.out("ShaderNodeBsdfTransparent"))
            wire("ShaderNodeOutputMaterial", inputs={"Surface": result, "Displacement": bump}, target=engine)
        wire.arrange()

    def _transformed(self, vector: Numeric, kind: _VectorKind, start: _Space, end: _Space) -> NodeSocket:
        return self._wire.out(
            "ShaderNodeVectorTransform", vector, vector_type=kind, convert_from=start, convert_to=end
        )

    def _across_applied(self, vector: Numeric, kind: _VectorKind) -> Numeric:
        if not self._look.is_current:
            return vector
        return self._wire("ShaderNodeGroup", vector, node_tree=self._shading.to_bake_space).outputs[kind]

    def _world_normal(self, baked: Numeric) -> NodeSocket:
        return self._transformed(self._across_applied(baked, "NORMAL"), "NORMAL", "OBJECT", "WORLD")

    def _unit_point(self, point: Numeric, space: _Space) -> NodeSocket:
        local = self._across_applied(self._transformed(point, "POINT", space, "OBJECT"), "POINT")
        offset = self._wire.vector("SUBTRACT", local, tuple(self._sidecar.center))
        return self._wire.vector("SCALE", offset, 1 / self._sidecar.radius)

    def _unit_vector(self, vector: Numeric, space: _Space) -> NodeSocket:
        local = self._across_applied(self._transformed(vector, "VECTOR", space, "OBJECT"), "VECTOR")
        return self._wire.vector("NORMALIZE", local)

    def _sample(self, quality: Quality, position: NodeSocket, view: NodeSocket) -> Struct:
        level = QUALITIES[quality]
        viewer = [self._viewer(position, view)] if level.takes_viewer else []
        return as_struct(self._groups.call(self._wire, level.function, position, view, *viewer))

    def _viewer(self, position: NodeSocket, view: NodeSocket) -> NodeSocket:
        """From the centre to the camera for a ray that comes from there. Other rays keep their direction."""
        wire = self._wire
        camera = self._unit_point((0.0, 0.0, 0.0), "CAMERA")
        along = wire.vector("NORMALIZE", wire.vector("SUBTRACT", camera, position))
        from_camera = wire.math("LESS_THAN", wire.vector("DISTANCE", along, view), 3e-4)
        return wire.out(
            "ShaderNodeMix", from_camera, view, wire.vector("NORMALIZE", camera), data_type="VECTOR"
        )

    def _shader(self, surface: Struct) -> NodeSocket:
        wire, sidecar, look = self._wire, self._sidecar, self._look
        occlusion, roughness, metallic = wire("ShaderNodeSeparateXYZ", surface["orm"]).outputs
        normal = self._world_normal(surface["normal"])
        albedo, passing = surface["albedo"], surface["translucency"]
        if look.translucency:
            albedo = wire.vector("MAXIMUM", wire.vector("SUBTRACT", albedo, passing), 0.0)
        if look.occlusion:
            albedo, passing = (wire.vector("SCALE", colour, occlusion) for colour in (albedo, passing))
        inputs: dict[str, Feed] = {
            "Base Color": albedo,
            "Roughness": roughness,
            "Metallic": metallic,
            "Normal": normal,
        }
        if look.emission:
            inputs["Emission Color"] = surface["emission"]
            inputs["Emission Strength"] = sidecar.emission_factor
        lit = wire.out("ShaderNodeBsdfPrincipled", inputs={**inputs, "Alpha": surface["alpha"]})
        if not look.translucency:
            return lit
        glow = {"Color": wire.vector("SCALE", passing, surface["alpha"]), "Normal": normal}
        return wire.out("ShaderNodeAddShader", lit, wire.out("ShaderNodeBsdfTranslucent", inputs=glow))

    def _bump(self, view: NodeSocket) -> NodeSocket:
        """A slope that turns Cycles' idea of the surface to the baked normal.

        Cycles drops light from behind the shell's face, whatever the shader's normal, which would cut off a
        side-lit impostor along the shell's edges. Bump mapping moves Position but not Camera Data, so their
        difference is the step that it takes. It runs three times, so one read has to do.
        """
        wire, camera = self._wire, self._wire("ShaderNodeCameraData").outputs
        in_camera_space = wire.vector("SCALE", camera["View Vector"], camera["View Distance"])
        fixed = self._transformed(in_camera_space, "POINT", "CAMERA", "WORLD")
        position = self._unit_point(fixed, "WORLD")
        if self._look.is_current:
            baked = as_numeric(self._groups.call(wire, ROUGH_NORMAL, position, view))
        else:
            cheapest = QUALITIES[CHEAPEST_QUALITY].function
            baked = as_struct(self._groups.call(wire, cheapest, position, view, view))["normal"]
        face = self._geometry["True Normal"]
        normal = self._world_normal(baked)
        rise = wire.vector("DOT_PRODUCT", wire.vector("SUBTRACT", fixed, self._geometry["Position"]), normal)
        height = wire.math(
            "DIVIDE", rise, wire.math("MAXIMUM", wire.vector("DOT_PRODUCT", normal, face), 0.05)
        )
        return wire.vector("SCALE", face, height)
