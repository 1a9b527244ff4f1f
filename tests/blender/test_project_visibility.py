"""Visibility from both renderers, against worked values and ray casts."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from numpy.testing import assert_allclose
from octaview import api
from octaview.blender import compat
from octaview.errors import OctaviewError
from octaview.formats.screen_settings import UnrealViewport
from shots import add, add_camera, add_card, animate, assign, data_blocks, link


def seen(objects, renderer, **options):
    return {
        row["name"]: row for row in api.project(objects, visibility=True, renderer=renderer, **options).rows()
    }


def with_alpha(obj, node_kind=None, output=0):
    material = bpy.data.materials.new("Leaf")
    compat.set_uses_nodes(material)
    obj.data.materials.append(material)
    tree = material.node_tree
    alpha = tree.nodes["Principled BSDF"].inputs["Alpha"]
    if node_kind is None:
        return alpha
    node = tree.nodes.new(node_kind)
    tree.links.new(node.outputs[output], alpha)
    return node


def striped(obj, alphas):
    node = with_alpha(obj, "ShaderNodeTexImage", "Alpha")
    node.image, node.interpolation = bpy.data.images.new("Leaf", len(alphas), 1, alpha=True), "Closest"
    node.image.pixels = [value for alpha in alphas for value in (1, 1, 1, alpha)]
    node.image.pack()


@pytest.fixture
def flat():
    """10 pixels to the unit, and a card that fills the pixels 30 to 50 by 20 to 40."""
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=8)
    return add_card("Card")


def test_a_still_half_hidden_cube_over_50_frames(renderer):
    add_camera(size=(64, 36))
    cube = add("cube", "Cube")
    add_card("Wall", location=(3, -3, 0), scale=(3, 3, 3))
    track = api.project([cube], frames="1-50", visibility=True, renderer=renderer)
    assert {float(frame.visibility.share[0]) for frame in track.frames} == {0.5}
    assert_allclose(track.rows(49)[0]["visible_box"], (22.12, 8.12, 32, 27.88), atol=0.01)


def test_shares_agree_with_ray_casts(scene, renderer):
    camera = add_camera(size=(72, 48), shift_x=0.05)
    assign(camera.data.dof, use_dof=True, aperture_fstop=0.05, focus_distance=2)
    objects = [
        add("monkey", "Monkey", location=(0.5, 0, 0), scale=(-1.5, 1.5, 1.5)),
        add("uv_sphere", "Ball", location=(1.5, -2, 0.6)),
        add("torus", "Ring", location=(-0.5, 2, 0), rotation_euler=(1.2, 0, 0), scale=(3, 3, 3)),
        add("plane", "Ground", location=(0, 0, -1.2), scale=(20, 20, 1)),
    ]
    rows, depsgraph = seen(objects, renderer), bpy.context.evaluated_depsgraph_get()
    rays = [Vector(((x + 0.5 - 32.4) / 100, 1, (24 - y - 0.5) / 100)) for y in range(48) for x in range(72)]
    first = [scene.ray_cast(depsgraph, camera.location, ray)[4] for ray in rays]
    for obj in objects:
        local = obj.matrix_world.inverted()
        whole = sum(obj.ray_cast(local @ camera.location, local.to_3x3() @ ray)[0] for ray in rays)
        assert rows[obj.name]["visible"] == pytest.approx(first.count(obj) / whole, abs=0.01)


def test_it_sees_through_cut_outs(flat, renderer):
    leaf = add_card("Leaf", location=(0, -1, 0))
    striped(leaf, [0, 0.3, 0.45, 0.7])
    before = data_blocks(), len(leaf.active_material.node_tree.nodes)
    rows = seen([flat, leaf], renderer)
    assert (rows["Card"]["visible"], rows["Card"]["hidden"]) == (0.75, False)
    assert (rows["Leaf"]["visible"], rows["Leaf"]["visible_box"]) == (
        1,
        pytest.approx([45, 20, 50, 40], abs=1e-3),
    )
    assert before == (data_blocks(), len(leaf.active_material.node_tree.nodes))


@pytest.mark.parametrize("mirror", [1, -1])
def test_one_sided_cards(flat, renderer, mirror):
    with_alpha(
        add_card("Front", location=(-1, -1, 0), scale=(mirror, 1, 1)), "ShaderNodeNewGeometry", "Backfacing"
    )
    back = add(
        "plane", "Back", location=(1.5, -1, 0), rotation_euler=(-np.pi / 2, 0, 0), scale=(mirror, 1, 1)
    )
    with_alpha(back, "ShaderNodeNewGeometry", "Backfacing")
    assert seen([flat], renderer)["Card"]["visible"] == 0.75


def test_a_material_beyond_the_rasteriser_goes_to_cycles(flat):
    wave = with_alpha(add_card("Leaf", location=(0, -1, 0)), "ShaderNodeTexWave", 1)
    wave.inputs["Scale"].default_value = np.pi / 10  # one period across the card
    track = api.project([flat], visibility=True, frames="1-2")
    assert [frame.visibility.share[0] for frame in track.frames] == [0.5, 0.5]
    assert "Wave" in track.notes[0]
    with pytest.raises(OctaviewError, match="Wave"):
        seen([flat], "raster")


def test_animated_alpha(flat):
    animate(with_alpha(add_card("Fading", location=(0, -1, 0))), "default_value", {2: 0.0, 1: 1.0})
    track = api.project([flat], visibility=True, frames="1-2")
    assert [frame.visibility.share[0] for frame in track.frames] == [0, 1]


def test_moving_and_unrendered_occluders(flat, renderer):
    animate(add_card("Door", location=(0, -1, 0)), "location", {3: (1.5, -1, 0), 1: (0, -1, 0)})
    add_card("Off", location=(0, -2, 0), hide_render=True)
    add_card("Unseen", location=(0, -3, 0), visible_camera=False)
    add_card("Behind the camera", location=(0, -11, 0))
    track = api.project([flat], visibility=True, frames=range(1, 4, 2), renderer=renderer)
    summary = [
        (row["visible"], row["visible_box"] is None, row["hidden"])
        for row in (*track.rows(0), *track.rows(1))
    ]
    assert summary == [(0, True, True), (0.75, False, False)]
    assert track.text("coco").count("bbox") == 1


def test_hidden_points(renderer):
    add_camera(size=(160, 120))
    cube = add("cube", "Cube", rotation_euler=(0.4, 0, 0.5))
    points = [
        link("Behind", location=(0, 5, 0)),
        link("Before", location=(0, -5, 0)),
        link("Off", location=(50, 0, 0)),
    ]
    assert [row["hidden"] for row in seen([cube, *points], renderer).values()] == [False, True, False, None]
    hidden = [row["hidden"] for row in seen([cube], renderer, points="vertices").values()]
    bpy.context.view_layer.update()
    farthest = np.argmax([(cube.matrix_world @ vertex.co).y for vertex in cube.data.vertices])
    assert np.flatnonzero(hidden).tolist() == [farthest]


def test_bones_are_not_hidden_by_their_own_skin(renderer):
    add_camera(size=(80, 60))
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    add("cube", "Skin", scale=(1.5,) * 3).modifiers.new("Rig", "ARMATURE").object = rig
    add_card("Hat", location=(0, -3, 1.3))
    assert [row["hidden"] for row in seen([rig], renderer, points="bones").values()] == [False, True]


def test_instances_hide_each_other(flat, renderer):
    holder = link("Holder", bpy.data.meshes.new("Places"), instance_type="VERTS")
    holder.data.from_pydata([(0, 0, 0), (1.5, -1, 0)], [], [])
    flat.parent = holder
    before = data_blocks()
    assert [row["visible"] for row in seen([holder], renderer, points="instances").values()] == [0.75, 1]
    assert seen([holder], renderer)["Holder"]["visible"] == 1
    assert data_blocks() == before


@pytest.mark.parametrize("crop", [False, True])
def test_inside_a_render_border(scene, flat, renderer, crop):
    add_card("Wall", location=(1.5, -1, 0.5))
    assign(scene.render, use_border=True, use_crop_to_border=crop, border_min_x=0.5, border_max_y=0.5)
    row = seen([flat], renderer)["Card"]
    assert row["visible"] == 0.75
    assert_allclose(row["visible_box"], (0, 0, 10, 10) if crop else (40, 30, 50, 40), atol=1e-3)


def test_in_an_unreal_viewport(flat, renderer):
    add_card("Wall", location=(1.5, -1, 0))
    viewport = UnrealViewport(width=160, height=100, split_screen="two-vertical", player=2)
    row = seen([flat], renderer, viewport=viewport)["Card"]
    assert (row["visible"], row["visible_box"]) == (0.75, pytest.approx([110, 40, 125, 60], abs=1e-3))


def test_through_a_panorama():
    add_camera(size=(128, 64), type="PANO", panorama_type="EQUIRECTANGULAR")
    cube = add("cube", "Cube", location=(0, -6, 0))
    add_card("Wall", location=(3, -8, 0), scale=(3, 3, 3))
    assert seen([cube], "auto")["Cube"]["visible"] == 0.5


def test_a_missing_cut_out_image_is_named(flat):
    node = with_alpha(add_card("Leaf", location=(1.5, -1, 0)), "ShaderNodeTexImage", "Alpha")
    node.image = bpy.data.images.new("Lost", 1, 1)
    assign(node.image, source="FILE", filepath="/no/such.png")
    assert "material 'Leaf' is missing" in api.project([flat], visibility=True).notes[0]


def test_holdouts_hide(flat, renderer):
    bpy.context.view_layer.name = "Layer.001"
    add_card("Matte", location=(1.5, -1, 0), is_holdout=True)
    assert [row["visible"] for row in seen(None, renderer).values()] == [0.75]


def test_glass_hides_and_fog_does_not(flat, renderer):
    glass = with_alpha(add_card("Glass", location=(1.5, -1, 0))).node
    glass.inputs["Transmission Weight"].default_value = 1
    tree = with_alpha(add("cube", "Fog", location=(0, -4, 0))).id_data
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    fog = tree.nodes.new("ShaderNodeVolumeScatter")
    tree.links.new(fog.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    assert seen([flat], renderer)["Card"]["visible"] == 0.75


def test_hair_hides(flat):
    hair = bpy.data.hair_curves.new("Hair")
    hair.add_curves([2])
    hair.attributes["position"].data.foreach_set("vector", (0.5, -2, -9, 0.5, -2, 9))
    hair.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", (0.2, 0.2))
    rows = seen([flat, link("Hair", hair)], "auto")
    assert rows["Card"]["visible"] == 0.8
    assert_allclose(rows["Hair"]["box"], (43, 0, 47, 60), atol=0.01)
