"""A stand-in for Unreal's editor. It keeps what a script builds through the module `unreal`."""

import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from octaview.core.colour import linear_to_srgb
from octaview.formats.impostor.glb_reading import read_primitives

from .pictures import vertex_rows
from .unreal_module import Module
from .unreal_stubs import stub

# Their pins, where those are not just the first. A Custom node's are its `inputs`.
_PINS = {
    "Subtract": "A B",
    "AppendVector": "A B",
    "ShadowReplace": "Default Shadow",
    "StaticSwitchParameter": "True False",
    "MakeMaterialAttributes": "BaseColor Metallic Roughness EmissiveColor OpacityMask Normal "
    "WorldPositionOffset SubsurfaceColor AmbientOcclusion PixelDepthOffset",
}


def kind_of(node):
    return type(node).__name__.removeprefix("MaterialExpression")


def _read_obj(path):
    """Turned, and with V flipped, as an importer is free to."""
    lines = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    v, vt = (np.array([line[1:] for line in lines if line[0] == key], float) for key in ("v", "vt"))
    a, b, _ = np.array([each.split("/") for line in lines if line[0] == "f" for each in line[1:]], int).T - 1
    return [vertex_rows(v[a][:, [0, 2, 1]] * (1, -1, 1), vt[b] * (1, -1), [0, 0, 1], [1, 1, 1, 1])]


def _read_glb(path):
    sections = []
    for each in read_primitives(path):
        uvs = [0, 0] if each.uvs is None else each.uvs * (1, -1) + (0, 1)
        paint = np.ones((1, 4)) if each.colours is None else each.colours
        paint = np.hstack([linear_to_srgb(paint[:, :3]), paint[:, 3:]])
        rows = vertex_rows(each.positions * (100, -100, 100), uvs, each.normals * (1, -1, 1), paint)
        sections.append(rows[each.triangles[:, ::-1].ravel()])
    return sections


