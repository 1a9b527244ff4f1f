"""Render 10,000 trees: -- INPUT FOLDER ENGINE KIND, where KIND is mesh or a quality level."""

import resource
import sys
import time
from pathlib import Path

import bpy
from benchmarking.planting import plant
from octaview import api
from octaview.blender import compat
from octaview.blender.scene.opening import open_asset

source, folder, engine, kind = sys.argv[-4:]
open_asset(Path(source))
scene = bpy.context.scene
tree = next(obj for obj in scene.objects if obj.type == "MESH")
spacing = 0.8 * max(tree.dimensions)
if kind != "mesh":
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.data.orphans_purge(do_recursive=True)
    tree = api.add_impostor(next(Path(folder).glob("*/*.octaview.json")), quality=kind)
tree.hide_render = True
plant(tree, spacing, 100)
scene.render.engine = engine if engine == "CYCLES" else compat.EEVEE
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.transparent_max_bounces = 8, False, 256
scene.eevee.taa_render_samples, scene.eevee.use_shadows = 1, False
scene.render.resolution_x, scene.render.resolution_y = 480, 270
if engine != "CYCLES":
    bpy.ops.render.render()  # compiles the shaders
started = time.monotonic()
bpy.ops.render.render()
print(
    f"RESULT {time.monotonic() - started:.1f} s, "
    f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"
)
bpy.data.images["Render Result"].save_render(f"{folder}/{engine}_{kind}.png")
