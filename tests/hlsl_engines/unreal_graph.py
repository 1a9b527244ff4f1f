"""Turn the meshes and materials of the stand-in editor into parts to draw."""

import re
from pathlib import Path
from string import Template

from .pictures import Part, compile_hlsl, load_texture
from .unreal_editor import kind_of, master_of, parameters_of


def unreal_parts(work, mesh, lod=0):
    sections = (mesh.state["last_lod"] if lod else mesh).state["sections"]
    materials = (mesh.state["materials"][slot] for slot in mesh.state["lods"][lod])
    return [_part(work, *pair) for pair in zip(sections, materials, strict=True)]


def _part(work, vertices, material):
    parameters = parameters_of(material)
    is_near = parameters.pop("NearMesh")
    textures = {name: each for name, each in parameters.items() if type(each).__name__ == "Texture2D"}
    values = {
        name: list(each.values.values()) if hasattr(each, "values") else each
        for name, each in parameters.items()
        if name not in textures
    }
    code = _material_hlsl(master_of(material), is_near, list(values), textures)
    return Part(
        lambda is_shadow_map: compile_hlsl(
            work, code, defines=(f"SHADOW_PASS={str(is_shadow_map).lower()}",)
        ),
        vertices,
        {f"{name}Texture": load_texture(t.state["file"], t.values["srgb"]) for name, t in textures.items()},
        values,
    )


