"""A swap takes nothing from other objects, and takes no model for another."""

import bpy
import models
import pytest
from octaview import api
from octaview.blender import compat
from shots import assign
from stand_ins import front_camera, hue, overlap, picture
from swap_scenes import is_shell


@pytest.fixture(autouse=True)
def camera(scene):
    scene.octaview_bake.swap_distance, scene.octaview_bake.swap_cycles = 5, True
    return front_camera()


@pytest.fixture
def tree(tmp_path):
    """Red, selected, and with an impostor that does not itself render."""
    tree = models.link("Tree", models.mesh("cone", models.paint((1, 0, 0))))
    baked = api.bake(tmp_path, [tree], grid=2, size=32, samples=1)
    api.add_impostor(baked, [tree], quality="nearest").hide_render = True
    tree.select_set(True)
    return tree


def swapped():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    shells = (i for i in instances if i.is_instance and i.object.type == "MESH")
    return sorted(i.parent.name for i in shells if is_shell(i.object.data))


def particles(emitter, **settings):
    system = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system
    assign(system.settings, count=60, frame_start=1, frame_end=1, physics_type="NO", particle_size=0.4)
    # Blender turns particles to their velocity, which on an n-gon differs from one render to the next.
    assign(system.settings, normal_factor=0, **settings)


def field():
    return models.add("card", scale=(4, 1, 4), show_instancer_for_render=False)


def kit(*objects):
    collection = bpy.data.collections.new("Kit")
    for obj in objects:
        collection.objects.link(obj)
    return collection


def modifier(kind, **settings):
    assign(models.add("sphere", (0.5, 0, 0)).modifiers.new("Mine", kind), **settings)


def instancing(parent, child):
    parent.instance_type, child.parent = "VERTS", parent


def rigid_body(tree):
    with bpy.context.temp_override(object=tree):
        bpy.ops.rigidbody.object_add(type="PASSIVE")


def small():
    return models.add("cube", scale=(0.3,) * 3)


USES = {
    "particle object": lambda tree: particles(field(), render_type="OBJECT", instance_object=tree),
    "particle collection": lambda t: particles(field(), render_type="COLLECTION", instance_collection=kit(t)),
    "emitter": lambda tree: particles(tree, render_type="OBJECT", instance_object=small()),
    "instanced on vertices": lambda tree: instancing(field(), tree),
    "instances on its vertices": lambda tree: instancing(tree, small()),
    "vertex parent": lambda tree: assign(small(), parent=tree, parent_type="VERTEX"),
    "boolean": lambda tree: modifier("BOOLEAN", object=tree),
    "boolean collection": lambda tree: modifier("BOOLEAN", operand_type="COLLECTION", collection=kit(tree)),
    "shrinkwrap": lambda tree: modifier("SHRINKWRAP", target=tree),
    "data transfer": lambda tree: modifier("DATA_TRANSFER", object=tree),
    "array cap": lambda tree: modifier("ARRAY", end_cap=tree),
    "constraint": lambda tree: assign(small().constraints.new("SHRINKWRAP"), target=tree),
    "collider": lambda tree: tree.modifiers.new("Collision", "COLLISION"),
    "rigid body": rigid_body,
}


@pytest.mark.parametrize("use", USES)
def test_geometry_that_another_needs_stays_while_a_copy_swaps(tree, use):
    models.link("Copy", tree.data, (0, 0, 50))
    USES[use](tree)
    before = picture()
    bpy.ops.octaview.swap()
    # A copy without the particles is not the same model.
    assert swapped() == ([] if use == "emitter" else ["Copy"])
    assert overlap(before, picture()) == 1


