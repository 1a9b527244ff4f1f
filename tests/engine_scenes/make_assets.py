"""Runs in Blender: writes an asymmetric model as glTF, and its impostor as fitted hemi and plain full."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

folder = Path(sys.argv[-1])
bpy.ops.wm.read_homefile(use_empty=True)
root, parts = models.lopsided_group((0, 0, 0))
parts[1].data.materials[0] = models.paint((0.1, 0.6, 0.2))
parts[1].scale.x *= -1  # instanced meshes cannot be mirrored
bpy.ops.export_scene.gltf(filepath=str(folder / "model.glb"))
for layout, name, fit in (("hemi", "<i>$a #1 50% 나무", "on"), ("full", "plain", "off")):
    baked = api.bake(
        folder / "bakes", name=name, layout=layout, grid=14, size=1400, fit=fit, target=["godot", "threejs"]
    )
    for target in ("godot", "threejs"):
        (folder / target).mkdir(exist_ok=True)
        (baked.path.parent / target).rename(folder / target / layout)
