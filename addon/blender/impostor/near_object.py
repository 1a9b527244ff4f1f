"""An object from the near mesh, whose materials take the impostor's controls and fade out as it fades in."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, NodeSocket, Object

from ...formats.impostor.glb import Look, Primitive, Slot
from ..arrays import write_array
from ..scratch import Scratch
from ..typed import present, untyped
from .controls import add_controls, follow_controls
from .fading import add_fade
from .material import empty_material
from .shading import Shading
from .wiring import Feed, Wiring

_COLOURS = "Color"
_FOLLOWED_CONTROLS = ("tint", "variation", "brightness", "alpha_cutoff")


class NearObjects:
    """Those of one file, which share the images that they have in common."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._images: dict[tuple[bytes, bool], Image] = {}

    def new(self, name: str, primitives: Sequence[Primitive], shading: Shading, leader: Material) -> Object:
        """`leader` is the impostor's material."""
        mesh = self._scratch.own(bpy.data.meshes.new(name))
        for primitive in primitives:
            look = primitive.look
            material = empty_material(look.name, self._scratch)
            _fill(material, look, {slot: self._image(look, slot) for slot in look.textures}, shading)
            add_fade(material)
            follow_controls(material, leader, _FOLLOWED_CONTROLS)
            mesh.materials.append(material)
        _shape(mesh, primitives)
        return self._scratch.own(bpy.data.objects.new(name, mesh))

    def _image(self, look: Look, slot: Slot) -> Image:
        key = data, is_colour = look.textures[slot].data, slot in ("albedo", "emission")
        if key not in self._images:
            image = self._images[key] = self._scratch.own(bpy.data.images.new(f"{look.name} {slot}", 1, 1))
            untyped(image).pack(data=data, data_len=len(data))
            image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
            untyped(image.colorspace_settings).name = "sRGB" if is_colour else "Non-Color"
        return self._images[key]


def _shape(mesh: Mesh, primitives: Sequence[Primitive]) -> None:
    def gathered(field: str, width: int) -> np.ndarray:
        parts = ((getattr(each, field), len(each.positions)) for each in primitives)
        return np.concatenate(
            [np.ones((count, width)) if part is None else part for part, count in parts], dtype=np.float32
        )

    firsts = np.cumsum([0, *(len(each.positions) for each in primitives[:-1])])
    corners = np.concatenate(
        [each.triangles + first for each, first in zip(primitives, firsts, strict=True)], dtype=np.int32
    )
    slots = np.repeat(
        np.arange(len(primitives), dtype=np.int32), [len(each.triangles) for each in primitives]
    )
    positions = gathered("positions", 3)
    mesh.vertices.add(len(positions))
    mesh.loops.add(corners.size)
    mesh.polygons.add(len(corners))
    write_array(mesh.vertices, "co", positions)
    write_array(mesh.loops, "vertex_index", corners)
    write_array(mesh.polygons, "loop_start", np.arange(0, corners.size, 3, dtype=np.int32))
    write_array(mesh.polygons, "material_index", slots)
    write_array(untyped(mesh.uv_layers.new()).uv, "vector", gathered("uvs", 2)[corners])
    colours = mesh.color_attributes.new(_COLOURS, "FLOAT_COLOR", "POINT")
    write_array(untyped(colours).data, "color", gathered("colours", 4))
    mesh.validate()
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices(gathered("normals", 3).tolist())  # quicker than an array


def _fill(material: Material, look: Look, images: Mapping[Slot, Image], shading: Shading) -> None:
    wire = Wiring(present(material.node_tree))
    controls = add_controls(wire, shading).outputs

    def read(slot: Slot) -> Sequence[Feed]:
        """Its colour and alpha."""
        texture = look.textures.get(slot)
        if texture is None:
            return 1.0, 1.0
        image, between = images[slot], "Closest" if texture.is_closest else "Linear"
        return list(
            wire("ShaderNodeTexImage", image=image, extension=texture.wrap, interpolation=between).outputs
        )

    def times(a: Feed, b: Feed) -> NodeSocket:
        return wire.vector("MULTIPLY", a, b)

    (picture, opacity), painted = read("albedo"), wire("ShaderNodeVertexColor", layer_name=_COLOURS).outputs
    colour = times(picture, controls["colour"])
    _, roughness, metallic = wire("ShaderNodeSeparateXYZ", read("finish")[0]).outputs
    normal = None
    if "normal" in look.textures:
        normal = wire.out(
            "ShaderNodeNormalMap", inputs={"Strength": look.normal_strength, "Color": read("normal")[0]}
        )
    inputs: dict[str, Feed] = {
        "Base Color": times(
            times(colour, painted["Color"]), tuple(part * (1 - look.translucency) for part in look.albedo)
        ),
        "Roughness": wire.math("MULTIPLY", roughness, look.roughness),
        "Metallic": wire.math("MULTIPLY", metallic, look.metallic),
        "Normal": normal,
    }
    if max(look.emission):
        inputs |= {
            "Emission Color": times(read("emission")[0], tuple(look.emission)),
            "Emission Strength": 1.0,
        }
        untyped(material).cycles.emission_sampling = "AUTO"
    shader = wire.out("ShaderNodeBsdfPrincipled", inputs=inputs)
    if look.translucency:
        passing = times(colour, tuple(part * look.translucency for part in look.translucent_colour))
        shader = wire.out(
            "ShaderNodeAddShader", shader, wire.out("ShaderNodeBsdfTranslucent", passing, normal)
        )

    alpha: Feed = 1.0
    if look.alpha_mode != "OPAQUE":
        stored = wire.math("MULTIPLY", wire.math("MULTIPLY", opacity, painted["Alpha"]), look.alpha)
        shifted = wire.math("SUBTRACT", stored, wire.math("SUBTRACT", controls["cutoff"], 0.5))
        alpha = wire.math("MULTIPLY", shifted, wire.math("GREATER_THAN", stored, 0.0))
    if look.alpha_mode == "MASK":
        alpha = wire.math("GREATER_THAN", alpha, look.cutoff)
    if not look.two_sided:  # Cycles culls nothing
        material.use_backface_culling = True
        is_back = wire.math("GREATER_THAN", wire.geometry("Backfacing"), wire.light_path("Is Shadow Ray"))
        alpha = wire.math("MULTIPLY", alpha, wire.math("SUBTRACT", 1.0, is_back))
    wire(
        "ShaderNodeOutputMaterial",
        wire.out("ShaderNodeMixShader", alpha, wire.out("ShaderNodeBsdfTransparent"), shader),
    )
    wire.arrange()
