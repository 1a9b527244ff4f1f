"""Everything that renders is baked, as it renders. Areas are worked by hand, for a view from the front."""

from tempfile import TemporaryDirectory

import bpy
import models
import numpy as np
import pytest
from atlases import srgb
from octaview import api
from octaview.blender.bake.subject import capture
from octaview.blender.scratch import Scratch


def render_level_modifier():
    cube = models.add()
    array = cube.modifiers.new("Array", "ARRAY")
    array.count, array.show_viewport = 3, False
    cube.modifiers.new("Viewport only", "SUBSURF").show_render = False
    return 12


def render_only_nodes():
    def build(nodes, _):
        size = nodes.Math(nodes.GeometryNodeIsViewport(), -2, 3, operation="MULTIPLY_ADD")
        return nodes.GeometryNodeMeshCube(size)

    models.geometry_nodes(models.add(), build)
    return 9


def shape_key_at_the_current_frame():
    cube = models.add()
    cube.shape_key_add()
    key = cube.shape_key_add()
    for point in key.data:
        point.co.x *= 3
    for frame, key.value in ((1, 0), (9, 1)):
        key.keyframe_insert("value", frame=frame)
    bpy.context.scene.frame_set(9)
    return 12


def armature_at_the_current_frame():
    rig, cube = models.link("Rig", bpy.data.armatures.new("Rig")), models.add()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Bone").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    cube.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    cube.modifiers.new("Rig", "ARMATURE").object = rig
    for frame, rig.pose.bones[0].scale in ((1, (1, 1, 1)), (5, (2, 1, 1))):
        rig.pose.bones[0].keyframe_insert("scale", frame=frame)
    bpy.context.scene.frame_set(5)
    return 8


