"""Render 10,000 trees: -- INPUT FOLDER ENGINE KIND, where KIND is mesh or a quality level."""

import resource
import sys
import time
from pathlib import Path

import bpy
import models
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


def scatter(nodes: models.Nodes, _: object) -> object:
    ground = nodes.GeometryNodeMeshGrid(100 * spacing, 100 * spacing, 100, 100)
    turn = nodes.CombineXYZ(Z=nodes.Math(nodes.GeometryNodeInputIndex(), 2.4, operation="MULTIPLY"))
    model = nodes.GeometryNodeObjectInfo(tree, True, out="Geometry")
    return nodes.GeometryNodeInstanceOnPoints(ground, Instance=model, Rotation=turn)


models.geometry_nodes(models.add(), scatter)
models.add("card", rotation_euler=(-1.5708, 0, 0), scale=(60 * spacing,) * 3)
models.link("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.7, 0.4, 0)).data.energy = 4
scene.camera = models.link(
    "Camera", bpy.data.cameras.new("Camera"), (0, -62 * spacing, 14 * spacing), rotation_euler=(1.2, 0, 0)
)
scene.camera.data.lens, scene.camera.data.clip_end = 24, 200 * spacing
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
