"""A stand-in for the `unreal` module. It keeps what a script builds and turns a material into HLSL."""

import re
import runpy
import sys
from pathlib import Path
from string import Template
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

# Those of Unreal 5.6. Later versions add MP_MATERIAL_ATTRIBUTES.
PROPERTIES = "BASE_COLOR METALLIC ROUGHNESS NORMAL EMISSIVE_COLOR OPACITY_MASK SUBSURFACE_COLOR"
PROPERTIES += " AMBIENT_OCCLUSION WORLD_POSITION_OFFSET"


class Names(type):
    """Any capitalised attribute of a class is an enum member, whose value is its name."""

    def __getattr__(cls, name):
        if not name.isupper():
            raise AttributeError(name)
        return name


class Object(metaclass=Names):
    def __init__(self, **properties):
        self.pins = {}
        self.set_editor_properties(properties)

    def set_editor_properties(self, properties):
        vars(self).update(properties)

    def set_editor_property(self, name, value):
        setattr(self, name, value)

    def get_editor_property(self, name):
        return getattr(self, name)

    def get_name(self):
        return type(self).__name__

    get_path_name = get_name

    def get_objects(self):
        return self.result


class StaticMesh(Object):
    def __init__(self, **properties):
        super().__init__(
            **{"nanite": Object(enabled=False), "sizes": [1.0], "materials": [None], **properties}
        )

    def set_material(self, slot, material):
        self.materials[slot] = material

    def get_material(self, slot):
        return self.materials[slot]

    def get_bounds(self):
        return SimpleNamespace(sphere_radius=self.radius)

    def get_bounding_box(self):
        low, high = self.corners[:, :3].min(0), self.corners[:, :3].max(0)
        low, high = low - self.negative_bounds_extension, high + self.positive_bounds_extension
        return SimpleNamespace(
            min=np.rec.fromarrays(low, names="x,y,z"), max=np.rec.fromarrays(high, names="x,y,z")
        )


def read_obj(path):
    """Rows of position and UV, turned and with V flipped, as an importer is free to."""
    lines = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    v, vt = ([list(map(float, line[1:])) for line in lines if line[0] == key] for key in ("v", "vt"))
    faces = [corner.split("/") for line in lines if line[0] == "f" for corner in line[1:]]
    rows = np.array([[*v[int(a) - 1], *vt[int(b) - 1], 0] for a, b, _ in faces])
    return rows[:, [0, 2, 1, 3, 4, 5]] * (1, -1, 1, 1, -1, 1)


class Editor:
    """The module, and each of its libraries and subsystems."""

    StaticMesh = StaticMesh

    def __init__(self, attributes=True, refused_pin=None, selected=(), answer="YES"):
        self.assets, self.warnings = {}, []
        self.refused_pin, self.selected, self.answer = refused_pin, selected, answer
        members = [f"MP_{name}" for name in PROPERTIES.split() + ["MATERIAL_ATTRIBUTES"] * attributes]
        self.MaterialProperty = SimpleNamespace(
            **{name: name[3:].title().replace("_", "") for name in members}
        )
        self.EditorAssetLibrary = self.MaterialEditingLibrary = self.EditorUtilityLibrary = self
        self.AssetToolsHelpers = self.EditorDialog = self
        self.get_asset_tools = self.get_editor_subsystem = lambda *_: self
        self.Vector = lambda *parts: np.array(parts or (0, 0, 0), float)
        self.LinearColor = lambda *parts: parts[:3]
        self.log_warning = self.warnings.append
        self.does_asset_exist, self.load_asset = self.assets.__contains__, self.assets.get
        for name in (
            *("log", "save_directory", "layout_material_expressions", "recompile_material"),
            *("update_material_instance", "set_lod_build_settings", "remove_collisions"),
            "enable_section_collision",
        ):
            setattr(self, name, lambda *_: True)

    def __getattr__(self, name):
        if not name[0].isupper():
            raise AttributeError(name)
        setattr(self, name, Names(name, (Object,), {}))
        return getattr(self, name)

    def run(self, folder):
        with patch.dict(sys.modules, unreal=self):
            runpy.run_path(str(folder / "import_impostor.py"))
        return self

    def asset(self, prefix):
        (found,) = (asset for path, asset in self.assets.items() if Path(path).name.startswith(prefix))
        return found

    def get_selected_assets(self):
        return self.selected

    def show_message(self, *_):
        return self.answer

    def import_asset_tasks(self, tasks):
        for task in tasks:
            file = Path(task.filename)
            if file.suffix == ".obj":
                asset = StaticMesh(corners=read_obj(file), nanite=Object(enabled=True))
            else:
                asset = self.Texture2D(file=file)
            task.result = [asset] if file.exists() else []
            self.assets[f"{task.destination_path}/{file.stem}"] = asset

    def create_asset(self, name, folder, kind, factory):
        return self.assets.setdefault(f"{folder}/{name}", kind(nodes=[]))

    def get_num_material_expressions(self, material):
        return len(material.nodes)

    def delete_all_material_expressions(self, material):
        del material.nodes[::2]

    def create_material_expression(self, material, kind):
        material.nodes.append(kind(material=material))
        return material.nodes[-1]

    def connect_material_expressions(self, source, output, node, pin):
        node.pins[pin] = source, output
        return pin != self.refused_pin

    def connect_material_property(self, source, output, name):
        return self.connect_material_expressions(source, output, source.material, name)

    def set_material_instance_parent(self, instance, parent):
        instance.parent = parent

    def get_nanite_settings(self, mesh):
        return Object(enabled=mesh.nanite.enabled)

    def set_nanite_settings(self, mesh, settings, apply):
        mesh.nanite = settings

    def get_lod_build_settings(self, mesh, lod):
        return Object()

    def get_lod_screen_sizes(self, mesh):
        return mesh.sizes

    def set_lod_screen_sizes(self, mesh, sizes):
        mesh.sizes = sizes
        return len(sizes) == len(mesh.materials)

    def get_lod_material_slot(self, mesh, lod, section):
        return lod

    def set_lod_from_static_mesh(self, mesh, lod, source, source_lod, reuse_slots):
        mesh.materials[lod:] = source.materials
        return lod


