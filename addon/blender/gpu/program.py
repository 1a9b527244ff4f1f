"""Compile a material's graph to GLSL.

Every number goes into a table of parameters, so materials of one shape share their code. The driver then
compiles less, and finds the shader of the last asset in its cache.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...atlas.maps import SAMPLED_MAPS
from .. import colour_space
from ..materials.graph import Link, Op, Value, is_triple, links_below
from ..materials.surface import Material, is_cut_out
from ..scene.meshes import NORMAL, POSITION, Attribute, attribute_of
from . import formulas
from .errors import Unsupported
from .tables import UNIFORM_ROWS, curve_table, ramp_table
from .textures import DETAILS, Lookup, Pool, image_problem

_SHARP_NODES = ("ValToRGB", "MapRange", "RGBCurve", "FloatCurve", "Clamp", "Gamma", "TexImage")


class Program:
    """`opacity` and `surface` are function bodies, over `parameters` and the mesh attributes in `slots`.

    `knows_viewer` says that the shader which calls `opacity` sets `g_to_viewer`.
    """

    def __init__(self, material: Material, origin: Sequence[float], *, knows_viewer: bool = False) -> None:
        if material.displacement is not None:
            raise Unsupported(f"material '{material.name}' uses displacement")
        self.material = material
        self.slots: list[Attribute] = []
        self.parameters: list[Sequence[float]] = []
        self.lookups: dict[int, Lookup] = {}  # by the first parameter that they fill
        self.shades_every_sample = False
        self._origin, self._knows_viewer = tuple(origin), knows_viewer
        self._used = set(material.links())
        surface = material.surface
        self.is_cut_out = is_cut_out(surface.alpha)

        self._begin(in_opacity=True, sharp=set(links_below(surface.alpha)))
        self.opacity = None if surface.alpha == 1.0 else self._body({"return": surface.alpha})
        self.opacity_slots, self.opacity_parameters = len(self.slots), len(self.parameters)
        if self.opacity_parameters > UNIFORM_ROWS:
            raise Unsupported(f"material '{material.name}' has too many ramps behind its alpha")

        results = {f"surface.{name} =": surface.layer(name) for name in SAMPLED_MAPS}
        self._begin(in_opacity=False, sharp=_sharply_used(list(results.values())))
        self.surface = self._body(results)

    def parameter_rows(self, pool: Pool) -> np.ndarray:
        """The parameters (rows, 4), with the places of the program's images in the pool filled in."""
        rows = np.array(self.parameters, np.float32).reshape(-1, 4)
        for first, lookup in self.lookups.items():
            rows[first:][: len(pool.levels[lookup])] = pool.levels[lookup]
        return rows

    def _begin(self, *, in_opacity: bool, sharp: set[Link]) -> None:
        self._in_opacity, self._sharp = in_opacity, {link.op for link in sharp}
        self._lines: list[str] = []
        self._names: dict[Any, str] = {}

    def _body(self, results: dict[str, Value]) -> str:
        try:
            endings = [
                f"{target} {self._value(value, triple=not self._in_opacity)};"
                for target, value in results.items()
            ]
        except RecursionError:
            raise Unsupported(f"material '{self.material.name}' has too long a chain of nodes") from None
        return "\n".join(self._lines + endings)

    def _value(self, value: Value, *, triple: bool = False) -> str:
        if not isinstance(value, Link):
            text = self._number(value)
        else:
            text = self._once(value, "vec3" if is_triple(value) else "float", lambda: self._output(value))
        return f"vec3({text})" if triple and not is_triple(value) else text

    def _once(self, key: Any, kind: str, expression: Callable[[], str]) -> str:
        if key not in self._names:
            text = expression()
            self._names[key] = f"v{len(self._lines)}"
            self._lines.append(f"{kind} {self._names[key]} = {text};")
        return self._names[key]

    def _number(self, value: Any) -> str:
        numbers = np.atleast_1d(value).tolist()
        return f"param({self._rows([[*numbers, 0, 0, 0][:4]])}).{'xyzw'[: len(numbers)]}"

    def _rows(self, rows: Any) -> int:
        self.parameters.extend(rows)
        return len(self.parameters) - len(rows)

    def _refuse(self, op: Op, detail: str = "") -> Unsupported:
        return Unsupported(f"material '{self.material.name}' uses the {op}{detail and f' ({detail})'}")

    def _fill(self, op: Op, formula: str | None, *, triple: bool = False, **aliases: str) -> str:
        """Put the op's inputs into a formula. An alias stands for an input's identifier, or for code."""
        if formula is None:
            raise self._refuse(op, "in this mode")
        program = self

        class Operands(dict):
            def __missing__(self, name: str) -> str:
                source = aliases.get(name, name)
                known = source in op.inputs
                self[name] = (
                    program._value(op.inputs[source], triple=triple and name in aliases) if known else source
                )
                return self[name]

        return formula.format_map(Operands())

    def _output(self, link: Link) -> str:
        op = link.op
        if op.kind in formulas.FIXED:
            return self._fill(op, formulas.FIXED[op.kind])
        if op.kind in formulas.SEPARATE:
            vector, outputs = formulas.SEPARATE[op.kind]
            conversion = {"HSV": "rgb_hsv", "HSL": "rgb_hsl"}.get(op.setting("mode"), "")
            return f"{conversion}({self._fill(op, vector)}).{'xyz'[outputs.index(link.output)]}"
        if op.kind not in _NODES or op.setting("from_instancer"):
            raise self._refuse(op)
        text = _NODES[op.kind](self, link)
        if text is None:
            raise self._refuse(op, f"its {link.output} output")
        return text

    def _slot(self, attribute: Attribute | None) -> int:
        assert attribute
        if attribute not in self.slots:
            self.slots.append(attribute)
        return self.slots.index(attribute)

    def _attribute(self, attribute: Attribute | None) -> str:
        slot = self._slot(attribute)
        return (
            f"a{slot}" if self._in_opacity else self._once(attribute, "vec4", lambda: f"interpolated({slot})")
        )

    def _math(self, link: Link) -> str:
        op = link.op
        text = self._fill(
            op, formulas.MATH.get(op.setting("operation")), a="Value", b="Value_001", c="Value_002"
        )
        return f"clamp({text}, 0.0, 1.0)" if op.setting("use_clamp") else text

    def _vector_math(self, link: Link) -> str:
        formula = formulas.VECTOR_MATH.get(link.op.setting("operation"))
        return self._fill(link.op, formula, triple=True, a="Vector", b="Vector_001", c="Vector_002")

    def _mix(self, link: Link) -> str:
        op = link.op
        kind = {"VALUE": "Float", "VECTOR": "Vector", "RGBA": "Color"}[link.type]
        a, b = ("Color1", "Color2") if op.kind == "MixRGB" else (f"A_{kind}", f"B_{kind}")
        factor = self._value(next(value for name, value in op.inputs.items() if name.startswith("Fac")))
        if op.setting("clamp_factor", True):
            factor = f"clamp({factor}, 0.0, 1.0)"
        blend = op.setting("blend_type") if kind == "Color" else "MIX"
        text = self._fill(op, formulas.BLEND.get(blend), a=a, b=b, t=factor)
        clamped = kind == "Color" and op.setting("clamp_result", op.setting("use_clamp"))
        return f"clamp({text}, 0.0, 1.0)" if clamped else text

    def _map_range(self, link: Link) -> str | None:
        op = link.op
        if link.output != "Result":
            return None
        bounds: dict[str, Any] = {"a": "From Min", "b": "From Max", "c": "To Min", "d": "To Max"}
        share = self._once(
            (op, "t"), "float", lambda: self._fill(op, "safe_over({Value} - {a}, {b} - {a})", **bounds)
        )
        result = f"mix({{c}}, {{d}}, {formulas.EASING[op.setting('interpolation_type')]})"
        if op.setting("clamp"):
            result = f"clamp({result}, min({{c}}, {{d}}), max({{c}}, {{d}}))"
        return self._fill(op, f"{{a}} == {{b}} ? 0.0 : {result}", t=share, **bounds)

    def _ramp(self, link: Link) -> str:
        op, ramp = link.op, link.op.node.color_ramp
        stepped = _bool(ramp.interpolation == "CONSTANT")
        colour = self._once(
            op, "vec4", lambda: self._fill(op, f"ramp({self._rows(ramp_table(ramp))}, {{Fac}}, {stepped})")
        )
        return colour + (".a" if link.output == "Alpha" else ".rgb")

    def _curves(self, link: Link) -> str:
        op = link.op
        first = self._rows(curve_table(op.node.mapping))
        if op.kind == "FloatCurve":
            return self._fill(op, f"mix({{Value}}, curve({first}, {{Value}}).r, {{Factor}})")
        channels = ", ".join(f"curve({first}, {{Color}}.{channel}).{channel}" for channel in "rgb")
        return self._fill(op, f"mix({{Color}}, vec3({channels}), {{Fac}})")

    def _mesh_attribute(self, link: Link) -> str | None:
        if link.op.setting("attribute_type", "GEOMETRY") != "GEOMETRY":
            return None
        value = self._attribute(attribute_of(link))
        return {"Alpha": f"{value}.a", "Fac": f"dot({value}.rgb, vec3(1.0 / 3.0))"}.get(
            link.output, f"{value}.rgb"
        )

    def _coordinates(self, link: Link) -> str | None:
        if link.output == "Object" and not link.op.setting("object"):
            return self._attribute(POSITION) + ".xyz"
        return self._mesh_attribute(link) if link.output == "UV" else None

    def _geometry(self, link: Link) -> str | None:
        if link.output == "Normal":
            return f"to_world_normal({self._attribute(NORMAL)}.xyz)"
        if link.output == "Position":
            from_origin = f"(vec4({self._attribute(POSITION)}.xyz, 1.0) * instance_matrix(g_instance)).xyz"
            return f"{from_origin} + {self._number(self._origin)}"
        if link.output == "Incoming" and (self._knows_viewer or not self._in_opacity):
            return "g_to_viewer"
        if link.output == "True Normal" and not self._in_opacity:
            return "face_normal()"
        return "float(g_backfacing)" if link.output == "Backfacing" else None

    def _object_info(self, link: Link) -> str | None:
        if link.output == "Location":
            return (
                f"(vec4(0.0, 0.0, 0.0, 1.0) * instance_matrix(g_instance)).xyz + {self._number(self._origin)}"
            )
        if link.output == "Material Index":
            return self._number(self.material.source.pass_index)
        row, part = {"Color": (3, "rgb"), "Alpha": (3, "a"), "Random": (4, "x"), "Object Index": (4, "y")}[
            link.output
        ]
        return f"instance_row(g_instance, {row}).{part}"

    def _light_path(self, link: Link) -> str | None:
        return self._number(float(link.output == "Is Camera Ray")) if link.output.startswith("Is ") else None

    def _normal_map(self, link: Link) -> str | None:
        op = link.op
        if self._in_opacity or op.setting("space") not in ("TANGENT", "OBJECT", "WORLD"):
            return None
        green = -1.0 if op.setting("convention") == "DIRECTX" else 1.0
        bent = self._fill(op, f"((2.0 * {{Color}} - 1.0) * {self._number((1.0, green, 1.0))})")
        normal, strength = self._attribute(NORMAL) + ".xyz", self._value(op.inputs["Strength"])
        if op.setting("space") == "TANGENT":
            return f"from_tangent_space({bent}, {strength}, {normal}, {self._slot(attribute_of(link))})"
        world = f"safe_unit({bent}) * (g_backfacing ? -1.0 : 1.0)"
        bent = world if op.setting("space") == "WORLD" else f"to_world_normal({bent})"
        return f"safe_unit(mix(to_world_normal({normal}), {bent}, max({strength}, 0.0)))"

    def _image(self, link: Link) -> str:
        op = link.op
        problem = image_problem(op.node)
        if problem:
            raise self._refuse(op, problem)
        uv, stretch = _uv_source(link)
        sharp = op in self._sharp or uv is None or op.node.interpolation == "Closest"
        self.shades_every_sample |= sharp and not self._in_opacity
        # A mip level would mix in the colour of texels that are cut away.
        alpha_used = Link(op, "Alpha", "VALUE") in self._used
        exact = sharp or alpha_used or self.material.surface.alpha != 1.0
        lookup = Lookup.of(op.node, uv, stretch, exact=exact, alpha_used=alpha_used)
        if self._in_opacity:
            lookup = lookup.for_opacity(link.output)

        def sample() -> str:
            first = self._rows(np.zeros((1 if exact else DETAILS, 4)))
            self.lookups[first] = lookup
            level = f"param({first})" if exact else f"param({first} + detail({self._slot(uv)}))"
            vector = self._value(op.inputs["Vector"]) if "Vector" in op.inputs else self._attribute(uv)
            arguments = (
                f"{level}, {vector}.xy, {op.node.extension}, {_bool(op.node.interpolation == 'Closest')}"
            )
            if lookup.channel is not None:
                return f"vec4(sample_channel({arguments}))"
            return f"sample_image({arguments}, {_bool(lookup.alpha == 'weighted')})"

        texel = self._once((op, lookup), "vec4", sample)
        if link.output == "Alpha":
            return f"{texel}.a"
        colour = f"srgb_decode({texel}.rgb)" if lookup.is_srgb else f"{texel}.rgb"
        matrix = None if op.node.image.colorspace_settings.is_data else colour_space.from_rec709()
        if matrix is None:
            return colour
        return f"mat3({', '.join(map(self._number, matrix.T))}) * {colour}"


