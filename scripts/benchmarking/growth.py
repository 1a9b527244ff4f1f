"""Time one bake, and its peak memory beyond that of the loaded scene: -- INPUT FOLDER SIZE"""

import resource
import sys
import time
from pathlib import Path

import bpy
from octaview import api
from octaview.blender.scene.opening import open_asset

source, folder, size = sys.argv[-3:]
open_asset(Path(source))
bpy.context.evaluated_depsgraph_get()
loaded, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.monotonic()
api.bake(folder, size=int(size))
print(f"RESULT {time.monotonic() - started:.1f} s")
print(f"RESULT {(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - loaded) >> 10} MB")
