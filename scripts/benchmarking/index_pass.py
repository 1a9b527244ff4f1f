"""SCENE none|once|each: BlenderProc's method. Cycles renders the object index, and numpy makes COCO of it.

`each` compares the whole picture with each index, as BlenderProc does, though without its loop over pixels in
Python. `once` finds all masks in one pass, with our own code. `none` only renders.
"""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from octaview.blender import compat
from octaview.core.screen.labels.runs import Runs
from octaview.files.exr import read_exr
from octaview.formats.screen.dataset import rle

file, way = sys.argv[sys.argv.index("--") + 1 :]
folder = Path(file).parent
bpy.ops.wm.open_mainfile(filepath=file)
scene = bpy.context.scene
render, cycles = scene.render, scene.cycles
render.engine, render.use_persistent_data, render.filepath = "CYCLES", True, str(folder / "index_")
cycles.samples, cycles.max_bounces, cycles.filter_width = 1, 0, 0.01
cycles.use_denoising = cycles.use_adaptive_sampling = render.use_compositing = False
scene.view_layers[0].use_pass_object_index = True
compat.set_file_format(render.image_settings, "OPEN_EXR_MULTILAYER")
render.image_settings.exr_codec, render.image_settings.color_depth = "NONE", "32"


def all_at_once(indices: np.ndarray) -> list:
    runs = Runs.of(indices, (0, 0))
    codes = rle.encode(runs, indices.shape[::-1])
    return list(zip(runs.boxes.tolist(), runs.areas.tolist(), codes, strict=True))


def one_by_one(indices: np.ndarray) -> list:
    labels, columns = [], np.ascontiguousarray(indices.T)
    for index in np.flatnonzero(np.bincount(columns.ravel())[1:]) + 1:
        mask = columns == int(index)
        x, y = (np.flatnonzero(mask.any(axis))[[0, -1]].tolist() for axis in (1, 0))
        counts = np.diff(np.flatnonzero(np.diff(mask.ravel())), prepend=-1, append=mask.size - 1)
        labels.append((x + y, int(np.count_nonzero(mask)), counts.tolist()))
    return labels


def label(*_: object) -> None:
    path = Path(render.frame_path(frame=scene.frame_current))
    is_last = scene.frame_current == scene.frame_end
    if way != "none" or is_last:
        (indices,) = (values.astype(np.uint16) for name, values in read_exr(path).items() if "Index" in name)
    if way != "none":
        output.write(json.dumps((all_at_once if way == "once" else one_by_one)(indices)))
    if is_last:
        np.save(folder / "last.npy", indices)
    path.unlink()


with (folder / "index.json").open("w") as output:
    bpy.app.handlers.render_write.append(label)
    bpy.ops.render.render(animation=True)
