"""The GLSL expression for each kind of shader node. A translator gives None for an output that it lacks."""

from collections.abc import Callable

from bpy.types import ShaderNodeValToRGB

from .. import colour_space
from ..materials.graph import Link
from ..materials.mixing import SHADING_NORMAL
from ..scene.meshes import NORMAL, POSITION, SWATCH_PLACE, attribute_of
from ..typed import expect, present, untyped
from . import formulas
from .body_writer import BodyWriter, glsl_bool
from .image_code import image_expression
from .tables import curve_table, ramp_table


def node_expression(writer: BodyWriter, link: Link) -> str:
    """Raises Unsupported for what only Cycles can do."""
    op = link.op
    if op.kind in formulas.FIXED:
        return writer.fill(op, formulas.FIXED[op.kind])
    if op.kind in formulas.SEPARATE:
        vector, outputs = formulas.SEPARATE[op.kind]
        conversion = {"HSV": "rgb_hsv", "HSL": "rgb_hsl"}.get(op.setting("mode"), "")
        return f"{conversion}({writer.fill(op, vector)}).{'xyz'[outputs.index(link.output)]}"
    if op.kind not in _NODES or op.setting("from_instancer"):
        raise writer.refusal(op)
    text = _NODES[op.kind](writer, link)
    if text is None:
        raise writer.refusal(op, f"its {link.output} output")
    return text


def _math(writer: BodyWriter, link: Link) -> str:
    op = link.op
    text = writer.fill(
        op, formulas.MATH.get(op.setting("operation")), a="Value", b="Value_001", c="Value_002"
    )
    return f"clamp({text}, 0.0, 1.0)" if op.setting("use_clamp") else text


def _vector_math(writer: BodyWriter, link: Link) -> str:
    formula = formulas.VECTOR_MATH.get(link.op.setting("operation"))
    return writer.fill(link.op, formula, triple=True, a="Vector", b="Vector_001", c="Vector_002")


def _mix(writer: BodyWriter, link: Link) -> str:
    op = link.op
    kind = {"VALUE": "Float", "VECTOR": "Vector", "RGBA": "Color"}[link.type]
    a, b = ("Color1", "Color2") if op.kind == "MixRGB" else (f"A_{kind}", f"B_{kind}")
    factor = writer.value(next(value for name, value in op.inputs.items() if name.startswith("Fac")))
    if op.setting("clamp_factor", True):
        factor = f"clamp({factor}, 0.0, 1.0)"
    blend = op.setting("blend_type") if kind == "Color" else "MIX"
    text = writer.fill(op, formulas.BLEND.get(blend), a=a, b=b, t=factor)
    clamped = kind == "Color" and op.setting("clamp_result", op.setting("use_clamp"))
    return f"clamp({text}, 0.0, 1.0)" if clamped else text


def _map_range(writer: BodyWriter, link: Link) -> str | None:
    op = link.op
    if link.output != "Result":
        return None

    def fill(formula: str, **aliases: str) -> str:
        bounds = {"a": "From Min", "b": "From Max", "c": "To Min", "d": "To Max"}
        return writer.fill(op, formula, triple=False, **bounds, **aliases)

    share = writer.once((op, "t"), "float", lambda: fill("safe_over({Value} - {a}, {b} - {a})"))
    result = f"mix({{c}}, {{d}}, {formulas.EASING[op.setting('interpolation_type')]})"
    if op.setting("clamp"):
        result = f"clamp({result}, min({{c}}, {{d}}), max({{c}}, {{d}}))"
    return fill(f"{{a}} == {{b}} ? 0.0 : {result}", t=share)


def _ramp(writer: BodyWriter, link: Link) -> str:
    op, ramp = link.op, present(expect(link.op.node, ShaderNodeValToRGB).color_ramp)
    stepped = glsl_bool(ramp.interpolation == "CONSTANT")
    colour = writer.once(
        op,
        "vec4",
        lambda: writer.fill(op, f"ramp({writer.inputs.add_rows(ramp_table(ramp))}, {{Fac}}, {stepped})"),
    )
    return colour + (".a" if link.output == "Alpha" else ".rgb")


def _curves(writer: BodyWriter, link: Link) -> str:
    op = link.op
    first = writer.inputs.add_rows(curve_table(op.setting("mapping")))
    if op.kind == "FloatCurve":
        return writer.fill(op, f"mix({{Value}}, curve({first}, {{Value}}).r, {{Factor}})")
    channels = ", ".join(f"curve({first}, {{Color}}.{channel}).{channel}" for channel in "rgb")
    return writer.fill(op, f"mix({{Color}}, vec3({channels}), {{Fac}})")


def _mesh_attribute(writer: BodyWriter, link: Link) -> str | None:
    if link.op.setting("attribute_type", "GEOMETRY") != "GEOMETRY":
        return None
    value = writer.attribute(attribute_of(link))
    return {"Alpha": f"{value}.a", "Fac": f"dot({value}.rgb, vec3(1.0 / 3.0))"}.get(
        link.output, f"{value}.rgb"
    )


