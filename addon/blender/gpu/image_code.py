"""The GLSL for an Image Texture node, and whether a mip level may serve it."""

from dataclasses import replace

import numpy as np
from bpy.types import ShaderNodeTexImage

from ...atlas.maps import SAMPLED_MAPS
from .. import colour_space
from ..materials.graph import Link, Op, Value, links_below, op_of
from ..scene.meshes import Attribute, attribute_of
from ..typed import expect, present
from . import formulas
from .body_writer import BodyWriter, glsl_bool
from .lookups import Lookup, image_problem
from .masks import image_links, mask_of
from .pool import DETAILS

_SHARP_NODES = (
    *("ValToRGB", "MapRange", "RGBCurve", "FloatCurve", "Clamp", "Gamma"),
    *("TexImage", "Fresnel", "LayerWeight"),
)


def image_expression(writer: BodyWriter, link: Link) -> str:
    op, lookup = link.op, _exact_lookup(writer, link.op)
    lookup = lookup.for_opacity(link.output) if writer.in_opacity else _filtered(writer, op, lookup)
    uv, exact = lookup.uv, lookup.exact
    writer.reads_exact_image |= exact

    def sample() -> str:
        first = writer.inputs.add_rows([(0, 0, 0, 0)] * (1 if exact else DETAILS))
        writer.inputs.lookups[first] = lookup
        level = f"param({first})" if exact else f"param({first} + detail({writer.inputs.slot(uv)}))"
        vector = writer.value(op.inputs["Vector"]) if "Vector" in op.inputs else writer.attribute(uv)
        arguments = f"{level}, {vector}.xy, {lookup.extension}, {glsl_bool(lookup.is_closest)}"
        if lookup.channel is not None:
            return f"vec4(sample_channel({arguments}))"
        is_weighted = lookup.alpha == "weighted" or lookup.mask is not None
        return f"sample_image({arguments}, {glsl_bool(is_weighted)}, {glsl_bool(lookup.is_srgb)})"

    texel = writer.once((op, lookup), "vec4", sample)
    if link.output == "Alpha":
        return f"{texel}.a"
    colour = f"srgb_decode({texel}.rgb)" if lookup.is_srgb else f"{texel}.rgb"
    matrix = None if present(lookup.image.colorspace_settings).is_data else colour_space.from_rec709()
    if matrix is None:
        return colour
    return f"mat3({', '.join(map(writer.number, matrix.T))}) * {colour}"


def sharply_used(results: list[Value]) -> set[Op]:
    """The nodes that pass through a step or a steep curve, after which a blurred image gives a wrong mean."""
    ops = {link.op for link in links_below(*results)}
    sharp = [
        op
        for op in ops
        if op.kind in _SHARP_NODES or op.setting("operation", "ADD") not in formulas.GENTLE_OPERATIONS
    ]
    return {link.op for link in links_below(*(value for op in sharp for value in op.inputs.values()))}


def is_missing_alpha(value: Value) -> bool:
    """Whether it is the alpha of an image that has none, and so 1 everywhere."""
    while (op := op_of(value, "Math")) and (op.setting("operation"), op.inputs.get("Value_001")) == (
        "ADD",
        0.0,
    ):
        value = op.inputs["Value"]
    if not (op := op_of(value, "TexImage")) or value != _alpha_of(op):
        return False
    node = expect(op.node, ShaderNodeTexImage)
    if image_problem(node) or node.extension == "CLIP":
        return False
    return Lookup.of(node, None, 1.0, alpha_used=True).alpha == "ignored"


def _exact_lookup(writer: BodyWriter, op: Op) -> Lookup:
    if problem := image_problem(expect(op.node, ShaderNodeTexImage)):
        raise writer.refusal(op, problem)
    return lookup_of(op, alpha_used=_alpha_of(op) in writer.used)


def lookup_of(op: Op, *, alpha_used: bool) -> Lookup:
    """For an image node that has no `image_problem`."""
    uv, mappings = _placement(op)
    stretch = 1.0
    for mode, inputs in mappings:
        scale = np.asarray(inputs["Scale"]).tolist()
        stretch *= max(abs(scale[0] * scale[1]), 1e-12) ** (-0.5 if mode == "TEXTURE" else 0.5)
    return Lookup.of(expect(op.node, ShaderNodeTexImage), uv, stretch, alpha_used=alpha_used)


def _filtered(writer: BodyWriter, op: Op, lookup: Lookup) -> Lookup:
    """With mip levels, wherever they can give the mean of what shows."""
    if op in writer.sharp or lookup.uv is None or lookup.is_closest:
        return lookup
    surface = writer.material.surface
    cutters = {link.op for link in image_links(surface.alpha)}
    if not cutters:
        return replace(lookup, exact=lookup.alpha == "weighted")
    cutter, *others = cutters
    if others or _alpha_of(op) in links_below(*(surface.layer(name) for name in SAMPLED_MAPS)):
        return lookup
    cutting = _exact_lookup(writer, cutter)
    lines_up = _placement(cutter) == _placement(op) and cutting.extension == lookup.extension
    mask = mask_of(surface.alpha, cutting) if lines_up else None
    return replace(lookup, exact=mask is None, mask=mask)


def _alpha_of(op: Op) -> Link:
    return Link(op, "Alpha", "VALUE")


def _placement(op: Op) -> tuple[Attribute | None, list[tuple[str, dict[str, Value]]]]:
    """The UV map behind an image node, if any, and the type and inputs of the fixed Mapping nodes between."""
    mappings = []
    own = _alpha_of(op)
    source = op.inputs.get("Vector", own)
    while mapping := op_of(source, "Mapping"):
        mode, inputs = mapping.setting("vector_type"), dict(mapping.inputs)
        source = inputs.pop("Vector")
        if mode == "NORMAL" or any(isinstance(value, Link) for value in inputs.values()):
            return None, []
        mappings.append((mode, inputs))
    if isinstance(source, Link) and (source is own or source.output == "UV" or source.op.kind == "Attribute"):
        return attribute_of(source), mappings
    return None, []
