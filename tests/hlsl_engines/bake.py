"""Run in Blender: bake the lopsided group for Unreal and Unity, and save its triangles as the truth."""

import runpy
import sys
from pathlib import Path

import bpy
import numpy as np

TESTS = Path(__file__).parents[1]
runpy.run_path(str(TESTS / "conftest.py"))
sys.path.append(str(TESTS))

import models  # noqa: E402
from octaview import api  # noqa: E402

folder, name = Path(sys.argv[-2]), sys.argv[-1]
bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.unit_settings.scale_length = 0.5
root, parts = models.lopsided_group()
glowing = parts[2].active_material.node_tree.nodes["Principled BSDF"].inputs
glowing["Emission Color"].default_value, glowing["Emission Strength"].default_value = (1, 0.5, 0, 1), 2
bpy.context.view_layer.objects.active = root
bpy.context.view_layer.update()

rows = []
for part in parts:
    inputs = part.active_material.node_tree.nodes["Principled BSDF"].inputs
    emission = (
        np.array(inputs["Emission Color"].default_value[:3]) * inputs["Emission Strength"].default_value
    )
    orm = (1, inputs["Roughness"].default_value, inputs["Metallic"].default_value)
    for triangle in part.data.loop_triangles:
        for index in triangle.vertices:
            place = part.matrix_world @ part.data.vertices[index].co - root.matrix_world.translation
            rows.append([*place, *inputs["Base Color"].default_value[:3], *orm, *emission])
np.save(folder / "mesh.npy", rows)

both = {"name": name, "target": ("unreal", "unity"), "samples": 4}
api.bake(folder / "hemi", [root, *parts], layout="hemi", **both)
api.bake(folder / "full", [root, *parts], layout="full", grid=20, size=2560, **both)
api.bake(folder / "ring", [root, *parts], layout="ring", views=4, size=32, maps=("translucency",), **both)