def _coordinates(writer: BodyWriter, link: Link) -> str | None:
    if link.output == "Object" and not link.op.setting("object"):
        return writer.attribute(POSITION) + ".xyz"
    return _mesh_attribute(writer, link) if link.output == "UV" else None


def _geometry(writer: BodyWriter, link: Link) -> str | None:
    if link.output == "Normal":
        return f"to_world_normal({writer.attribute(NORMAL)}.xyz)"
    if link.output == "Position":
        from_origin = f"(vec4({writer.attribute(POSITION)}.xyz, 1.0) * instance_matrix(g_instance)).xyz"
        return f"{from_origin} + {writer.number(writer.origin)}"
    if link.output == "Incoming" and writer.knows_viewer:
        return "g_to_viewer"
    if link.output == "True Normal" and not writer.in_opacity:
        return "face_normal()"
    return "float(g_backfacing)" if link.output == "Backfacing" else None


def _object_info(writer: BodyWriter, link: Link) -> str | None:
    if link.output == "Location":
        return (
            f"(vec4(0.0, 0.0, 0.0, 1.0) * instance_matrix(g_instance)).xyz + {writer.number(writer.origin)}"
        )
    if link.output == "Material Index":
        return writer.number(present(writer.material.source).pass_index)
    row, channels = {"Color": (3, "rgb"), "Alpha": (3, "a"), "Random": (4, "x"), "Object Index": (4, "y")}[
        link.output
    ]
    return f"instance_row(g_instance, {row}).{channels}"


def _light_path(writer: BodyWriter, link: Link) -> str | None:
    return writer.number(float(link.output == "Is Camera Ray")) if link.output.startswith("Is ") else None


def _normal_map(writer: BodyWriter, link: Link) -> str | None:
    op = link.op
    if writer.in_opacity or op.setting("space") not in ("TANGENT", "OBJECT", "WORLD"):
        return None
    green = -1.0 if op.setting("convention") == "DIRECTX" else 1.0
    bent = writer.fill(op, f"((2.0 * {{Color}} - 1.0) * {writer.number((1.0, green, 1.0))})")
    normal, strength = writer.attribute(NORMAL) + ".xyz", writer.value(op.inputs["Strength"])
    if op.setting("space") == "TANGENT":
        return f"from_tangent_space({bent}, {strength}, {normal}, {writer.inputs.slot(attribute_of(link))})"
    world = f"safe_unit({bent}) * (g_backfacing ? -1.0 : 1.0)"
    bent = world if op.setting("space") == "WORLD" else f"to_world_normal({bent})"
    return f"safe_unit(mix(to_world_normal({normal}), {bent}, max({strength}, 0.0)))"


def _fresnel(writer: BodyWriter, link: Link) -> str | None:
    op = link.op
    if not writer.knows_viewer:
        return None
    cosine = f"abs(dot(g_to_viewer, {writer.value(op.inputs.get('Normal', SHADING_NORMAL))}))"
    return writer.fill(
        op, formulas.VIEWING["Fresnel node" if op.kind == "Fresnel" else link.output], c=cosine
    )


def _swatch(writer: BodyWriter, link: Link) -> str:
    """See `bake.raster.swatches`, whose shaders supply the function."""
    layout = writer.number(link.op.setting("layout"))
    return f"swatch({writer.attribute(SWATCH_PLACE)}, {layout}, {glsl_bool(link.op.setting('is_exact'))})"


_NODES: dict[str, Callable[[BodyWriter, Link], str | None]] = {
    "Math": _math,
    "VectorMath": _vector_math,
    "Mix": _mix,
    "MixRGB": _mix,
    "MapRange": _map_range,
    "ValToRGB": _ramp,
    "RGBCurve": _curves,
    "FloatCurve": _curves,
    "UVMap": _mesh_attribute,
    "VertexColor": _mesh_attribute,
    "Attribute": _mesh_attribute,
    "TexCoord": _coordinates,
    "NewGeometry": _geometry,
    "ObjectInfo": _object_info,
    "LightPath": _light_path,
    "NormalMap": _normal_map,
    "Fresnel": _fresnel,
    "LayerWeight": _fresnel,
    "Swatch": _swatch,
    "TexImage": image_expression,
    "Value": lambda writer, link: writer.number(untyped(link.op.node).outputs[0].default_value),
    "RGB": lambda writer, link: writer.number(untyped(link.op.node).outputs[0].default_value[:3]),
    "Mapping": lambda writer, link: writer.fill(link.op, formulas.MAPPING[link.op.setting("vector_type")]),
    "Clamp": lambda writer, link: writer.fill(link.op, formulas.CLAMP[link.op.setting("clamp_type")]),
    "RGBToBW": lambda writer, link: writer.fill(
        link.op, f"dot({{Color}}, {writer.number(colour_space.luminance())})"
    ),
    "CombineColor": lambda writer, link: writer.fill(
        link.op,
        {"HSV": "hsv_rgb", "HSL": "hsl_rgb"}.get(link.op.setting("mode"), "")
        + "(vec3({Red}, {Green}, {Blue}))",
    ),
}
