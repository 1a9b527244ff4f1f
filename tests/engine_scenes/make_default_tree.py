"""Runs in Blender: bakes a leafy tree for three.js with no setting touched."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1]))
import conftest  # noqa: F401
import models
from octaview import api

bpy.ops.wm.read_homefile(use_empty=True)
models.leafy_tree()
api.bake(sys.argv[-1], name="tree", target=["threejs"])