_NODES: dict[str, Callable[[Program, Link], str | None]] = {
    "Math": Program._math,
    "VectorMath": Program._vector_math,
    "Mix": Program._mix,
    "MixRGB": Program._mix,
    "MapRange": Program._map_range,
    "ValToRGB": Program._ramp,
    "RGBCurve": Program._curves,
    "FloatCurve": Program._curves,
    "UVMap": Program._mesh_attribute,
    "VertexColor": Program._mesh_attribute,
    "Attribute": Program._mesh_attribute,
    "TexCoord": Program._coordinates,
    "NewGeometry": Program._geometry,
    "ObjectInfo": Program._object_info,
    "LightPath": Program._light_path,
    "NormalMap": Program._normal_map,
    "TexImage": Program._image,
    "Value": lambda program, link: program._number(link.op.node.outputs[0].default_value),
    "RGB": lambda program, link: program._number(link.op.node.outputs[0].default_value[:3]),
    "Mapping": lambda program, link: program._fill(link.op, formulas.MAPPING[link.op.node.vector_type]),
    "Clamp": lambda program, link: program._fill(link.op, formulas.CLAMP[link.op.node.clamp_type]),
    "RGBToBW": lambda program, link: program._fill(
        link.op, f"dot({{Color}}, {program._number(colour_space.luminance())})"
    ),
    "CombineColor": lambda program, link: program._fill(
        link.op,
        {"HSV": "hsv_rgb", "HSL": "hsl_rgb"}.get(link.op.node.mode, "") + "(vec3({Red}, {Green}, {Blue}))",
    ),
}


