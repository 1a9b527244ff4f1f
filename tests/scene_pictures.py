"""Lit renders of some objects, and whether two show the same thing."""

import bpy
import models
import numpy as np
from mathutils import Vector
from octaview.blender import compat
from octaview.blender.renders import Renders
from octaview.blender.scratch import Scratch


def render(
    objects,
    eye,
    target,
    *,
    lens=50,
    ortho=None,
    engine="CYCLES",
    sky=1.0,
    samples=24,
    size=96,
    filter_width=None,
):
    """Linear RGBA."""
    with Scratch() as scratch:
        scene = scratch.scene(bpy.context.scene, objects)
        scene.render.engine = engine if engine == "CYCLES" else compat.EEVEE
        scene.render.resolution_x = scene.render.resolution_y = size
        scene.render.film_transparent, scene.cycles.use_denoising = True, False
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
        if filter_width:  # a box filter is always one pixel wide
            scene.cycles.pixel_filter_type = "BOX" if filter_width == 1 else "GAUSSIAN"
            scene.cycles.filter_width = filter_width
        scene.world = scratch.own(bpy.data.worlds.new("Sky"))
        compat.set_uses_nodes(scene.world)
        scene.world.node_tree.nodes["Background"].inputs[0].default_value = (sky, sky, sky, 1)
        camera = scene.camera
        camera.location, camera.data.lens = eye, lens
        camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
        if ortho:
            camera.data.type, camera.data.ortho_scale = "ORTHO", ortho
        passes = Renders(scratch).passes(scene)
    return np.stack([passes[f"Combined.{channel}"] for channel in "RGBA"], axis=-1)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def assert_alike(source, impostor, least=0.95):
    """The same outline, and the same part in each place."""
    a, b = source[..., 3] > 0.5, impostor[..., 3] > 0.5
    assert a.sum() > 200 and iou(a, b) >= least
    assert (source[a & b, :3].argmax(1) == impostor[a & b, :3].argmax(1)).mean() > 0.9


def sun(direction, strength=3):
    light = models.link("Sun", bpy.data.lights.new("Sun", "SUN"))
    light.data.energy, light.rotation_euler = strength, Vector(direction).to_track_quat("Z", "Y").to_euler()
    return light
