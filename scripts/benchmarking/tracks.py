"""Build a shot with a cut, and time the API and the operators on it in CPU seconds: -- FOLDER small|large"""

import sys
import time
from pathlib import Path

import bpy
import models
import numpy as np
import octaview
from octaview import api

folder, (count, length) = Path(sys.argv[-2]), {"small": (3, 50), "large": (200, 250)}[sys.argv[-1]]
bpy.ops.wm.read_homefile(use_empty=True)
octaview.register()
scene, random, ops = bpy.context.scene, np.random.default_rng(7), bpy.ops.octaview
scene.frame_end, paint = length, models.paint((1, 1, 1))
balls = [models.add("sphere", random.normal(size=3) * 4, paint) for _ in range(count)]
for ball in balls:
    ball.modifiers.new("Wave", "WAVE")
bpy.ops.mesh.primitive_plane_add(rotation=(1.57, 0, 0))
screen = bpy.context.object
for cut in (1, length // 2):
    scene.camera = models.link(
        "Camera", bpy.data.cameras.new("Camera"), (0, -30, 2), rotation_euler=(1.55, 0, 0)
    )
    scene.timeline_markers.new("Cut", frame=cut).camera = scene.camera
    for frame, scene.camera.location.x in ((length, 9), (1, -cut / 50)):
        scene.camera.keyframe_insert("location", frame=frame)
for obj in scene.objects:
    obj.select_set(obj in balls)
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))

# The file to write, and what is selected. None is the camera.
FEATURES = {
    "camera.json": None,
    "camera.fbx": None,
    "pin.nk": [screen],
    "points.nk": balls,
    "points.json": balls,
}
for name, objects in FEATURES.items():
    options = {"frames": "all", **({"points": "pins"} if objects == [screen] else {})}
    for obj in scene.objects:
        obj.select_set(obj in (objects or ()))
    function, operator = (api.project, ops.project) if objects else (api.export_camera, ops.export_camera)
    started = time.process_time()
    function(output=folder / name, **options)
    between = time.process_time()
    operator(filepath=str(folder / name), **options)
    print("RESULT", f"{name};{between - started:.2f};{time.process_time() - between:.2f}")
