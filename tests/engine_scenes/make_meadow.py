"""Runs in Blender: writes a coarse shared set, and plain bakes of an opaque and a translucent tree."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

SPECIES = {
    "blocks": lambda: models.lopsided_group((0, 0, 0)),
    "ball": lambda: models.add(
        "sphere", (0, 0, 1), models.paint((0.7, 0.5, 0.1), Roughness=0.8), smooth=True
    ),
}
PLAIN = {"target": ["threejs"], "fit": "off"}


def translucent(nodes):
    colour = nodes.TexImage(image=models.leaf_image(colour=(0.45, 0.65, 0.25)))
    leaf = nodes.MixShader(0.5, nodes.BsdfDiffuse(colour), nodes.BsdfTranslucent(colour))
    alpha = nodes.Math(colour.node.outputs["Alpha"], 0.5, operation="GREATER_THAN")
    return nodes.MixShader(alpha, nodes.BsdfTransparent(), leaf)


folder = Path(sys.argv[-1])
(folder / "sources").mkdir()
for name, make in SPECIES.items():
    bpy.ops.wm.read_homefile(use_empty=True)
    make()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"sources/{name}.blend"))
api.bake_library(folder / "sources", folder, share="set", target=["threejs"], memory=0.1, grid=4, size=160)

bpy.ops.wm.read_homefile(use_empty=True)
tree = models.leafy_tree()
api.bake(folder, name="tree", grid=10, size=1280, **PLAIN)
tree.data.materials[0] = models.material(translucent)
api.bake(folder, name="foliage", maps=["occlusion", "translucency"], grid=6, size=384, samples=4, **PLAIN)

bpy.ops.wm.read_homefile(use_empty=True)
models.round_normals(models.leafy_tree(), (0, 0, 2.7))
api.bake(folder, name="crown", grid=8, size=384, samples=8, **PLAIN)

bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_monkey_add()
bpy.context.object.data.shade_smooth()
bpy.context.object.data.materials.append(models.paint((0.05, 0.04, 0.03), Roughness=0.4))
api.bake(folder, name="glossy", grid=10, size=1280, samples=4, **PLAIN)
