"""Write a near mesh, read it back with Blender's glTF importer, and render it beside its source."""

import json
import struct

import bpy
import numpy as np
from mathutils import Vector
from octaview.api.impostor.baking import read_subject
from octaview.blender.bake.near_mesh.writing import write_mesh
from octaview.blender.renders import Renders
from octaview.blender.scratch import Scratch
from octaview.steps import finish


def written(path, objects=None, switch_pixels=128):
    """Gives the notes."""
    objects = objects or list(bpy.context.scene.objects)
    bpy.context.view_layer.update()
    with Scratch() as scratch:
        subject = finish(read_subject(scratch, objects, lambda _: {}, None, allow_missing=True))
        finish(write_mesh(subject, path, -subject.origin, switch_pixels))
    return subject.notes


def content(path):
    """Its JSON, and its images' files."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
    views = (gltf["bufferViews"][image["bufferView"]] for image in gltf.get("images", ()))
    return gltf, [buffer[view["byteOffset"] :][: view["byteLength"]] for view in views]


def imported(path):
    """In an empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    (obj,) = bpy.context.scene.objects
    return obj


def passes(objects, center, width, direction=(0, -1, 0), size=(128, 128), samples=8):
    """Cycles' own idea of what shows: coverage, colour (diffuse, glossy and emitted together), and normal."""
    with Scratch() as scratch:
        scene = scratch.scene(bpy.context.scene, objects)
        scene.render.engine, scene.render.film_transparent = "CYCLES", True
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = samples, False, 0
        scene.cycles.transparent_max_bounces = 64
        layer, camera, direction = scene.view_layers[0], scene.camera, Vector(direction).normalized()
        layer.use_pass_diffuse_color = layer.use_pass_glossy_color = True
        layer.use_pass_emit = layer.use_pass_normal = True
        camera.location = Vector(center) + width * direction
        camera.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
        camera.data.type, camera.data.ortho_scale = "ORTHO", width
        camera.data.clip_start, camera.data.clip_end = width / 100, 2 * width
        channels = Renders(scratch).passes(scene)

    def total(*starts, axes="RGB"):
        names = {name[:-2] for name in channels if name.startswith(starts)}
        return sum(np.dstack([channels[f"{name}.{axis}"] for axis in axes]) for name in names)

    return channels["Combined.A"], total("Diff", "Gloss", "Emi"), total("Normal", axes="XYZ")


def errors(source, mesh, area=np.s_[:]):
    """The mean difference in each pass, over what the source covers."""
    covered = source[0][area].sum()
    return [
        np.abs(a[area] - b[area]).reshape(*source[0][area].shape, -1).max(2).sum() / covered
        for a, b in zip(source, mesh, strict=True)
    ]
