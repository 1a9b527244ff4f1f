"""Run in Blender: bake a folder's models into one set, for Unreal and Unity."""

import runpy
import sys
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "conftest.py"))

from octaview import api  # noqa: E402

folder = Path(sys.argv[-1])
settings = {"target": ("unreal", "unity"), "grid": 8, "size": 512, "samples": 4}
api.bake_library(sorted(folder.glob("*.glb")), folder / "out", share="Grove", memory=2, **settings)
