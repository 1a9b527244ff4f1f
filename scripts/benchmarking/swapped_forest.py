"""Two frames of a forest with shadows, from its edge: -- INPUT FOLDER ENGINE ROWS KIND (mesh or swap)."""

import resource
import sys
import time
from pathlib import Path

import bpy
from benchmarking.planting import plant
from octaview import api
from octaview.blender import compat
from octaview.blender.scene.opening import open_asset

source, folder, engine, rows, kind = sys.argv[-5:]
open_asset(Path(source))
scene = bpy.context.scene
tree = next(obj for obj in scene.objects if obj.type == "MESH")
if kind == "swap":
    api.add_impostor(next(Path(folder).glob("*/*.octaview.json")), [tree]).hide_render = True
tree.hide_render = True
plant(tree, int(rows))
scene.render.engine = compat.EEVEE if engine == "EEVEE" else engine
scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 1
scene.render.resolution_x, scene.render.resolution_y = 960, 540
if kind == "swap":
    api.swap([tree])
for _ in range(2):
    started = time.process_time()
    bpy.ops.render.render()
    print(f"RESULT {time.process_time() - started:.1f} s", flush=True)
    bpy.data.images["Render Result"].save_render(f"{folder}/{engine}_{rows}_{kind}.png")
print(f"RESULT {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
print(f"RESULT {sum(swap.switched for swap in api.swaps())}")
