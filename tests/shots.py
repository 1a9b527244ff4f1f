"""Small scenes for the projection tests, and the truth about them from Blender itself."""

import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
from octaview.blender import compat


def link(name, data=None, **attributes):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    assign(obj, **attributes)
    return obj


def assign(owner, **attributes):
    for name, value in attributes.items():
        setattr(owner, name, value)


def add_camera(name="Camera", size=None, **settings):
    """The active camera, 10 in front of the origin and looking along +Y."""
    scene = bpy.context.scene
    scene.camera = link(
        name, bpy.data.cameras.new(name), location=(0, -10, 0), rotation_euler=(math.pi / 2, 0, 0)
    )
    assign(scene.camera.data, **settings)
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
    return scene.camera


def add(kind, name, **attributes):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")()
    obj = bpy.context.object
    obj.select_set(False)
    assign(obj, name=name, **attributes)
    return obj


def add_card(name, **attributes):
    """A 2 x 2 square that faces the camera."""
    return add("plane", name, rotation_euler=(math.pi / 2, 0, 0), **attributes)


def animate(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def read_image(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def rendered_coverage(samples=32):
    """A Cycles render of the scene as it stands, white on black."""
    scene = bpy.context.scene
    assign(scene.render, engine="CYCLES", dither_intensity=0)
    scene.view_settings.view_transform = "Raw"
    white = bpy.context.view_layer.material_override = bpy.data.materials.new("White")
    compat.set_uses_nodes(white)
    tree = white.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeEmission").outputs[0], tree.nodes["Material Output"].inputs[0])
    assign(scene.cycles, samples=samples, use_denoising=False, use_adaptive_sampling=False, max_bounces=0)
    scene.cycles.pixel_filter_type = "BOX"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "mask.png")
        bpy.ops.render.render(write_still=True)
        return read_image(scene.render.filepath)[..., 0]


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def centre_of(coverage):
    rows, columns = np.indices(coverage.shape) + 0.5
    return [np.average(columns, weights=coverage), np.average(rows, weights=coverage)]


def data_blocks():
    return {
        name: sorted(block.name for block in blocks)
        for name in dir(bpy.data)
        if isinstance(blocks := getattr(bpy.data, name), bpy.types.bpy_prop_collection) and name != "all_ids"
    }