def _bool(value: bool) -> str:
    return "true" if value else "false"


def _sharply_used(results: list[Value]) -> set[Link]:
    """The links that pass through a step or a steep curve, after which a blurred image gives a wrong mean."""
    ops = {link.op for link in links_below(*results)}
    sharp = [
        op
        for op in ops
        if op.kind in _SHARP_NODES or op.setting("operation", "ADD") not in formulas.GENTLE_OPERATIONS
    ]
    return set(links_below(*(value for op in sharp for value in op.inputs.values())))


def _uv_source(link: Link) -> tuple[Attribute | None, float]:
    """The UV map behind an image node, if any, and how much fixed Mapping nodes stretch it."""
    stretch = 1.0
    vector = link.op.inputs.get("Vector", link)
    while isinstance(vector, Link) and vector.op.kind == "Mapping":
        inputs, mode = vector.op.inputs, vector.op.node.vector_type
        if mode == "NORMAL" or any(
            isinstance(inputs.get(name), Link) for name in ("Location", "Rotation", "Scale")
        ):
            return None, 1.0
        scale: Any = inputs["Scale"]
        stretch *= max(abs(scale[0] * scale[1]), 1e-12) ** (-0.5 if mode == "TEXTURE" else 0.5)
        vector = inputs["Vector"]
    is_uv = isinstance(vector, Link) and (
        vector is link or vector.output == "UV" or vector.op.kind == "Attribute"
    )
    return (attribute_of(vector) if is_uv and isinstance(vector, Link) else None), stretch