class Translation:
    """One stage's statements. A Custom node becomes a function whose parameters are its pins."""

    def __init__(self, declarations):
        self.declarations, self.statements, self.values = declarations, [], {}
        self.interpolated = None

    def value(self, node, output=""):
        """Its type and its HLSL."""
        if node not in self.values:
            self.values[node] = self.translate(node, node.get_name().removeprefix("MaterialExpression"))
        return self.values[node][output] if isinstance(self.values[node], dict) else self.values[node]

    def translate(self, node, kind):
        if kind == "VertexInterpolator":
            self.interpolated = node.pins[""]
            return "float3", "input.custom"
        inputs = {pin: self.value(*link) for pin, link in node.pins.items()}
        code = {pin: text for pin, (_, text) in inputs.items()}
        match kind, getattr(node, "transform_source_type", None):
            case "Custom", _:
                return self.call(node, inputs)
            case "TextureObjectParameter", _:
                assert node.sampler_type == f"SAMPLERTYPE_{'' if node.texture.srgb else 'LINEAR_'}COLOR"
                name = f"{node.parameter_name}Texture"
                self.declarations.append(f"Texture2D {name}; SamplerState {name}State;")
                return "Texture2D", f"{name}, {name}State"
            case "Constant", _:
                return "float", str(node.r)
            case "ScalarParameter", _:
                return "float", "TestQuality" if node.parameter_name == "Quality" else str(node.default_value)
            case "Constant3Vector", _:
                return "float3", f"float3{node.constant}"
            case "Add" | "Subtract", _:
                return "float3", f"({code['A']} {'+' if kind == 'Add' else '-'} {code['B']})"
            case "ShadowReplace", _:
                return "float", f"(SHADOW_PASS ? {code['Shadow']} : {code['Default']})"
            case "Transform", "TRANSFORMSOURCE_INSTANCE":
                return "float3", f"ToWorld({code['']}, 0.0)"
            case "Transform", "TRANSFORMSOURCE_VIEW":
                return "float3", f"(Forward * {code['']}.z)"
            case "TransformPosition", "TRANSFORMPOSSOURCE_INSTANCE":
                return "float3", f"ToWorld({code['']}, 1.0)"
            case "CameraPositionWS", _:
                # A shadow pass keeps the position of a camera that is somewhere else.
                return "float3", "(SHADOW_PASS ? -Eye : Eye)"
            case "WorldPosition", _:
                return "float3", "AtRest"
            case "TextureCoordinate", _:
                return "float2", "uv.xy"
        raise NotImplementedError(kind)

    def call(self, node, inputs):
        name = node.description.replace(" ", "_")
        assert [pin.input_name for pin in node.inputs] == list(inputs)
        outputs = {
            pin.output_name: pin.output_type[5:].lower().removesuffix("1") for pin in node.additional_outputs
        }
        parameters = [
            f"{kind} {pin}" + f", SamplerState {pin}Sampler" * (kind == "Texture2D")
            for pin, (kind, _) in inputs.items()
        ]
        parameters += [f"inout {kind} {pin}" for pin, kind in outputs.items()]
        # glslang forgets a function's return type after a local struct's methods, so the types move out.
        types, rest = node.code.split("Octaview ov;")
        function = f"{types}\nfloat3 {name}({', '.join(parameters)}) {{\nOctaview ov;{rest}\n}}"
        self.declarations.append(re.sub(r"\b(Ov[A-Z]\w+|Octaview)\b", rf"{name}_\1", function))
        arguments = [*(text for _, text in inputs.values()), *outputs]
        self.statements += [f"{kind} {pin} = 0.0;" for pin, kind in outputs.items()]
        self.statements.append(f"float3 {name}_result = {name}({', '.join(arguments)});")
        return {"": ("float3", f"{name}_result"), **{pin: (kind, pin) for pin, kind in outputs.items()}}


def material_hlsl(material):
    pins = material.pins["MaterialAttributes"][0].pins if material.use_material_attributes else material.pins
    assert material.blend_mode == "BLEND_MASKED" and not material.tangent_space_normal
    declarations = [f"#define WANT_PIXEL_DEPTH_OFFSET {int('PixelDepthOffset' in pins)}"]
    vertex, pixel = Translation(declarations), Translation(declarations)
    values = {
        pin: (vertex if pin == "WorldPositionOffset" else pixel).value(*link)[1] for pin, link in pins.items()
    }
    return Template(Path(__file__).with_name("unreal_material.hlsl").read_text()).substitute(
        {"PixelDepthOffset": "0.0", **values},
        interpolated=vertex.value(*pixel.interpolated)[1],
        declarations="\n".join(declarations),
        vertex="\n".join(vertex.statements),
        pixel="\n".join(pixel.statements),
        clip_value=material.opacity_mask_clip_value,
    )