def test_a_curve_that_bends_another_stays(tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add()
    ring = bpy.context.object
    ring.data.bevel_depth = 0.1
    api.add_impostor(api.bake(tmp_path, [ring], grid=2, size=32), [ring])
    assert api.swap([ring], 5) == [ring]
    modifier("CURVE", object=ring)
    assert api.swap([ring], 5) == []


def test_a_later_use_is_freed_by_swapping_again(tree):
    assert api.swap([tree], 5) == [tree]
    USES["particle object"](tree)
    assert api.swap([tree], 5) == [] and not tree.modifiers


def test_a_later_use_is_freed_before_a_render(tree):
    api.swap([tree], 5, cycles=True)
    USES["particle object"](tree)
    first = picture()
    api.unswap()
    assert overlap(picture(), first) == 1


def test_what_needs_only_its_place_does_not_hold_it(camera, tree):
    models.geometry_nodes(small(), lambda _, geometry: geometry).parent = tree
    camera.constraints.new("TRACK_TO").target = camera.data.dof.focus_object = tree
    modifier("MIRROR", mirror_object=tree)
    assert api.swap([tree], 5) == [tree]


def test_a_scatter_that_takes_its_object_as_an_input(tree):

    def build(nodes, geometry):
        nodes.tree.interface.new_socket("Plant", socket_type="NodeSocketObject")
        plant = nodes.GeometryNodeObjectInfo(geometry.node.outputs["Plant"], out="Geometry")
        return nodes.GeometryNodeInstanceOnPoints(geometry, Instance=plant)

    nodes = models.geometry_nodes(field(), build).modifiers[0]
    key = nodes.node_group.interface.items_tree["Plant"].identifier
    if hasattr(nodes, "properties"):
        getattr(nodes.properties.inputs, key).value = tree
    else:
        nodes[key] = tree
    nodes.id_data.update_tag()
    assert tree in compat.modifier_inputs(nodes)
    api.swap([tree], 5, cycles=True)
    assert swapped() == ["card"] * 4


def test_parts_swap_together_or_not_at_all(tmp_path):
    trunk, crown = models.add("cube"), models.add("cone", (0, 0, 2))
    api.add_impostor(api.bake(tmp_path, [trunk, crown], grid=2, size=32), [trunk, crown])
    copies = [models.link("Copy", part.data, (9, 0, part.location.z)) for part in (trunk, crown)]
    models.link("Bush", crown.data, (20, 0, 0))
    modifier("BOOLEAN", object=trunk)
    assert api.swap([trunk], 5) == copies


def test_what_the_bake_left_out_is_not_swapped_away(tree, tmp_path):
    models.add("cube").name = "UCX_Tree"
    bpy.data.objects["UCX_Tree"].select_set(True)
    bpy.context.view_layer.objects.active = tree
    bpy.ops.octaview.bake(directory=str(tmp_path), grid=2, size=32)
    assert "UCX_Tree" in bpy.context.scene.octaview_bake.last.notes
    assert api.swap([tree], 5) == [tree]


def test_a_copy_that_looks_different_is_left_alone(tree):
    blue = models.link("Blue", tree.data).material_slots[0]
    blue.link, blue.material = "OBJECT", models.paint((0, 0, 1))
    models.link("Row", tree.data).modifiers.new("Array", "ARRAY")
    assert api.swap([tree], 5) == [tree]


def test_namesakes_are_left_alone(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {theirs := models.link("Lamp", models.mesh())})
    bpy.data.batch_remove([theirs.data, theirs])
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, loaded):
        loaded.objects = ["Lamp"]
    (linked,) = loaded.objects
    bpy.context.scene.collection.objects.link(linked)
    lamp = models.link("Lamp", models.mesh("cone"))
    lamp.data.name = linked.data.name
    models.link("Light", bpy.data.lights.new(lamp.data.name, "POINT"))
    models.link("Text", bpy.data.curves.new(lamp.data.name, "FONT"))
    models.link("Uses their mesh", linked.data)
    api.add_impostor(api.bake(tmp_path, [lamp], grid=2, size=32), [lamp])
    assert api.swap([lamp], 5) == [lamp] and swapped() == ["Lamp"]
    assert not any(obj.hide_render for obj in bpy.data.objects)


def test_species_that_differ_only_in_material_are_told_apart(tree):
    tree.location.z = 30
    species = kit(tree, models.add("cone", (0, 0, 30), models.paint((0, 0, 1))))
    models.geometry_nodes(
        models.add("card"),
        lambda nodes, _: nodes.GeometryNodeInstanceOnPoints(
            nodes.GeometryNodeMeshLine(2, (-3, 0, 0), (6, 0, 0)),
            PickInstance=True,
            Instance=nodes.GeometryNodeCollectionInfo(species, True, True),
        ),
    )
    before = picture()
    api.swap([tree], 5, cycles=True)
    after = picture()
    assert swapped() == ["card"]
    assert [hue(after[:, :32]), hue(after[:, 32:])] == [hue(before[:, :32]), hue(before[:, 32:])]


def test_restoring_keeps_what_the_user_changed(scene, tree):
    api.swap([tree], 5, cycles=True)
    edited = tree.modifiers[0].node_group
    edited.nodes.new("GeometryNodeSetShadeSmooth")
    models.geometry_nodes(tree, lambda _, geometry: geometry)
    scene.cycles.transparent_max_bounces = 40
    bpy.ops.octaview.unswap()
    assert [m.name for m in tree.modifiers] == ["Nodes"] and edited.use_fake_user
    assert scene.cycles.transparent_max_bounces == 40
