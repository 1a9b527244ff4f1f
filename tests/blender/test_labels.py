"""A label is a thing, and comes from the pixels that show."""

import json

import bpy
import models
import numpy as np
import pytest
from octaview import api
from shots import add, add_camera, add_card, assign, box_of, link, rendered_coverage


@pytest.fixture(autouse=True)
def camera(scene):
    """16 pixels to the unit, around pixel (80, 64)."""
    return add_camera(size=(160, 128), type="ORTHO", ortho_scale=10)


def labels(objects=None, **options):
    """Each label's class and corners, by its name."""
    document = json.loads(api.project(objects, format="coco", **options).text())
    classes = {each["id"]: each["name"] for each in document["categories"]}
    return {
        each["name"]: (
            classes[each["category_id"]],
            np.add(each["bbox"], [0, 0, *each["bbox"][:2]]).round().tolist(),
        )
        for each in document["annotations"]
    }


def car(root=None):
    root = root or link("Car.001")
    return root, [
        add("cube", f"Part {x}", location=(x, 0, 0), scale=(0.5,) * 3, parent=root) for x in (-2, 0, 2)
    ]


WHOLE = [40, 56, 120, 72]


@pytest.mark.parametrize("kind", ["empty", "armature"])
def test_a_parent_with_a_category_is_one_label(renderer, kind):
    root, parts = car(link("Car.001", bpy.data.armatures.new("Rig")) if kind == "armature" else None)
    assert len(labels(renderer=renderer)) == 3
    assert labels(["Car.001"], renderer=renderer) == {"Car.001": ("Car", WHOLE)}
    root["category"] = "vehicle"
    assert labels(renderer=renderer) == labels([*parts, root]) == {"Car.001": ("vehicle", WHOLE)}
    assert list(labels(parts[:1])) == ["Part -2"]
    assert len(labels(group="none")) == 3
    assert api.project(format="yolo").text() == "0 0.500000 0.500000 0.500000 0.125000\n"


def test_a_child_with_its_own_category_is_its_own_label():
    root, parts = car()
    root["category"], parts[2]["category"] = "vehicle", "driver"
    expected = {"Car.001": ("vehicle", [40, 56, 88, 72]), "Part 2": ("driver", [104, 56, 120, 72])}
    assert labels() == labels([root]) == expected


def test_meshes_that_only_follow_an_armature():
    rig, parts = car(link("Hero", bpy.data.armatures.new("Rig")))
    for part in parts:
        part.parent, part.modifiers.new("Rig", "ARMATURE").object = None, rig
    assert labels([rig]) == {"Hero": ("Hero", WHOLE)}


def test_a_collection_is_one_row(scene):
    collection = bpy.data.collections.new("Train")
    scene.collection.children.link(collection)
    for part in car()[1]:
        collection.objects.link(part)
    assert labels(["Train"]) == labels(group="collections") == {"Train": ("Train", WHOLE)}
    (row,) = api.project([collection]).rows()
    assert [row["x"], row["y"], *row["box"]] == pytest.approx([80, 64, *WHOLE], abs=1e-3)
    collection["category"] = "vehicle"
    assert labels() == {"Train": ("vehicle", WHOLE)}


def test_parents_are_rows_when_asked():
    root, _ = car()
    assert api.project([root]).rows()[0]["box"] is None
    for objects in ([root], None):
        (row,) = api.project(objects, group="parents").rows()
        assert (row["name"], row["box"]) == ("Car.001", pytest.approx(WHOLE, abs=1e-3))
    assert len(api.project([root], group="parents", points="vertices").rows()) == 24


