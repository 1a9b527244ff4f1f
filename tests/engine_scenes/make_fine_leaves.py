"""Runs in Blender: bakes a `Bush` for Godot whose leaves are about a pixel at the switch."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

bpy.ops.wm.read_homefile(use_empty=True)
models.bush(150, picture=models.sprig_image())
bpy.context.view_layer.update()
api.bake(Path(sys.argv[-1]), name="Bush", target=["godot"], samples=4)
