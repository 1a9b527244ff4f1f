"""A baked tree in the open file, and renders that show what stands where."""

import tempfile
from pathlib import Path

import bpy
import models
import numpy as np
import shots


def baked_tree(location=(0, 0, 0), place="BESIDE", **settings):
    """A red cone, baked as the panel does it, and its impostor."""
    tree = models.add("cone", location, models.paint((1, 0, 0)))
    tree.name = "Tree"
    return tree, bake_selected(tree, place=place, **settings)


def bake_selected(obj, **settings):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.octaview.bake(**{"grid": 4, "size": 192, "samples": 2, **settings})
    return bpy.data.objects.get(f"{obj.name} impostor")


def control(impostor, name):
    return impostor.data.materials[0].node_tree.nodes["Controls"].inputs[name]


def recolour(obj, colour):
    obj.data.materials[0] = models.paint(colour)


def impostors():
    return [obj for obj in bpy.data.objects if obj.type == "MESH" and "octaview_floor" in obj.data.attributes]


def front_camera(width=10):
    camera = shots.add_camera(size=(64, 64), type="ORTHO", ortho_scale=width)
    camera.location.y = -40
    return camera


def picture(*hidden, samples=4, engine="CYCLES", sky=1):
    """The scene under a white sky, as RGBA, without these objects."""
    scene = bpy.context.scene
    shots.assign(scene.render, engine=engine, film_transparent=True)
    shots.assign(scene.cycles, samples=samples, use_denoising=False, pixel_filter_type="BOX")
    scene.eevee.taa_render_samples = samples
    scene.view_settings.view_transform = "Standard"
    scene.world = scene.world or bpy.data.worlds.new("Sky")
    models.compat.set_uses_nodes(scene.world)
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (sky, sky, sky, 1)
    for obj in hidden:
        obj.hide_render = True
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "picture.png")
        bpy.ops.render.render(write_still=True)
        pixels = shots.read_image(scene.render.filepath)
    for obj in hidden:
        obj.hide_render = False
    return pixels


def overlap(a, b):
    a, b = a[..., 3] > 0.5, b[..., 3] > 0.5
    assert a.sum() > 40
    return (a & b).sum() / (a | b).sum()


def hue(pixels):
    """The channel that clearly leads. None does in black, or in the magenta of a lost image."""
    colour = pixels[pixels[..., 3] > 0.9, :3].mean(0)
    _, second, first = np.sort(colour)
    assert first > second + 0.1, colour
    return "RGB"[np.argmax(colour)]