class _Translation:
    """One stage's statements. A Custom node becomes a function whose parameters are its pins."""

    def __init__(self, declarations, is_near, value_names, textures):
        self.declarations, self.is_near, self.value_names = declarations, is_near, value_names
        self.textures, self.statements, self.values, self.interpolated = textures, [], {}, None

    def value(self, node, output=""):
        """Its type and its HLSL."""
        if node not in self.values:
            self.values[node] = self._translate(node, kind_of(node))
        found = self.values[node]
        return (found if isinstance(found, dict) else {"": found})[output]

    def _translate(self, node, kind):
        pins, properties = node.state["pins"], node.values
        if kind == "StaticSwitchParameter":
            return self.value(*pins[str(self.is_near)])
        if kind == "VertexInterpolator":
            self.interpolated = pins[""]
            return "float3", "input.custom"
        inputs = {pin: self.value(*link) for pin, link in pins.items()}
        code, name = {pin: text for pin, (_, text) in inputs.items()}, properties.get("parameter_name")
        match kind, properties.get("transform_source_type"):
            case "Custom", _:
                return self._call(properties, inputs)
            case "TextureObjectParameter", _:
                return "Texture2D", f"{self._texture(properties)}, {name}State"
            case "TextureSampleParameter2D", _:
                unpacked = " * 2.0 - 1.0" if properties["sampler_type"] == "SAMPLERTYPE_NORMAL" else ""
                return _colour(f"({self._texture(properties)}.Sample({name}State, uv){unpacked})")
            case "VectorParameter", _:
                return _colour(f"Values[{self.value_names.index(name)}]")
            case "ScalarParameter", _:
                return "float", f"Values[{self.value_names.index(name)}].x"
            case "PerInstanceCustomData", _:
                return "float", f"Own[{properties['data_index']}]"
            case "VertexColor", _:
                return _colour("input.paint")
            case "AppendVector", _:
                return "float4", f"float4({code['A']}, {code['B']})"
            case "Constant", _:
                return "float", str(float(properties["r"]))
            case "Constant3Vector", _:
                return "float3", f"float3{tuple(properties['constant'].values.values())[:3]}"
            case "Subtract", _:
                return "float3", f"({code['A']} - {code['B']})"
            case "ShadowReplace", _:
                return "float", f"(SHADOW_PASS ? {code['Shadow']} : {code['Default']})"
            case "Transform", "TRANSFORMSOURCE_INSTANCE":
                return "float3", f"ToWorld({code['']}, 0.0)"
            case "Transform", "TRANSFORMSOURCE_VIEW":
                return "float3", f"(Forward * {code['']}.z)"
            case "Transform", "TRANSFORMSOURCE_TANGENT":
                return "float3", f"(input.normal * {code['']}.z)"
            case "TransformPosition", "TRANSFORMPOSSOURCE_INSTANCE":
                return "float3", f"ToWorld({code['']}, 1.0)"
        return {
            # A shadow pass keeps the position of a camera that is somewhere else.
            "CameraPositionWS": ("float3", "(SHADOW_PASS ? -Eye : Eye)"),
            "WorldPosition": ("float3", "AtRest"),
            "TextureCoordinate": ("float2", "uv"),
            "Time": ("float", "Clock.x"),
            "TwoSidedSign": ("float", "(front || SHADOW_PASS ? 1.0 : -1.0)"),
        }[kind]

    def _texture(self, properties):
        """Unreal refuses a texture that does not suit the sampler."""
        name = properties["parameter_name"]
        for texture in (properties["texture"].values, self.textures[name].values):
            is_normal = texture["compression_settings"] == "TC_NORMALMAP"
            suited = "NORMAL" if is_normal else "COLOR" if texture["srgb"] else "LINEAR_COLOR"
            assert properties["sampler_type"] == f"SAMPLERTYPE_{suited}"
        self.declarations.append(f"Texture2D {name}Texture; SamplerState {name}State;")
        return f"{name}Texture"

    def _call(self, properties, inputs):
        name = properties["description"].replace(" ", "_")
        assert [pin.values["input_name"] for pin in properties["inputs"]] == list(inputs)
        outputs = {
            pin.values["output_name"]: pin.values["output_type"][5:].lower().removesuffix("1")
            for pin in properties["additional_outputs"]
        }
        parameters = [
            f"{kind} {pin}" + f", SamplerState {pin}Sampler" * (kind == "Texture2D")
            for pin, (kind, _) in inputs.items()
        ]
        parameters += [f"inout {kind} {pin}" for pin, kind in outputs.items()]
        # glslang forgets a function's return type after a local struct's methods, so the types move out.
        types, rest = properties["code"].split("Octaview ov;")
        # It also crashes where a method's only argument is a constructor.
        types = re.sub(r"(ov_\w+\()(float\d\()", r"\g<1>1.0 * \2", types)
        function = f"{types}\nfloat3 {name}({', '.join(parameters)}) {{\nOctaview ov;{rest}\n}}"
        self.declarations.append(re.sub(r"\b(Ov[A-Z]\w+|Octaview)\b", rf"{name}_\1", function))
        arguments = [*(text for _, text in inputs.values()), *outputs]
        self.statements += [f"{kind} {pin} = 0.0;" for pin, kind in outputs.items()]
        self.statements.append(f"float3 {name}_result = {name}({', '.join(arguments)});")
        return {"": ("float3", f"{name}_result"), **{pin: (kind, pin) for pin, kind in outputs.items()}}


def _colour(code):
    return {"": ("float3", f"{code}.rgb"), "A": ("float", f"{code}.a")}


def _material_hlsl(material, *instance):
    properties, pins = material.values, material.state["pins"]
    pins = pins["MaterialAttributes"][0].state["pins"] if properties["use_material_attributes"] else pins
    assert properties["blend_mode"] == "BLEND_MASKED" and not properties["tangent_space_normal"]
    declarations = [f"#define WANT_PIXEL_DEPTH_OFFSET {int('PixelDepthOffset' in pins)}"]
    vertex, pixel = (_Translation(declarations, *instance) for _ in range(2))
    values = {
        pin: (vertex if pin == "WorldPositionOffset" else pixel).value(*link)[1] for pin, link in pins.items()
    }
    return Template(Path(__file__).with_name("unreal_material.hlsl").read_text()).substitute(
        {"PixelDepthOffset": "0.0", **values},
        interpolated=vertex.value(*pixel.interpolated)[1] if pixel.interpolated else "moved",
        declarations="\n".join(declarations),
        vertex="\n".join(vertex.statements),
        pixel="\n".join(pixel.statements),
        clip_value=properties["opacity_mask_clip_value"],
    )
