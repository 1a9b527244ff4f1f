"""The yardstick for bake speed: a tuned Cycles loop with one render per view.

It has persistent data, is cropped to the object, takes 16 samples with no bounces and a box filter, and
writes albedo, normal and position passes to uncompressed EXR. It packs no atlas.
Arguments: -- INPUT FOLDER GRID SIZE, or for the views and poses of an animation -- INPUT FOLDER JSON
"""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix
from octaview.blender import compat
from octaview.blender.bake.motion.clips import find_clips
from octaview.blender.bake.motion.playing import playing
from octaview.blender.scene.opening import open_asset
from octaview.core.impostor.directions import ring_directions
from octaview.core.octahedral import frame_basis, frame_directions


def world_points() -> np.ndarray:
    points = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            local = np.empty((len(instance.object.data.vertices), 3), np.float32)
            instance.object.data.vertices.foreach_get("co", local.ravel())
            matrix = np.array(instance.matrix_world, np.float32)
            points.append(local @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(points)


def render_views(name: str, directions: np.ndarray, side: int, pixels_per_unit: float | None = None) -> None:
    """With no scale, the object fills `side` pixels."""
    points = world_points()
    center = (points.min(0) + points.max(0)) / 2
    radius = 1.03 * float(np.linalg.norm(points - center, axis=1).max())
    if pixels_per_unit:
        radius = side / pixels_per_unit / 2
    offsets = np.ascontiguousarray((points - center).T / (2 * radius))
    camera.data.ortho_scale, camera.data.clip_end = 2 * radius, 4 * radius
    render.resolution_x = render.resolution_y = side
    for index, direction in enumerate(directions):
        right, up = frame_basis(direction)
        camera.matrix_world = Matrix(np.column_stack([right, up, direction]).tolist()).to_4x4()
        camera.location = center + 2 * radius * direction
        across = np.stack([right, up]).astype(np.float32) @ offsets + 0.5
        render.border_min_x, render.border_min_y = across.min(1) - 1 / side
        render.border_max_x, render.border_max_y = across.max(1) + 1 / side
        render.filepath = str(Path(folder) / f"{name}{index}.exr")
        bpy.ops.render.render(write_still=True)


def render_poses(content: dict) -> None:
    """Of an animated impostor's sidecar, or of a sprite sheet from the usual elevation."""
    if "clips" in content:
        actions = {clip["name"]: clip for clip in content["clips"]}
        directions = frame_directions(content["layout"], content["grid"]).reshape(-1, 3)
        side, scale = content["frame_pixels"], content["frame_pixels"] / 2 / content["radius"]
    else:
        actions, scale = (content["meta"]["octaview"][key] for key in ("actions", "pixels_per_unit"))
        directions = ring_directions(len(content["animations"]) // len(actions), 30)
        side = 2 * next(iter(content["frames"].values()))["sourceSize"]["w"]
    clips = {clip.name: clip for clip in find_clips(scene.objects)}
    for number, (name, action) in enumerate(actions.items()):
        with playing(clips.get(name), list(clips.values())):
            for frame in action["frames"]:
                scene.frame_set(int(frame), subframe=frame % 1)
                render_views(f"{number}_{frame}_", directions, side, scale)


source, folder, *job = sys.argv[sys.argv.index("--") + 1 :]
open_asset(Path(source))
scene = bpy.context.scene
render, cycles, layer = scene.render, scene.cycles, scene.view_layers[0]
camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
scene.collection.objects.link(camera)
camera.data.type = "ORTHO"
render.engine = "CYCLES"
render.use_persistent_data = render.use_border = render.use_crop_to_border = render.film_transparent = True
render.use_compositing = render.use_sequencer = cycles.use_denoising = cycles.use_adaptive_sampling = False
cycles.samples, cycles.max_bounces, cycles.transparent_max_bounces = 16, 0, 64
cycles.pixel_filter_type = "BOX"
layer.use_pass_diffuse_color = layer.use_pass_normal = layer.use_pass_position = True
compat.set_file_format(render.image_settings, "OPEN_EXR_MULTILAYER")
render.image_settings.exr_codec = "NONE"

if len(job) == 1:
    render_poses(json.loads(Path(job[0]).read_bytes()))
else:
    grid, size = map(int, job)
    render_views("", frame_directions("hemi", grid).reshape(-1, 3), size // grid)
