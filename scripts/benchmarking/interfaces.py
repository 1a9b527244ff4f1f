"""Build a rock garden, and time the API and the operators on it: -- FOLDER small|large [FEATURE...]"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import models
import numpy as np
import octaview
from octaview import api
from octaview.files.png import encode_png

folder_name, size, *wanted = sys.argv[sys.argv.index("--") + 1 :]
folder, count = Path(folder_name), {"small": 3, "large": 400}[size]
bpy.ops.wm.read_homefile(use_empty=True)
octaview.register()
scene, random, ops = bpy.context.scene, np.random.default_rng(7), bpy.ops.octaview
paints = [models.paint(tuple(random.random(3))) for _ in range(1 + count // 10)]
for index in range(count):
    place = random.normal(size=3) * count**0.4 * (1, 1, 0.2)
    shape = ("cone", "cube", "sphere")[index % 3]
    rock = models.add(shape, place, paints[index % len(paints)], rotation_euler=place)
    rock.select_set(True)
    for frame, rock.rotation_euler.z in ((250, 20), (1, place[2])) if index % 4 == 0 else ():
        rock.keyframe_insert("rotation_euler", frame=frame)
objects = list(scene.objects)
scene.camera = models.link(
    "Camera", bpy.data.cameras.new("Camera"), (0, -9 * count**0.4, 2), rotation_euler=(1.55, 0, 0)
)
for frame, scene.camera.location.x in ((250, 9), (1, 0)):
    scene.camera.keyframe_insert("location", frame=frame)
blend, plate = folder / "scene.blend", folder / "plate.png"
plate.write_bytes(encode_png(np.full((1080, 1920, 3), 90, np.uint8)))
bpy.ops.wm.save_as_mainfile(filepath=str(blend))
sidecar, theirs = folder / "a/bake/scene/scene.octaview.json", folder / "c/bake/scene/scene.octaview.json"
TARGETS = ("blender", "godot", "threejs", "unreal", "unity")

Call = Callable[[], object] | None
Feature = tuple[Call, Call, Sequence[object] | None]  # the API, the operator, the command


def flags(options: dict[str, object]) -> list[object]:
    pairs = [(f"--{'no-' * (value is False)}{name}", value) for name, value in options.items()]
    return [word for flag, value in pairs for word in ([flag] if isinstance(value, bool) else [flag, value])]


def to_file(command: str, name: str, **options: Any) -> Feature:
    function = "export_camera" if command == "camera" else command
    return (
        partial(getattr(api, function), output=folder / f"a {name}", **options),
        partial(getattr(ops, function), filepath=str(folder / f"b {name}"), **options),
        [command, blend, "-o", folder / f"c {name}", *flags(options)],
    )


def to_folder(command: str, name: str, **options: Any) -> Feature:
    return (
        partial(getattr(api, command), folder / "a" / name, **options),
        partial(getattr(ops, command), directory=str(folder / "b" / name), **options),
        [command, blend, "-o", folder / "c" / name, *flags(options)],
    )


def export() -> None:
    scene.octaview_bake.target = set(TARGETS)
    ops.export()
    scene.octaview_bake.target = set()


FEATURES: dict[str, Feature] = {
    "project": to_file("project", "points.json", frames="1-20"),
    "visibility": to_file("project", "visible.json", visibility=True),
    "annotate": (
        lambda: api.project(annotate=folder / "a.png", background=plate),
        lambda: ops.project(annotate=str(folder / "b.png"), background=str(plate)),
        ["project", blend, "--annotate", folder / "c.png", "--background", plate],
    ),
    "tracks": to_file("project", "points.nk", frames="1-250"),
    "camera": to_file("camera", "camera.json", format="unreal", frames="1-250"),
    "camera as FBX": to_file("camera", "camera.fbx", format="fbx", frames="1-250"),
    "data set": to_folder("dataset", "labels", frames="1-20", images=False),
    "sprites": to_folder("sprites", "sprites", frames="1-8"),
    "animated bake": to_folder("bake", "poses", frames="1-8"),
    "fitted bake": to_folder("bake", "fit", fit="on"),
    "bake --auto": to_folder("bake", "auto", auto=True),
    "bake": to_folder("bake", "bake"),
    "check": (lambda: api.check(sidecar, output=folder), ops.check, ["check", theirs]),
    "export five targets": (
        lambda: api.export(sidecar, *TARGETS),
        export,
        ["export", theirs, "--target", ",".join(TARGETS)],
    ),
    "add the impostor": (lambda: api.add_impostor(sidecar, objects), None, None),
    "swap": (lambda: api.swap(objects), ops.swap, None),
}


def seconds(call: Callable[[], object]) -> float:
    started = time.monotonic()
    call()
    return time.monotonic() - started


api.check(api.bake(folder / "warm", grid=2, size=32).path, pixels=16, directions=1)  # compiles the shaders
for feature in wanted or FEATURES:
    *calls, command = FEATURES[feature]
    print("RESULT", json.dumps([feature, [call and seconds(call) for call in calls], command], default=str))
