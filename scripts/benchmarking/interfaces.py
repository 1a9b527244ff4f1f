"""Build a rock garden, and time the API and the operators on it: -- FOLDER small|large"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import bpy
import models
import numpy as np
import octaview
from octaview import api
from octaview.files.png import encode_png

folder, count = Path(sys.argv[-2]), {"small": 3, "large": 400}[sys.argv[-1]]
bpy.ops.wm.read_homefile(use_empty=True)
octaview.register()
scene, random = bpy.context.scene, np.random.default_rng(7)
paints = [models.paint(tuple(random.random(3))) for _ in range(1 + count // 10)]
for index in range(count):
    place = random.normal(size=3) * count**0.4 * (1, 1, 0.2)
    shape = ("cone", "cube", "sphere")[index % 3]
    models.add(shape, place, paints[index % len(paints)], rotation_euler=place).select_set(True)
objects = list(scene.objects)
scene.camera = models.link(
    "Camera", bpy.data.cameras.new("Camera"), (0, -9 * count**0.4, 2), rotation_euler=(1.55, 0, 0)
)
for frame, scene.camera.location.x in ((250, 9), (1, 0)):
    scene.camera.keyframe_insert("location", frame=frame)
(folder / "plate.png").write_bytes(encode_png(np.full((1080, 1920, 3), 90, np.uint8)))
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
ops, sidecar = bpy.ops.octaview, folder / "a/scene/scene.octaview.json"
plate, targets = str(folder / "plate.png"), ("blender", "godot", "threejs", "unreal", "unity")


def export() -> None:
    scene.octaview_bake.target = set(targets)
    ops.export()


FEATURES: dict[str, tuple[Callable[[], object], Callable[[], object] | None]] = {
    "project": (
        lambda: api.project(frames="1-20").text("json"),
        lambda: ops.project(frames="1-20", format="json", text_block="Out"),
    ),
    "visibility": (lambda: api.project(visibility=True), lambda: ops.project(visibility=True)),
    "annotate": (
        lambda: api.project(annotate=folder / "a.png", background=plate),
        lambda: ops.project(annotate=str(folder / "b.png"), background=plate),
    ),
    "camera": (
        lambda: api.export_camera(frames="1-250", output=folder / "a.json"),
        lambda: ops.export_camera(frames="1-250", filepath=str(folder / "b.json")),
    ),
    "bake": (lambda: api.bake(folder / "a"), lambda: ops.bake(directory=str(folder / "b"))),
    "check": (lambda: api.check(sidecar, output=folder), ops.check),
    "export five targets": (lambda: api.export(sidecar, *targets), export),
    "bake --auto": (lambda: api.bake(folder / "d", auto=True), None),
    "add the impostor": (lambda: api.add_impostor(sidecar, objects), None),
    "swap": (lambda: api.swap(objects), ops.swap),
}

api.check(api.bake(folder / "warm", grid=2, size=32).path, pixels=16, directions=1)  # compiles the shaders
for feature, calls in FEATURES.items():
    times = []
    for call in calls:
        started = time.monotonic()
        times.append(f"{(call(), time.monotonic() - started)[1]:.2f}" if call else "")
    print("RESULT", ";".join([feature, *times]))