def bevelled_curve():
    curve = bpy.data.curves.new("Curve", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.5
    points = curve.splines.new("POLY").points
    points.add(1)
    points[1].co = (4, 0, 0, 1)
    models.link("Curve", curve)
    return 4


def text():
    letters = models.link("Text", bpy.data.curves.new("Text", "FONT"), rotation_euler=(np.pi / 2, 0, 0))
    return sum(
        face.area for face in letters.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().polygons
    )


def metaball():
    ball = bpy.data.metaballs.new("Ball")
    ball.render_resolution = 0.05
    ball.elements.new().radius = 2
    models.link("Ball", ball)
    return np.pi * 4 * (1 - (0.6 / 2) ** (1 / 3))


def geometry_nodes_instances():
    def build(nodes, _):
        line = nodes.GeometryNodeMeshLine(5, Offset=(2, 0, 0))
        return nodes.GeometryNodeInstanceOnPoints(line, Instance=nodes.GeometryNodeMeshCube())

    models.geometry_nodes(models.add(), build)
    return 5


def collection_instances():
    collection = bpy.data.collections.new("Kit")
    models.add(collection=collection)
    for x, scale in ((0, 1), (4, -0.5)):
        models.link(
            "Kit",
            None,
            (x, 0, 0),
            instance_type="COLLECTION",
            instance_collection=collection,
            scale=(scale,) * 3,
        )
    return 5


def vertex_instances():
    models.add(scale=(0.25,) * 3).parent = models.add(
        "card", instance_type="VERTS", show_instancer_for_render=False
    )
    return 1


def particle_instances():
    emitter = models.add("card", show_instancer_for_render=False)
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.emit_from, settings.use_emit_random = 4, "VERT", False
    settings.frame_end, settings.physics_type, settings.particle_size = 1, "NO", 0.25
    settings.render_type, settings.display_percentage = "OBJECT", 25
    settings.instance_object = models.add("sphere", collection=bpy.data.collections.new("Hidden"))
    return np.pi / 4


def hidden_things():
    models.add().hide_viewport = True
    models.add(location=(3, 0, 0), hide_render=True)
    models.add(location=(6, 0, 0), visible_camera=False)
    for switch in ("hide_render", "exclude"):
        collection = bpy.data.collections.new(switch)
        bpy.context.scene.collection.children.link(collection)
        models.add(location=(-3, 0, 0), collection=collection)
    bpy.data.collections["hide_render"].hide_render = True
    bpy.context.view_layer.layer_collection.children["exclude"].exclude = True
    return 4


def edit_mode_changes():
    bpy.context.view_layer.objects.active = cube = models.add()
    bpy.ops.object.mode_set(mode="EDIT")
    import bmesh

    for vertex in bmesh.from_edit_mesh(cube.data).verts:
        vertex.co.x *= 2
    bmesh.update_edit_mesh(cube.data)
    return 8


def invisible_things_far_away():
    models.add()
    models.add(location=(90, 0, 0), scale=(0, 0, 0))
    models.add(location=(0, 0, 90), material=models.paint((1, 1, 1), Alpha=0.0))
    return 4


def unused_slot_with_no_texture():
    cube = models.add(material=models.paint((1, 0, 0)))
    cube.data.materials.append(models.material(lambda nodes: nodes.TexImage()))
    return 4


def driver_that_reads_the_scene():
    bpy.context.scene["width"] = 3.0
    driver = models.add().driver_add("scale", 0).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", '["width"]'
    return 12


def negative_frame():
    cube = models.add()
    for frame, cube.scale.x in ((-5, 2), (0, 1)):
        cube.keyframe_insert("scale", frame=frame)
    bpy.context.scene.frame_set(-5)
    return 8


def an_earlier_impostor():
    models.add()
    with TemporaryDirectory() as folder:
        api.add_impostor(api.bake(folder, grid=2, size=16), towards=(1, 0, 0))
    return 4


def empty_slots():
    cube = models.add()
    cube.data.materials.append(None)
    cube.data.polygons.foreach_set("material_index", [7] * 6)
    return 4


@pytest.mark.parametrize(
    "build",
    [
        render_level_modifier,
        render_only_nodes,
        shape_key_at_the_current_frame,
        armature_at_the_current_frame,
        bevelled_curve,
        text,
        metaball,
        geometry_nodes_instances,
        collection_instances,
        vertex_instances,
        particle_instances,
        hidden_things,
        edit_mode_changes,
        empty_slots,
        invisible_things_far_away,
        unused_slot_with_no_texture,
        driver_that_reads_the_scene,
        negative_frame,
        an_earlier_impostor,
    ],
)
def test_source(bake, renderer, build):
    area = build()
    baked = bake(renderer=renderer)
    assert baked.area() == pytest.approx(area, rel=0.02)
    assert not baked.touches_a_border()


def test_a_root_brings_only_the_children_that_render(bake, scene):
    root, colliders = models.link("Root", None), bpy.data.collections.new("Colliders")
    scene.collection.children.link(colliders)
    colliders.hide_render = True
    models.add(parent=root)
    models.add(parent=root, collection=colliders, scale=(2, 2, 2))
    assert bake([root]).area() == pytest.approx(4, rel=0.02)


def test_a_linked_collection_keeps_its_material(bake, renderer, tmp_path):
    collection = bpy.data.collections.new("Kit")
    models.add(material=models.paint((0.9, 0.3, 0.1)), collection=collection)
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["Kit"]
    models.link("Kit", None, instance_type="COLLECTION", instance_collection=linked.collections[0])
    baked = bake(renderer=renderer)
    assert baked.albedo[48, 48] == pytest.approx([*srgb((0.9, 0.3, 0.1)), 1], abs=1 / 255)
    assert len(bpy.data.materials[0].node_tree.nodes) == 2


def test_instances_are_not_flattened(bake, scene):
    def build(nodes, _):
        grid = nodes.GeometryNodeMeshGrid(4, 4, 100, 100)
        return nodes.GeometryNodeInstanceOnPoints(
            grid, Instance=nodes.GeometryNodeMeshCube((0.02, 0.02, 0.02))
        )

    field = models.geometry_nodes(models.add(), build)
    with Scratch() as scratch:
        (part,) = capture(scratch, [field]).meshes
    assert (len(part.triangles), len(part.matrices)) == (12, 10_000)
    assert bake(renderer="raster", elevation=90).area() == pytest.approx(10_000 * 0.02**2, rel=0.05)


def test_auto_takes_cycles_where_that_is_faster(tmp_path):
    def build(nodes, ball):
        return nodes.GeometryNodeInstanceOnPoints(nodes.GeometryNodeMeshGrid(99, 99, 50, 50), Instance=ball)

    models.geometry_nodes(models.add("sphere"), build)
    assert "quicker to trace" in api.bake(tmp_path, grid=2, size=32).reason


def hair_curves():
    curves = bpy.data.hair_curves.new("Hair")
    curves.add_curves([2] * 5)
    curves.attributes["position"].data.foreach_set(
        "vector", [c for x in range(5) for z in (0, 4) for c in (x, 0, z)]
    )
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.2] * 10)
    curves.materials.append(models.material(lambda nodes: nodes.BsdfHairPrincipled(Color=(0.5, 0.2, 0.1))))
    models.link("Hair", curves)
    return "curves of 'Hair'", 8


def particle_hair():
    emitter = models.add(
        "card", (2, 0, 1), rotation_euler=(-np.pi / 2, 0, 0), show_instancer_for_render=False
    )
    settings = emitter.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.emit_from, settings.use_emit_random = "HAIR", 4, "VERT", False
    settings.hair_length, settings.radius_scale, settings.tip_radius, settings.use_close_tip = (
        6,
        0.4,
        1,
        False,
    )
    return "particle hair of 'card'", 2 * 6 * 0.4


def point_cloud():
    models.geometry_nodes(models.add(), lambda nodes, cube: nodes.GeometryNodeMeshToPoints(cube, Radius=0.5))
    return "point cloud", np.pi


def displacement():
    ball = models.add("sphere", material=models.paint((1, 1, 1)), smooth=True)
    material = ball.data.materials[0]
    nodes = models.Nodes(material.node_tree)
    nodes.feed(
        material.node_tree.nodes["Material Output"].inputs["Displacement"], nodes.Displacement(1.5, 0.0, 1.0)
    )
    material.displacement_method = "DISPLACEMENT"
    return "displacement", np.pi * 2.5**2


@pytest.mark.parametrize("build", [hair_curves, particle_hair, point_cloud, displacement])
@pytest.mark.long
def test_auto_sends_to_cycles(bake, tmp_path, build):
    cause, area = build()
    assert cause in api.bake(tmp_path, layout="ring", views=1, size=16).reason
    baked = bake()
    assert baked.renderer == "cycles"
    assert baked.area() == pytest.approx(area, rel=0.06)
    assert not baked.touches_a_border()
