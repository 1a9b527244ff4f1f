"""Seeded scenes that mix what trips a scene reader up, and real renders of them.

The camera is orthographic and looks along +Y. Each thing keeps to a column of its own and glows in its base
colour, so one render gives every thing's outline and albedo.
"""

import random
import tempfile
from pathlib import Path

import bmesh
import bpy
import models
import numpy as np
from octaview.blender import compat
from shots import add_camera, animate, assign, read_image

COLUMNS, COLUMN_WIDTH, PIXELS_PER_UNIT = 4, 4, 8
SIZE = (COLUMNS * COLUMN_WIDTH * PIXELS_PER_UNIT, 64)
LAST_FRAME = 12


def glowing(build):
    def shader(nodes):
        colour = build(nodes)
        return nodes.BsdfPrincipled(colour, EmissionColor=colour, EmissionStrength=1.0)

    material = models.material(shader)
    material.cycles.emission_sampling = "NONE"
    return material


def fixed(colour):
    def build(nodes):
        output = nodes.RGB()
        output.default_value = (*colour, 1)
        return output

    return glowing(build)


def drive(owner, path, index, data_path, expression):
    driver = owner.driver_add(path, index).driver
    variable = driver.variables.new()
    variable.name = "value"
    assign(variable.targets[0], id_type="SCENE", id=bpy.context.scene, data_path=data_path)
    driver.expression = expression


def cube(x, rng, material=None):
    colour = [rng.uniform(0.1, 0.9) for _ in range(3)]
    obj = models.add("cube", (x, 0, rng.uniform(-1, 1)), material or fixed(colour), scale=(0.7, 0.7, 0.7))
    obj.rotation_euler.y = rng.uniform(0, 0.3)
    return obj


def keyed(x, rng):
    obj = cube(x, rng)
    animate(obj, "location", {1: (x, 0, -2), LAST_FRAME: (x, 0, 2)})
    return obj


def keyed_visibility(x, rng):
    obj = cube(x, rng)
    animate(obj, "hide_render", {1: True, 3: False})
    return obj


def driven_by_the_frame(x, rng):
    obj = cube(x, rng)
    drive(obj, "location", 2, rng.choice(["frame_current", "frame_current_final"]), "value * 0.3 - 2")
    if rng.random() < 0.5:
        obj.animation_data.drivers[0].driver.variables[0].type = "CONTEXT_PROP"
    return obj


def driven_by_a_keyed_scene_property(x, rng):
    scene, obj = bpy.context.scene, cube(x, rng)
    for frame, scene["height"] in ((1, 0.4), (LAST_FRAME, 2.5)):
        scene.keyframe_insert('["height"]', frame=frame)
    drive(obj, "scale", 2, '["height"]', "value")
    return obj


def moved_by_a_handler(x, rng):
    obj = cube(x, rng)
    name, handlers = (
        "Moved",
        rng.choice([bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post]),
    )

    def move(scene, *_):
        moved = scene.objects[name]
        moved.location.z = 2 - 0.3 * bpy.context.scene.frame_current
        moved.active_material.node_tree.nodes[0].outputs[0].default_value[0] = (
            scene.frame_current / LAST_FRAME
        )

    handlers.append(move)
    return obj


def falling(x, rng):
    obj = cube(x, rng)
    obj.location.z = 2.5
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add()
    return obj


def cloth(x, rng):
    obj = cube(x, rng)
    obj.location.z = 2
    obj.modifiers.new("Cloth", "CLOTH").point_cache.frame_end = LAST_FRAME
    return obj


def simulation_zone(x, rng):
    def build(nodes, geometry):
        start, end = (nodes.tree.nodes.new(f"GeometryNodeSimulation{side}") for side in ("Input", "Output"))
        start.pair_with_output(end)
        nodes.feed(start.inputs["Geometry"], geometry)
        nodes.feed(
            end.inputs["Geometry"],
            nodes.GeometryNodeSetPosition(start.outputs["Geometry"], Offset=(0, 0, 0.2)),
        )
        return end.outputs["Geometry"]

    return models.geometry_nodes(cube(x, rng), build)


