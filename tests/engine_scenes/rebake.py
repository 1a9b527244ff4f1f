"""Runs in Blender: bakes a small grey cube plainly, or with `large` fits a larger glowing cone."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

size, name, *folders = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_homefile(use_empty=True)
if size == "large":
    glowing = models.paint((0.1, 0.1, 0.1), EmissionColor=(1, 0, 0, 1), EmissionStrength=0.4)
    models.add("cone", (0, 0, 6), glowing, scale=(2, 2, 2))
else:
    models.add()
bpy.context.view_layer.update()
for folder in map(Path, folders):
    targets = [] if folder.exists() else ["godot", "godot_imposter"]
    grid, fit = (6, "on") if size == "large" else (4, "off")
    baked = api.bake(folder, name=name, grid=grid, size=384, samples=2, fit=fit, target=targets)
    print(baked.summary)