@pytest.mark.parametrize("selected", ["Lamp", "Part 0"])
def test_labels_ignore_the_saved_selection(selected):
    car()
    link("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    bpy.data.objects[selected].select_set(True)
    assert len(labels()) == 3
    assert len(api.project().rows()) == (3 if selected == "Lamp" else 1)


def test_the_panel_can_take_everything(scene, tmp_path):
    root, parts = car()
    root["category"] = "vehicle"
    parts[0].select_set(True)
    scene.octaview_screen.source = "SCENE"
    bpy.ops.octaview.project(filepath=str(tmp_path / "labels.json"), format="coco")
    (label,) = json.loads((tmp_path / "labels.json").read_text())["annotations"]
    assert (label["name"], label["visible"]) == ("Car.001", 1)


def test_catchers_holdouts_and_fog_get_no_label_and_no_class(scene, renderer):
    scene.render.engine = "CYCLES"
    add("cube", "Cube")
    add_card("Catcher", location=(1.5, -2, 0), is_shadow_catcher=True)
    matte = models.material(lambda nodes: nodes.Holdout())
    add_card("Matte", location=(-1.5, -2, 0)).data.materials.append(matte)
    fog = models.paint((1, 1, 1))
    fog.node_tree.nodes.clear()
    nodes = models.Nodes(fog.node_tree)
    nodes.OutputMaterial(Volume=nodes.VolumeScatter())
    add("cube", "Fog", scale=(4, 4, 4)).data.materials.append(fog)
    assert labels(renderer=renderer) == {"Cube": ("Cube", [72, 48, 88, 80])}
    assert [each["name"] for each in json.loads(api.project(format="coco").text())["categories"]] == ["Cube"]
    assert labels(["Catcher", "Fog"], renderer=renderer) == {}


def test_hair_is_part_of_a_label_and_of_a_box():
    ball = add("uv_sphere", "Ball")
    settings = ball.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    assign(
        settings, type="HAIR", count=300, hair_length=1.8, radius_scale=0.1, tip_radius=1, use_close_tip=False
    )
    label, box = labels()["Ball"][1], api.project().rows()[0]["box"]
    truth = box_of(rendered_coverage() > 0.3)
    assert truth[2] - truth[0] > 85
    assert label == pytest.approx(truth, abs=2) and box == pytest.approx(truth, abs=2)


def test_a_leaf_is_labelled_and_not_its_card(renderer):
    pixels = np.zeros((8, 8, 4))
    pixels[3:5, 3:5] = 1
    card = models.add("card", material=models.cut_out(models.image(pixels)), scale=(4, 4, 4))
    card.active_material.node_tree.nodes["Image Texture"].interpolation = "Closest"
    assert labels(renderer=renderer) == {"card": ("card", [64, 48, 96, 80])}
    assert labels(visibility=False) == {"card": ("card", [16, 0, 144, 128])}


def test_a_displaced_surface_is_labelled_where_it_shows(scene):
    scene.render.engine = "CYCLES"
    material = models.paint((1, 1, 1))
    nodes = models.Nodes(material.node_tree)
    nodes.feed(
        material.node_tree.nodes["Material Output"].inputs["Displacement"], nodes.Displacement(1.5, 0.0, 1.0)
    )
    material.displacement_method = "DISPLACEMENT"
    models.add("sphere", material=material, smooth=True)
    assert labels()["sphere"][1] == pytest.approx([40, 24, 120, 104], abs=1)
    assert "displaces sphere" in api.project().notes[0]


def test_a_window_and_what_is_behind_it_are_both_labelled(renderer):
    add("cube", "Cube")
    glass = models.paint((1, 1, 1), TransmissionWeight=1.0, Roughness=0.0)
    add_card("Window", location=(0, -3, 0), scale=(2, 2, 2)).data.materials.append(glass)
    assert labels(renderer=renderer) == {
        "Cube": ("Cube", [64, 48, 96, 80]),
        "Window": ("Window", [48, 32, 112, 96]),
    }


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_the_back_of_a_culled_wall_hides_only_in_cycles(scene, renderer, engine, mirror):
    if engine == "CYCLES":
        scene.render.engine = engine
    cube, material = add("cube", "Cube"), models.paint((1, 1, 1))
    material.use_backface_culling = True
    wall = add(
        "plane", "Wall", location=(0, -3, 0), rotation_euler=(-np.pi / 2, 0, 0), scale=(2 * mirror, 2, 2)
    )
    wall.data.materials.append(material)
    assert api.project([cube], visibility=True, renderer=renderer).rows()[0]["visible"] == (engine == "EEVEE")
    wall.rotation_euler.x *= -1
    assert api.project([cube], visibility=True, renderer=renderer).rows()[0]["visible"] == 0


@pytest.mark.skipif(bpy.app.version >= (4, 3), reason="later versions give the strokes")
@pytest.mark.parametrize("kind", ["gpencil_add", "grease_pencil_add"])
def test_grease_pencil_is_labelled_by_its_box_in_blender_4_2(renderer, kind):
    getattr(bpy.ops.object, kind)(type="MONKEY")
    sketch = bpy.context.object
    sketch.scale = 2, 2, 2
    bpy.context.view_layer.update()
    pixels = (80, 64) + 32 * np.array(sketch.bound_box)[:, [0, 2]] * (1, -1)
    assert labels(renderer=renderer)[sketch.name][1] == pytest.approx([*pixels.min(0), *pixels.max(0)], abs=2)


@pytest.mark.skipif(bpy.app.version < (4, 3), reason="Python cannot read its strokes")
def test_grease_pencil_is_labelled_by_its_strokes(renderer):
    bpy.ops.object.grease_pencil_add(type="MONKEY", rotation=(0, np.pi / 4, 0))
    sketch = bpy.context.object
    sketch.scale = 2, 2, 2
    bpy.context.view_layer.update()
    strokes = [stroke for layer in sketch.data.layers for stroke in layer.frames[0].drawing.strokes]
    points = np.array([sketch.matrix_world @ point.position for stroke in strokes for point in stroke.points])
    pixels = (80, 64) + 16 * points[:, [0, 2]] * (1, -1)
    assert labels(renderer=renderer)[sketch.name][1] == pytest.approx([*pixels.min(0), *pixels.max(0)], abs=2)
    add_card("Wall", location=(0, -3, 0), scale=(5, 5, 5))
    assert list(labels(renderer=renderer)) == ["Wall"]


def test_an_empty_result_says_why():
    objects = [add("cube", "Away", location=(50, 0, 0)), add("cube", "Behind"), link("Point")]
    add_card("Wall", location=(0, -3, 0), scale=(2, 2, 2))
    (note,) = api.project(objects, format="yolo").notes
    assert "Outside the camera's picture: 'Away'" in note and "Hidden by other things: 'Behind'" in note
    assert "Without geometry that renders: 'Point'" in note
    assert "'Away'" in api.project(objects[:1]).notes[0]
    assert not api.project(objects[2:]).notes
