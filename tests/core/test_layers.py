"""Imports point down the list only, and never from one product to the other."""

import ast
import sys
from functools import cache
from pathlib import Path

import pytest

ADDON = Path(__file__).parents[2] / "addon"
# Rooms on one line do not import each other. A module is in the room with the longest name that fits.
FLOORS = [
    ["ui"],
    ["cli"],
    ["api"],
    ["targets", "batch"],
    ["blender.screen", "blender.bake"],
    ["blender.impostor"],
    ["blender.gpu"],
    ["blender.scene"],
    ["blender.materials"],
    ["blender"],
    ["shader"],
    ["formats"],
    ["settings"],
    ["files", "workers"],
    ["core"],
    ["atlas"],
    ["errors", "steps"],
]
FLOOR_OF = {room: floor for floor, rooms in enumerate(FLOORS) for room in rooms}
PRODUCTS = {
    "screen": (
        *("ui.screen", "cli.screen", "api.screen", "blender.screen"),
        *("formats.screen", "formats.screen_settings", "core.screen"),
        *("cli.dataset", "settings.dataset"),
    ),
    "impostor": (
        *("ui.impostor", "cli.bake", "cli.batch_progress", "cli.check", "cli.export"),
        *("api.impostor", "targets", "batch", "shader"),
        *("blender.bake", "blender.impostor", "formats.impostor", "core.impostor", "core.octahedral"),
        *("settings.bake", "settings.batch", "settings.check", "settings.presets"),
        *(
            "cli.batches",
            "cli.sprites",
            "core.sprites",
            "formats.sprites",
            "settings.motion",
            "settings.sprites",
        ),
        # Not the table of maps: the materials, which both products compile, are worked out map by map.
        *("atlas.clips", "atlas.layout", "atlas.packed", "atlas.quality", "atlas.sheet"),
    ),
}
# These put the two products together.
FRONT_DOORS = (
    "ui",
    "cli.main",
    "cli.demo",
    "cli.doctor",
    "ui.doctor",
    "api",
    "api.demo",
    "api.diagnosis",
    "api.public",
    "core",
)
# What a panel needs besides the API: the settings that it shows, and how a job reports.
FOR_THE_UI = ("ui", "cli.main", "api", "settings", "atlas", "formats.screen_settings", "errors", "steps")
WITH_BLENDER = ("ui", "cli", "api", "blender")
SHIPPED_WITH_BLENDER = {
    *("bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "imbuf"),
    *("io_scene_fbx", "pxr"),
}


def name_of(path):
    return ".".join(path.relative_to(ADDON).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in ADDON.rglob("*.py") if path.parent != ADDON}
MODULES = {name: path for name, path in MODULES.items() if not name.startswith("launcher")}


def is_in(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def room(module):
    return max((name for name in FLOOR_OF if is_in(module, name)), key=len)


def product(module):
    return next((name for name, packages in PRODUCTS.items() if is_in(module, *packages)), None)


@cache
def imports(module):
    """Our own modules, and other packages."""
    own, others, path = set(), set(), MODULES[module]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            others.update(alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            others.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = [*path.parents[node.level - 1].relative_to(ADDON).parts, *filter(None, [node.module])]
            for full in (".".join([*base, alias.name]) for alias in node.names):
                own.add(full if full in MODULES else ".".join(base))
    return own, others - sys.stdlib_module_names


def offences(is_allowed):
    return sorted(f"{a} imports {b}" for a in MODULES for b in imports(a)[0] if not is_allowed(a, b))


def test_imports_point_down():
    assert offences(lambda a, b: room(a) == room(b) or FLOOR_OF[room(a)] < FLOOR_OF[room(b)]) == []


def test_neither_product_imports_the_other():
    """Nor does what they share import either, or a product reach the other through a front door."""

    def is_allowed(a, b):
        return a in FRONT_DOORS or (product(b) in (None, product(a)) and b not in FRONT_DOORS)

    assert offences(is_allowed) == []


def test_panels_and_commands_reach_blender_through_the_api():
    assert offences(lambda a, b: not is_in(a, "ui") or is_in(b, *FOR_THE_UI)) == []
    assert offences(lambda a, b: not (is_in(a, "cli") and is_in(b, "blender"))) == []


def test_the_core_imports_nothing_else_of_ours_but_the_atlas_tables():
    assert offences(lambda a, b: not is_in(a, "core") or is_in(b, "core", "atlas")) == []


def test_the_atlas_tables_import_the_standard_library_alone():
    assert offences(lambda a, b: not is_in(a, "atlas") or is_in(b, "atlas")) == []
    assert not any(imports(module)[1] for module in MODULES if is_in(module, "atlas"))


@pytest.mark.parametrize("floor", [room for room in FLOOR_OF if room not in ("errors", "steps")])
def test_other_packages(floor):
    for module in (module for module in MODULES if room(module) == floor):
        allowed = {"numpy", *(SHIPPED_WITH_BLENDER if is_in(module, *WITH_BLENDER) else ())}
        assert imports(module)[1] <= allowed, module