def edited(x, rng):
    obj = cube(x, rng)
    assign(obj.modifiers.new("Mirror", "MIRROR"), use_axis=(False, False, True))
    assign(obj.modifiers.new("Smooth", "SUBSURF"), levels=1, render_levels=1)
    obj["edited"] = True
    return obj


def render_only_modifier(x, rng):
    obj = cube(x, rng)
    assign(obj.modifiers.new("Array", "ARRAY"), show_viewport=False, relative_offset_displace=(0, 0, 1))
    return obj


def coloured_instancer(x, rng):
    if "Prefab" not in bpy.data.collections:
        material = glowing(lambda nodes: nodes.ObjectInfo(out="Color"))
        models.add(material=material, collection=bpy.data.collections.new("Prefab"), scale=(0.7,) * 3)
    obj = models.link(
        "Copy", None, (x, 0, 0), instance_type="COLLECTION", color=(rng.random(), 0.5, rng.random(), 1)
    )
    obj.instance_collection = bpy.data.collections["Prefab"]
    return obj


def node_instances(x, rng):
    """Their colours are Object Info's random numbers, and a driver lifts them."""

    def build(nodes, geometry):
        return nodes.GeometryNodeInstanceOnPoints(
            nodes.GeometryNodeMeshLine(2, Offset=(0, 0, 2.5)), Instance=geometry
        )

    obj = cube(x, rng, glowing(lambda nodes: nodes.CombineXYZ(nodes.ObjectInfo(out="Random"), 0.5, 0.2)))
    obj.rotation_euler.y = 0
    drive(obj, "location", 2, "frame_current", "value * 0.1 - 2")
    return models.geometry_nodes(obj, build)


def sized_by_the_camera(x, rng):
    def build(nodes, geometry):
        eye = nodes.GeometryNodeObjectInfo(nodes.GeometryNodeInputActiveCamera(), out="Location")
        height = nodes.Math(nodes.SeparateXYZ(eye, out="Y"), -0.1, operation="MULTIPLY")
        return nodes.GeometryNodeTransform(geometry, Scale=nodes.CombineXYZ(1, 1, height))

    return models.geometry_nodes(cube(x, rng), build)


def keyed_material(x, rng):
    obj = cube(x, rng)
    socket = obj.active_material.node_tree.nodes[0].outputs[0]
    animate(socket, "default_value", {1: (0.9, 0.1, 0.1, 1), LAST_FRAME: (0.1, 0.1, 0.9, 1)})
    return obj


def driven_material(x, rng):
    obj = cube(x, rng)
    drive(
        obj.active_material.node_tree.nodes[0].outputs[0], "default_value", 1, "frame_current", "value / 13"
    )
    return obj


def layer_attribute(x, rng):
    for layer in bpy.context.scene.view_layers:
        layer["tint"] = (0.2, 0.7, 0.4)
    return cube(
        x, rng, glowing(lambda nodes: nodes.Attribute(attribute_type="VIEW_LAYER", attribute_name="tint"))
    )


THINGS = [
    *(keyed, keyed_visibility, driven_by_the_frame, driven_by_a_keyed_scene_property, moved_by_a_handler),
    *(falling, cloth, simulation_zone, edited, render_only_modifier, coloured_instancer, node_instances),
    *(sized_by_the_camera, keyed_material, driven_material, layer_attribute),
]


