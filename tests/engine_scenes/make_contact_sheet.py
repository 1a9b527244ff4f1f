"""Run in Blender: one red ball in every kind of atlas, in one library's folder."""

import runpy
import sys
from pathlib import Path

import bpy

TESTS = Path(__file__).parents[1]
runpy.run_path(str(TESTS / "conftest.py"))
sys.path.append(str(TESTS))

import models  # noqa: E402
from folders import edit_json  # noqa: E402
from library_assets import save, start  # noqa: E402
from octaview import api  # noqa: E402

folder = Path(sys.argv[-1])
out, small = folder / "out #1", {"grid": 4, "size": 128, "samples": 2}
fitted = {"layout": "ring", "views": 2, "on_screen": 32, "samples": 1, "memory": 0.0625}
start()
ball = models.add("sphere", material=models.paint((1, 0, 0)), smooth=True)
for name in ("first", "second é"):
    save(folder / f"lib/{name}.blend")
(folder / "lib" / f"{'broken' * 20}.glb").write_text("junk")
api.bake_library(folder / "lib", out, share="set", target=["threejs"], **fitted)
(folder / "lib/first.blend").unlink()

for layout in ("full", "ring"):
    api.bake(out, name=layout, layout=layout, **small)
for name in ("earlier", "distance"):
    baked = api.bake(out, name=name, layout="full", alpha="distance", **small)
    if name == "earlier":  # as a release that wrote no preview left it
        (baked.path.parent / baked.sidecar.preview).unlink()
        edit_json(baked.path, without=["preview"])
api.export(api.bake(out, name="hemi", **small), "threejs")
api.bake(out, name="fitted", fit="on", **fitted)
for frame in (1, 2):
    ball.rotation_euler.z = frame
    ball.keyframe_insert("rotation_euler", frame=frame)
bpy.context.view_layer.update()
api.bake(out, name="animated", frames="1-2", **small)
api.sprites(out, name="sprites", cell=48, views=2, samples=2)
