"""FILE OBJECTS WIDTH HEIGHT FRAMES: save a scene of tumbling shapes, seen by a camera that moves."""

import sys

import bpy
import numpy as np

file, *numbers = sys.argv[sys.argv.index("--") + 1 :]
count, width, height, frames = map(int, numbers)
scene, random = bpy.context.scene, np.random.default_rng(0)
scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = width, height, frames
bpy.data.objects.remove(bpy.data.objects["Cube"])
meshes = {}
for kind in ("monkey", "uv_sphere", "torus", "cube", "cylinder"):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")()
    meshes[kind] = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
for number in range(1, count + 1):
    kind = list(meshes)[number % len(meshes)]
    obj = bpy.data.objects.new(f"{kind}.{number:03}", meshes[kind])
    scene.collection.objects.link(obj)
    obj.pass_index, obj.scale = number, [1.8 / count**0.45] * 3
    for frame in (1, frames):
        obj.location, obj.rotation_euler = random.uniform(-1, 1, 3) * (3.5, 3.5, 1.5), random.uniform(0, 6, 3)
        for path in ("location", "rotation_euler"):
            obj.keyframe_insert(path, frame=frame)
for frame in (1, frames):
    scene.camera.keyframe_insert("location", frame=frame)
    scene.camera.location *= 1.2
bpy.ops.wm.save_as_mainfile(filepath=file)
