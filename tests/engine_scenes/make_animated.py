"""Run in Blender: bake the signal's actions for every engine."""

import runpy
import sys
from pathlib import Path

import bpy

TESTS = Path(__file__).parents[1]
runpy.run_path(str(TESTS / "conftest.py"))
sys.path.append(str(TESTS))

import moving_models  # noqa: E402
from octaview import api  # noqa: E402

bpy.ops.wm.read_homefile(use_empty=True)
moving_models.signal()
targets = "godot", "threejs", "unreal", "unity"
settings = {"action": ["Drop", "Wave"], "poses": 4, "grid": 8, "size": 512, "samples": 4}
api.bake(sys.argv[-1], name="signal", target=targets, **settings)
