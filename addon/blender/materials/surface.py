"""Reduce a material's shaders to the values that the maps hold."""

from dataclasses import dataclass, fields, replace
from typing import Any

from ...errors import OctaviewError
from .. import compat
from .graph import (
    GraphReader,
    Link,
    Op,
    Value,
    combine,
    is_zero,
    links_below,
    math,
    minus,
    mix,
    over,
    plus,
    saturate,
    times,
    vector_math,
)

BLACK = (0.0, 0.0, 0.0)
SHADING_NORMAL = Link(Op("NewGeometry"), "Normal", "VECTOR")
_METALS = ("BsdfMetallic", "BsdfAnisotropic", "BsdfGlossy")
_MATTE = ("BsdfDiffuse", "BsdfTranslucent", "SubsurfaceScattering", "BsdfToon", "BsdfSheen")
_GLTF_OUTPUT_GROUPS = ("gltf material output", "gltf settings")


@dataclass(frozen=True)
class Surface:
    """The defaults are what Blender shows where there is no material. All but alpha describe what is hit."""

    alpha: Value = 1.0
    albedo: Value = (0.8, 0.8, 0.8)
    normal: Value = SHADING_NORMAL
    occlusion: Value = 1.0
    roughness: Value = 0.5
    metallic: Value = 0.0
    emission: Value = BLACK
    translucency: Value = BLACK  # the part of the albedo that passes through

    def layer(self, name: str) -> Value:
        """The three values of one of the atlas's layers."""
        return (
            combine(self.occlusion, self.roughness, self.metallic) if name == "orm" else getattr(self, name)
        )

    def values(self) -> list[Value]:
        return [getattr(self, field.name) for field in fields(self)]


_NO_SHADER = Surface(albedo=BLACK, roughness=1.0)
_INVISIBLE = replace(_NO_SHADER, alpha=0.0)


@dataclass(frozen=True, eq=False)
class Material:
    source: Any  # the bpy material, or None for an empty slot
    surface: Surface
    displacement: Value | None = None
    culls: bool = False  # whether its back faces are not drawn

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
    if not compat.uses_nodes(material):
        colour = tuple(material.diffuse_color)[:3]
        return Material(
            material, Surface(albedo=colour, roughness=material.roughness, metallic=material.metallic)
        )
    output = material.node_tree.get_output_node("CYCLES") or material.node_tree.get_output_node("EEVEE")
    if output is None:
        return Material(material, _NO_SHADER)
    reader = GraphReader()
    shader, displacement = reader.read(output.inputs["Surface"]), reader.read(output.inputs["Displacement"])
    if shader is None and reader.read(output.inputs["Volume"]) is not None:
        return Material(material, _INVISIBLE)
    try:
        surface = _surface(shader)
        for op in (link.op for link in links_below(*surface.values()) if link.op.kind == "ShaderToRGB"):
            raise OctaviewError(
                f"the {op} makes its colour depend on the light. Connect a BSDF in its place."
            )
    except OctaviewError as error:
        raise OctaviewError(f"Material '{material.name}': {error}") from None
    for node in material.node_tree.nodes:
        is_gltf = (
            node.type == "GROUP"
            and node.node_tree
            and node.node_tree.name.lower().startswith(_GLTF_OUTPUT_GROUPS)
        )
        if is_gltf and "Occlusion" in node.inputs and node.inputs["Occlusion"].is_linked:
            surface = replace(surface, occlusion=reader.read(node.inputs["Occlusion"]) or 0.0)
    return Material(material, surface, displacement if isinstance(displacement, Link) else None)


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


