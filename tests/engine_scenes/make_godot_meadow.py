"""Runs in Blender: bakes a leafy tree and a cone as the set `meadow`, and plain `Crates` with occlusion."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

folder = Path(sys.argv[-1])
bpy.ops.wm.read_homefile(use_empty=True)
models.leafy_tree()
bpy.data.images["Image"].pack()
models.add("cone", (0, 0, 1), models.paint((0.6, 0.05, 0.05))).name = "Cone"
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "plants.blend"))
options = {"target": ["godot"], "samples": 4}
api.bake_library(
    folder / "plants.blend", folder, share="meadow", per="object", grid=7, size=448, jobs=1, **options
)

bpy.ops.wm.read_homefile(use_empty=True)
for height, scale in ((1, (1, 1, 1)), (2.2, (2, 2, 0.2))):
    models.add("cube", (0, 0, height), models.paint((0.1, 0.2, 0.7)), scale=scale)
bpy.context.view_layer.update()
api.bake(folder, name="Crates", grid=4, size=256, fit="off", maps=["occlusion"], **options)