class Editor:
    """5.7 has no published stub. It is 5.6 with one more member of MaterialProperty."""

    def __init__(self, version="5.7", refused_pin=None, answers=("YES",)):
        added = ["MP_MATERIAL_ATTRIBUTES"] if version == "5.7" else []
        self.unreal = Module(stub("5.6" if added else version), self, added)
        self.assets, self.warnings, self.selected, self.compiled = {}, [], [], []
        self.refused_pin, self.answers = refused_pin, list(answers)
        self.log_warning, self.recompile_material = self.warnings.append, self.compiled.append
        self.does_asset_exist, self.load_asset = self.assets.__contains__, self.assets.get
        for name in (
            *("log", "save_directory", "layout_material_expressions", "update_material_instance"),
            *("set_lod_build_settings", "enable_section_collision", "enable_section_visible_in_ray_tracing"),
        ):
            setattr(self, name, lambda *_: True)

    def run(self, folder):
        with patch.dict(sys.modules, unreal=self.unreal):
            runpy.run_path(str(folder / "import_impostor.py"))
        return self

    def all(self, pattern):
        return [asset for path, asset in self.assets.items() if Path(path).match(pattern)]

    def asset(self, pattern):
        (found,) = self.all(pattern)
        return found

    def select_mesh(self, radius, sizes, nanite=False):
        mesh = self._asset("StaticMesh", "/Game/Mine")
        lods = [[0] for _ in sizes]
        mesh.state |= {
            "radius": radius,
            "sizes": sizes,
            "lods": lods,
            "materials": ["bark"],
            "nanite": nanite,
        }
        self.selected = [mesh]
        return mesh.state

    def _asset(self, kind, path):
        asset = self.assets.setdefault(path, self.unreal.make(kind))
        asset.state = {"path": path, "nodes": [], "pins": {}, "tags": {}, "parameters": {}} | asset.state
        return asset

    def get_asset_tools(self):
        return self.unreal.AssetTools()

    def get_editor_subsystem(self, kind):
        return kind()

    def get_selected_assets(self):
        return self.selected

    def show_message(self, title, message, kind):
        return getattr(self.unreal.AppReturnType, self.answers.pop(0) if kind == "YES_NO" else "OK")

    def get_name(self, thing):
        return Path(repr(thing)).name

    def get_path_name(self, thing):
        return repr(thing)

    def get_metadata_tag(self, asset, tag):
        return asset.state["tags"].get(tag, "")

    def set_metadata_tag(self, asset, tag, value):
        asset.state["tags"][tag] = value

    def add_pipeline(self, options, pipeline):
        options.state["pipeline"] = pipeline

    def import_asset_tasks(self, tasks):
        for task in tasks:
            file = Path(task.values["filename"])
            reader = {".obj": _read_obj, ".glb": _read_glb}.get(file.suffix)
            asset = self._asset(
                "StaticMesh" if reader else "Texture2D", f"{task.values['destination_path']}/{file.stem}"
            )
            task.state["objects"], state = [asset] * file.exists(), asset.state
            state["file"] = file
            if reader:  # a second import replaces only the first LOD
                state |= {"sections": reader(file), "nanite": True, "hulls": state.get("hulls") or 1}
                slots = list(range(len(state["sections"])))
                state["lods"] = [slots, *state.get("lods", [])[1:]]
                state |= {
                    "sizes": state.get("sizes", [1.0]),
                    "materials": state.get("materials", [None] * len(slots)),
                }

    def get_objects(self, task):
        return task.state["objects"]

    def create_asset(self, name, folder, kind, factory):
        assert type(factory).__name__.startswith(kind.__name__)
        return self._asset(kind.__name__, f"{folder}/{name}")

    def get_num_material_expressions(self, material):
        return len(material.state["nodes"])

    def delete_all_material_expressions(self, material):
        del material.state["nodes"][::2]

    def create_material_expression(self, material, kind):
        node = kind()
        node.state = {"material": material, "pins": {}}
        material.state["nodes"].append(node)
        return node

    def connect_material_expressions(self, source, output, node, pin):
        node.state["pins"][pin] = source, output
        pins = [each.values["input_name"] for each in node.values.get("inputs", ())]
        return pin != self.refused_pin and pin in (pins or _PINS.get(kind_of(node), "").split(" "))

    def connect_material_property(self, source, output, member):
        pin = member[3:].title().replace("_", "")
        source.state["material"].state["pins"][pin] = source, output
        return pin != self.refused_pin

    def set_material_instance_parent(self, instance, parent):
        instance.state["parent"] = parent

    def _set_parameter(self, instance, name, value):
        assert name in {node.values.get("parameter_name") for node in master_of(instance).state["nodes"]}
        instance.state["parameters"][name] = value
        return False

    set_material_instance_scalar_parameter_value = set_material_instance_vector_parameter_value = (
        _set_parameter
    )
    set_material_instance_texture_parameter_value = _set_parameter
    set_material_instance_static_switch_parameter_value = _set_parameter

    def set_material(self, mesh, slot, material):
        mesh.state["materials"][slot] = material

    def get_material(self, mesh, slot):
        return mesh.state["materials"][slot]

    def get_num_sections(self, mesh, lod):
        return len(mesh.state["lods"][lod])

    def get_bounding_box(self, mesh):
        points = np.vstack(mesh.state["sections"])[:, 0, :3]
        below, above = (
            np.array(
                list(mesh.values.get(f"{side}_bounds_extension", self.unreal.Vector()).values.values()) or 0
            )
            for side in ("negative", "positive")
        )
        low, high = (
            self.unreal.Vector(*map(float, p)) for p in (points.min(0) - below, points.max(0) + above)
        )
        return self.unreal.make("Box", min=low, max=high)

    def get_bounds(self, mesh):
        radius = (
            mesh.state.get("radius")
            or np.linalg.norm(np.ptp(np.vstack(mesh.state["sections"])[:, 0], axis=0)) / 2
        )
        return self.unreal.make("BoxSphereBounds", sphere_radius=float(radius))

    def get_nanite_settings(self, mesh):
        return self.unreal.make("MeshNaniteSettings", enabled=mesh.state["nanite"])

    def set_nanite_settings(self, mesh, settings, apply):
        mesh.state["nanite"] = settings.values["enabled"]

    def get_simple_collision_count(self, mesh):
        return 0

    def get_convex_collision_count(self, mesh):
        return mesh.state["hulls"]

    def remove_collisions(self, mesh):
        mesh.state["hulls"] = 0

    def get_lod_build_settings(self, mesh, lod):
        return self.unreal.MeshBuildSettings()

    def get_lod_screen_sizes(self, mesh):
        return mesh.state["sizes"]

    def set_lod_screen_sizes(self, mesh, sizes):
        mesh.state["sizes"] = sizes
        return len(sizes) == len(mesh.state["lods"])

    def get_lod_material_slot(self, mesh, lod, section):
        return mesh.state["lods"][lod][section]

    def set_lod_from_static_mesh(self, mesh, lod, source, source_lod, reuse_slots):
        materials, (material,) = mesh.state["materials"], source.state["materials"]
        materials += [material] * (material not in materials)
        mesh.state["lods"][lod:] = [[materials.index(material)]]
        mesh.state["last_lod"] = source
        return lod


def master_of(material):
    return master_of(material.state["parent"]) if "parent" in material.state else material


def parameters_of(material):
    """The master's defaults, under what each instance overrides."""
    if "parent" in material.state:
        return parameters_of(material.state["parent"]) | material.state["parameters"]
    named = (node.values for node in material.state["nodes"] if "parameter_name" in node.values)
    return {each["parameter_name"]: each.get("texture", each.get("default_value")) for each in named}