def _surface(shader: Value | None) -> Surface:
    if shader is None:
        return _NO_SHADER
    if not isinstance(shader, Link) or shader.type != "SHADER":
        return replace(_NO_SHADER, emission=times(shader, (1.0, 1.0, 1.0)))
    kind, inputs = shader.op.kind, shader.op.inputs
    if kind in ("MixShader", "AddShader"):
        a, b = _surface(inputs.get("Shader")), _surface(inputs.get("Shader_001"))
        return _mixed(a, b, saturate(inputs["Fac"])) if kind == "MixShader" else _added(a, b)
    if kind == "BsdfTransparent":
        colour = inputs["Color"]
        clear = (
            vector_math("DOT_PRODUCT", colour, (1 / 3,) * 3) if isinstance(colour, Link) else _mean(colour)
        )
        return replace(_NO_SHADER, alpha=saturate(minus(1.0, clear)))
    if kind in ("Emission", "Background"):
        return replace(_NO_SHADER, emission=times(inputs["Color"], inputs["Strength"]))
    if kind in ("Holdout", "BsdfRayPortal") or "Volume" in kind:
        return _INVISIBLE
    albedo = (
        _hair_colour(shader.op)
        if kind == "BsdfHairPrincipled"
        else inputs.get("Base Color", inputs.get("Color"))
    )
    if albedo is None:
        raise OctaviewError(f"the {shader.op} has no base colour to bake. Connect a BSDF in its place.")
    return Surface(
        alpha=saturate(inputs.get("Alpha", 1.0)),
        albedo=albedo,
        normal=vector_math("NORMALIZE", inputs["Normal"])
        if not is_zero(inputs.get("Normal", BLACK))
        else SHADING_NORMAL,
        roughness=1.0 if kind in _MATTE else saturate(inputs.get("Roughness", 0.5)),
        metallic=saturate(inputs.get("Metallic", float(kind in _METALS))),
        emission=times(inputs.get("Emission Color", BLACK), inputs.get("Emission Strength", 0.0)),
        translucency=albedo if kind == "BsdfTranslucent" else BLACK,
    )


def _mean(colour: Any) -> float:
    return sum(colour) / 3


def _mixed(a: Surface, b: Surface, factor: Value) -> Surface:
    from_a, from_b = times(a.alpha, minus(1.0, factor)), times(b.alpha, factor)
    if is_zero(from_a) or is_zero(from_b):
        return replace(b if is_zero(from_a) else a, alpha=plus(from_a, from_b))
    alpha = mix(a.alpha, b.alpha, factor)
    share = factor if a.alpha == b.alpha else over(from_b, alpha)
    mixed = Surface(*(mix(x, y, share) for x, y in zip(a.values(), b.values(), strict=True)))
    return _with_finish(replace(mixed, alpha=alpha), a, b)


def _added(a: Surface, b: Surface) -> Surface:
    if {a.metallic, b.metallic} == {0.0, 1.0} and BLACK not in (a.albedo, b.albedo):
        # A Glossy BSDF on top of a diffuse one is its highlight, and no part of its colour.
        base, gloss = (a, b) if a.metallic == 0.0 else (b, a)
        return replace(base, roughness=gloss.roughness)
    halfway = _mixed(replace(a, alpha=1.0), replace(b, alpha=1.0), 0.5)
    # Transparencies add up, as Cycles counts them.
    alpha = (
        times(a.alpha, b.alpha) if 1.0 in (a.alpha, b.alpha) else saturate(minus(plus(a.alpha, b.alpha), 1.0))
    )
    sums = {name: plus(getattr(a, name), getattr(b, name)) for name in ("albedo", "emission", "translucency")}
    return replace(halfway, alpha=alpha, **sums)


def _with_finish(mixed: Surface, a: Surface, b: Surface) -> Surface:
    """A shader that only glows or lets light through has no say in roughness, metal or normal."""
    reflecting = [part for part in (a, b) if part.albedo is not BLACK and part.albedo != part.translucency]
    if len(reflecting) != 1:
        return mixed
    return replace(
        mixed, **{name: getattr(reflecting[0], name) for name in ("normal", "roughness", "metallic")}
    )


def _hair_colour(op: Op) -> Value:
    """The colour that an absorption gives, by the fit in Chiang et al. 2016 at a radial roughness of 0.3."""
    inputs = op.inputs
    if op.setting("parametrization") == "COLOR":
        return inputs["Color"]
    absorption = inputs.get("Absorption Coefficient", BLACK)
    if op.setting("parametrization") == "MELANIN":
        melanin = times(
            math("LOGARITHM", math("MAXIMUM", minus(1.0, inputs["Melanin"]), 1e-4), 2.718282), -1.0
        )
        absorption = times(
            mix((0.506, 0.841, 1.653), (0.343, 0.733, 1.924), inputs["Melanin Redness"]), melanin
        )
    parts = Op("SeparateXYZ", {"Vector": absorption})
    channels = (math("EXPONENT", times(math("SQRT", Link(parts, axis, "VALUE")), -5.888)) for axis in "XYZ")
    return times(combine(*channels), inputs.get("Tint", 1.0))