def build(seed):
    """Gives the things, from left to right. Any four successive seeds have every kind between them."""
    rng, scene = random.Random(seed), bpy.context.scene
    scene.frame_end = LAST_FRAME
    assign(scene.render, engine="CYCLES", film_transparent=True, dither_intensity=0)
    assign(scene.cycles, samples=8, max_bounces=0, use_denoising=False, pixel_filter_type="BOX")
    scene.view_settings.view_transform = "Raw"
    cameras = [add_camera(name, SIZE, type="ORTHO", ortho_scale=COLUMNS * COLUMN_WIDTH) for name in "BA"]
    cameras[0].location.yz = -15, 0.5
    if rng.random() < 0.5:
        for frame, camera in zip((4, 1), cameras, strict=True):
            scene.timeline_markers.new(camera.name, frame=frame).camera = camera
    if rng.random() < 0.5:
        scene.render.frame_map_new = rng.choice([200, 150])
    layered = rng.random() < 0.5
    if layered:
        scene.view_layers.new("Second")
    kinds = random.Random(seed // 4).sample(THINGS, len(THINGS))[seed % 4 :: 4]
    things = [kind((index + 0.5 - COLUMNS / 2) * COLUMN_WIDTH, rng) for index, kind in enumerate(kinds)]
    for index, (thing, kind) in enumerate(zip(things, kinds, strict=True)):
        thing.name = f"{index} {kind.__name__}"
        if kind is moved_by_a_handler:
            thing.name = "Moved"
    if layered:
        _split_into_layers(scene, things, rng)
    if rng.random() < 0.5:
        if bpy.app.version >= (5, 0):
            scene.render.image_settings.media_type = "VIDEO"
        scene.render.image_settings.file_format = "FFMPEG"
    if scene.rigidbody_world:
        scene.rigidbody_world.point_cache.frame_end = LAST_FRAME
    bpy.ops.ptcache.bake_all()
    for obj in (obj for obj in things if "edited" in obj):
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="EDIT")
        for vertex in bmesh.from_edit_mesh(obj.data).verts:
            vertex.co.z += 1.2
        bmesh.update_edit_mesh(obj.data)
    # A simulation zone has only the cache that playing it leaves.
    for frame in (*range(1, LAST_FRAME + 1), rng.randint(2, LAST_FRAME)):
        scene.frame_set(frame)
    for obj in things:  # the viewport does not follow every driver, or a cut to another camera, by itself
        if obj.name.endswith(("driven_by_the_frame", "sized_by_the_camera")):
            obj.update_tag()
    bpy.context.view_layer.update()
    return things


def _split_into_layers(scene, things, rng):
    """One thing is in the second layer alone. The active layer has a decoy, and may not render."""
    first, second = scene.view_layers
    first.use = rng.random() < 0.5
    decoy = None if first.use else models.add(location=(0, 3, 0), scale=(9, 1, 9))
    plain = [obj for obj in things if not ("edited" in obj or obj.rigid_body or obj.modifiers)]
    for obj, excluding in ((plain and plain[0], first), (decoy, second)):
        if obj:
            collection = bpy.data.collections.new(obj.name)
            scene.collection.children.link(collection)
            collection.objects.link(obj)
            scene.collection.objects.unlink(obj)
            excluding.layer_collection.children[collection.name].exclude = True


def render(frame):
    """Linear RGBA, top row first, of all the view layers that render; and the camera's name."""
    scene = bpy.context.scene
    compat.set_file_format(scene.render.image_settings, "PNG")
    scene.render.image_settings.color_mode = "RGBA"
    for played in range(1, frame + 1):  # a jump would start a simulation zone again
        scene.frame_set(played)
    layers = [layer for layer in scene.view_layers if layer.use]
    pictures = []
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "truth.png")
        for layer in layers:
            for other in layers:
                other.use = other == layer
            bpy.ops.render.render(write_still=True)
            pictures.append(read_image(scene.render.filepath))
    for layer in layers:
        layer.use = True
    return np.max(pictures, axis=0), scene.camera


def column(index):
    width = COLUMN_WIDTH * PIXELS_PER_UNIT
    return slice(index * width, (index + 1) * width)
