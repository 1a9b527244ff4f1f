"""Imports point down the list only."""

import ast
import sys
from pathlib import Path

import pytest

ADDON = Path(__file__).parents[2] / "addon"
LAYERS = ["ui", "cli", "api", "targets", "blender", "formats", "core"]
WITHOUT_BLENDER = {"core": {"numpy"}, "formats": {"numpy"}, "targets": {"numpy"}}
SHIPPED_WITH_BLENDER = {
    "numpy",
    "bpy",
    "bpy_extras",
    "bmesh",
    "mathutils",
    "gpu",
    "gpu_extras",
    "blf",
    "imbuf",
    "io_scene_fbx",
    "pxr",
}


def imports(path):
    """Our own top-level names, and other packages."""
    own, others = set(), set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            others.update(alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            others.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom) and path.parents[node.level - 1] == ADDON:
            own.update([node.module.split(".")[0]] if node.module else (alias.name for alias in node.names))
    return own, others - sys.stdlib_module_names


@pytest.mark.parametrize("layer", LAYERS)
def test_imports(layer):
    below = {*LAYERS[LAYERS.index(layer) :], *(() if layer == "core" else ("errors", "steps"))}
    for path in (ADDON / layer).rglob("*.py"):
        own, others = imports(path)
        assert own <= below, path
        assert others <= WITHOUT_BLENDER.get(layer, SHIPPED_WITH_BLENDER), path
