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
api.bake(folder / "hemi", [root, *parts], layout="hemi", grid=16, quality="best", **both)
api.bake(folder / "full", [root, *parts], layout="full", grid=20, size=2560, fit="off", **both)
api.bake(folder / "plain", [root, *parts], layout="hemi", grid=2, size=32, fit="off", **both)

# One leaf material all over, which glows evenly: no map is needed for the glow.
leaf = bpy.data.materials.new("Leaf")
leaf.use_nodes = True
tree = leaf.node_tree
passing, glow, added = (
    tree.nodes.new(f"ShaderNode{kind}") for kind in ("BsdfTranslucent", "Emission", "AddShader")
)
glow.inputs["Color"].default_value, glow.inputs["Strength"].default_value = (1, 0.5, 0, 1), 2
for shader, socket in (
    (passing, added.inputs[0]),
    (glow, added.inputs[1]),
    (added, tree.nodes["Material Output"].inputs[0]),
):
    tree.links.new(shader.outputs[0], socket)
for part in parts:
    part.active_material = leaf
bpy.context.view_layer.update()
for kind, fit in (("ring", "on"), ("plain ring", "off")):
    ring = {"layout": "ring", "views": 4, "size": 32, "maps": ("translucency",), "fit": fit}
    api.bake(folder / kind, [root, *parts], **ring, **both)

for each in (root, *parts):
    bpy.data.objects.remove(each)
tree = bpy.context.view_layer.objects.active = models.leafy_tree()
bpy.context.view_layer.update()
np.save(folder / "leafy.npy", [vertex.co for vertex in tree.data.vertices])
api.bake(folder / "leafy", [tree], layout="hemi", grid=12, size=960, fit="off", **both | {"samples": 16})
