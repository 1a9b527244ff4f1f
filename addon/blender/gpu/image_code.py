"""The GLSL for an Image Texture node, and whether a mip level may serve it."""

import numpy as np
from bpy.types import ShaderNodeTexImage

from .. import colour_space
from ..materials.graph import Link, Op, Value, links_below
from ..scene.meshes import Attribute, attribute_of
from ..typed import expect, present
from . import formulas
from .body_writer import BodyWriter, glsl_bool
from .lookups import Lookup, image_problem
from .pool import DETAILS

_SHARP_NODES = ("ValToRGB", "MapRange", "RGBCurve", "FloatCurve", "Clamp", "Gamma", "TexImage")


def image_expression(writer: BodyWriter, link: Link) -> str:
    op, node = link.op, expect(link.op.node, ShaderNodeTexImage)
    problem = image_problem(node)
    if problem:
        raise writer.refusal(op, problem)
    uv, stretch = _uv_source(link)
    sharp = op in writer.sharp or uv is None or node.interpolation == "Closest"
    writer.reads_sharp_image |= sharp
    # A mip level would mix in the colour of texels that are cut away.
    alpha_used = Link(op, "Alpha", "VALUE") in writer.used
    exact = sharp or alpha_used or writer.material.surface.alpha != 1.0
    lookup = Lookup.of(node, uv, stretch, exact=exact, alpha_used=alpha_used)
    if writer.in_opacity:
        lookup = lookup.for_opacity(link.output)

    def sample() -> str:
        first = writer.inputs.add_rows([(0, 0, 0, 0)] * (1 if exact else DETAILS))
        writer.inputs.lookups[first] = lookup
        level = f"param({first})" if exact else f"param({first} + detail({writer.inputs.slot(uv)}))"
        vector = writer.value(op.inputs["Vector"]) if "Vector" in op.inputs else writer.attribute(uv)
        arguments = f"{level}, {vector}.xy, {node.extension}, {glsl_bool(node.interpolation == 'Closest')}"
        if lookup.channel is not None:
            return f"vec4(sample_channel({arguments}))"
        return f"sample_image({arguments}, {glsl_bool(lookup.alpha == 'weighted')})"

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


def _uv_source(link: Link) -> tuple[Attribute | None, float]:
    """The UV map behind an image node, if any, and how much fixed Mapping nodes stretch it."""
    stretch = 1.0
    vector = link.op.inputs.get("Vector", link)
    while isinstance(vector, Link) and vector.op.kind == "Mapping":
        inputs, mode = vector.op.inputs, vector.op.setting("vector_type")
        if mode == "NORMAL" or any(
            isinstance(inputs.get(name), Link) for name in ("Location", "Rotation", "Scale")
        ):
            return None, 1.0
        scale = np.asarray(inputs["Scale"]).tolist()
        stretch *= max(abs(scale[0] * scale[1]), 1e-12) ** (-0.5 if mode == "TEXTURE" else 0.5)
        vector = inputs["Vector"]
    is_uv = isinstance(vector, Link) and (
        vector is link or vector.output == "UV" or vector.op.kind == "Attribute"
    )
    return (attribute_of(vector) if is_uv and isinstance(vector, Link) else None), stretch
