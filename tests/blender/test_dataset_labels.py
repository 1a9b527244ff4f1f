"""A data set's labels, against ray casts, renders and worked values."""

import bpy
import models
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from labelled import Labelled, iou, mesh_distances, nearest_masks, pixel_rays, strand_distances
from numpy.testing import assert_allclose
from octaview import api
from octaview.errors import OctaviewError
from shots import add, add_camera, add_card, animate, assign, box_of, link, read_image


@pytest.fixture
def made(tmp_path):
    def make(objects=None, **options):
        options = {"frames": "1", "images": False, "overwrite": True, **options}
        return Labelled(api.dataset(tmp_path / "set", objects, **options).directory)

    return make


@pytest.fixture
def flat():
    """10 pixels to the unit, and a card that fills the pixels 30 to 50 by 20 to 40."""
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=8)
    return add_card("Card")


def corners(box):
    return [box[0], box[1], box[0] + box[2], box[1] + box[3]]


def classes(labels):
    return {name: label["class"] for name, label in labels.items()}


def test_masks_areas_and_depths_agree_with_ray_casts(scene, made, renderer):
    add_camera(size=(144, 96), shift_x=0.05)
    leaf = models.cut_out(models.leaf_image())
    objects = [
        add("monkey", "Monkey", location=(0.5, 0, 0), scale=(-1.5, 1.5, 1.5)),
        add("uv_sphere", "Ball", location=(1.5, -1, 0.6)),
        add("torus", "Ring", location=(-1.5, 2, 0), rotation_euler=(1.2, 0, 0), scale=(3, 3, 3)),
        add("plane", "Ground", location=(0, 0, -1.2), scale=(20, 20, 1)),
        *(models.add("card", (x, -3 + x / 5, 0.3), leaf, rotation_euler=(0.3, x, 0.4)) for x in (-1, -0.5)),
    ]
    data, (eye, rays) = made(renderer=renderer, depth=True), pixel_rays(scene)
    distances = {obj.name: mesh_distances(obj, eye, rays) for obj in objects}
    for name, truth in nearest_masks(distances).items():
        label, whole = data.labels[0][name], distances[name] < np.inf
        assert iou(label["mask"], truth) >= 0.99
        assert (label["area"], corners(label["bbox"])) == (label["mask"].sum(), box_of(label["mask"]))
        assert_allclose(corners(label["whole_bbox"]), box_of(whole), atol=1)
        assert_allclose(
            [label["whole_area"], label["visible"]], [whole.sum(), truth.sum() / whole.sum()], 0.01
        )
    depths = np.nan_to_num(np.min(list(distances.values()), axis=0) * rays[..., 1], posinf=0)
    assert np.isclose(np.load(data.folder / data.images[0]["depth_file"]), depths, rtol=2e-3).mean() > 0.995


@pytest.mark.parametrize("renderer", ["auto", "cycles"])
def test_hair_agrees_with_ray_casts(scene, made, renderer):
    add_camera(size=(200, 150))
    scene.render.engine = "CYCLES"
    directions = np.random.default_rng(0).normal(size=(150, 1, 3))
    strands = directions / np.linalg.norm(directions, axis=2, keepdims=True) * [[0.9], [2.5]]
    fur = bpy.data.hair_curves.new("Fur")
    fur.add_curves([2] * len(strands))
    fur.points.foreach_set("position", strands.ravel())
    fur.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.02] * 2 * len(strands))
    ball, wall = add("uv_sphere", "Ball"), add_card("Wall", location=(2, 3, 0), scale=(3, 3, 3))
    link("Fur", fur, parent=ball)
    (labels,), (eye, rays) = made(renderer=renderer).labels, pixel_rays(scene)
    furry = np.minimum(mesh_distances(ball, eye, rays), strand_distances(strands, 0.02, eye, rays))
    truth = nearest_masks({"Ball": furry, "Wall": mesh_distances(wall, eye, rays)})
    assert set(labels) == set(truth)
    assert min(iou(labels[name]["mask"], truth[name]) for name in truth) >= 0.98


@pytest.mark.parametrize("options", [{}, {"exclude": ["Doll"]}])
def test_two_renderers_share_a_frame_with_hair_as_cycles_would_have_it(scene, made, options):
    add_camera(size=(120, 90))
    doll = add("uv_sphere", "Doll")
    settings = doll.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    assign(settings, type="HAIR", count=200, hair_length=1, radius_scale=0.1)
    glass = models.paint((1, 1, 1), TransmissionWeight=1.0, Roughness=0.0)
    add_card("Visor", location=(1.5, -2.5, 0), parent=doll, active_material=glass)
    doll["category"] = "doll"
    animate(doll, "hide_render", {1: True, 2: False, 3: True, 4: False})
    add("monkey", "Behind", location=(2, 3, 0), scale=(2, 2, 2))
    add("monkey", "Before", location=(-1, -3, 0))
    ours, theirs = (made(frames="1-4", renderer=each, **options).labels for each in ("auto", "cycles"))
    for mixed, traced in zip(ours, theirs, strict=True):
        assert set(mixed) == set(traced)
        assert min(iou(mixed[name]["mask"], traced[name]["mask"]) for name in mixed) > 0.99
    assert ours[1]["Behind"]["visible"] < 0.9 < ours[2]["Behind"]["visible"]


def test_long_thin_triangles_in_a_large_window_are_all_drawn(made):
    """Each has the whole window as its box, which is what a software driver's loops have to last for."""
    add_camera(size=(240, 240), type="ORTHO", ortho_scale=2)
    mesh, starts = bpy.data.meshes.new("Slats"), np.linspace(-0.9, -0.5, 4001)
    points = [(x + far, 0, 1.8 * bool(far) - 0.9) for x in starts for far in (0, 1.4)]
    mesh.from_pydata(points, [], [(n, n + 2, n + 3, n + 1) for n in range(0, 8000, 2)])
    link("Slats", mesh)
    assert made(renderer="raster").labels[0]["Slats"]["area"] == pytest.approx(48 * 216, rel=0.005)


def test_images_match_their_masks_whatever_the_scenes_effects(scene, made):
    camera = add_camera(size=(120, 90))
    assign(camera.data.dof, use_dof=True, aperture_fstop=0.05, focus_distance=2)
    assign(scene.render, engine="CYCLES", use_motion_blur=True, motion_blur_shutter=1)
    assign(scene.cycles, samples=16, use_denoising=False)
    scene.view_settings.view_transform = "Raw"
    for channel, name in enumerate(("Red", "Green")):
        glow = models.material(lambda nodes, channel=channel: nodes.Emission(np.eye(3)[channel]))
        obj = add("monkey", name, active_material=glow, scale=(2, 2, 2))
        animate(obj, "location", {1: (-2 * channel, channel, 0), 3: (2, channel, channel)})
    data = made(frames="2-3", images=True)
    for image, labels in zip(data.images, data.labels, strict=True):
        pixels = read_image(data.folder / image["file_name"])
        assert iou(pixels[..., 0] > 0.5, labels["Red"]["mask"]) > 0.97
        assert iou(pixels[..., 1] > 0.5, labels["Green"]["mask"]) > 0.92  # a sliver, mostly edge
    assert scene.render.use_motion_blur and camera.data.dof.use_dof


def test_the_gaps_of_many_leaves_are_clear_in_the_image_too(scene, flat, made):
    assign(scene.render, engine="CYCLES", film_transparent=True)
    flat.hide_render, leaf = True, models.cut_out(models.leaf_image())
    for depth in range(12):
        models.add("card", (0, depth / 10, 0), leaf, scale=(2, 2, 2))
    data = made(images=True, render="preview")
    covered = read_image(data.folder / data.images[0]["file_name"])[..., 3] > 0.5
    assert iou(covered, data.labels[0]["card"]["mask"]) > 0.95


def test_glass_and_what_is_behind_it_both_have_masks(flat, made, renderer):
    add_card(
        "Window",
        location=(1, -1, 0),
        active_material=models.paint((1, 1, 1), TransmissionWeight=1.0, Roughness=0.0),
    )
    add_card("Shutter", location=(2.5, -2, 0))
    (labels,) = made(renderer=renderer).labels
    assert [labels[name]["bbox"] for name in ("Card", "Window")] == [[30, 20, 20, 20], [40, 20, 15, 20]]


@pytest.mark.parametrize("crop", [False, True])
def test_inside_a_render_border(scene, flat, made, crop):
    assign(scene.render, engine="CYCLES", use_border=True, use_crop_to_border=crop, film_transparent=True)
    assign(scene.render, border_min_x=0.5, border_max_y=0.5)
    data = made(images=True, render="preview", depth=True)
    (image,), mask = data.images, data.labels[0]["Card"]["mask"]
    assert box_of(mask) == ([0, 0, 10, 10] if crop else [40, 30, 50, 40])
    assert (mask == (read_image(data.folder / image["file_name"])[..., 3] > 0.5)).all()
    assert (mask == (np.load(data.folder / image["depth_file"]) > 0)).all()


def test_the_3d_box_and_the_camera_lead_to_the_objects_corners(scene, made):
    camera = add_camera(size=(160, 120), shift_y=0.1)
    camera.rotation_euler.y = 0.3
    cube = add("cube", "Cube", location=(1, 0, 0.5), rotation_euler=(0.3, 0.5, 0.7), scale=(0.5, 1, 1.5))
    for vertex in cube.data.vertices:
        vertex.co.z += 0.5
    data = made()
    (image,), label = data.images, data.labels[0]["Cube"]
    rotation, box = np.array(label["pose"]["R"]), label["box_3d"]
    assert_allclose(rotation, cube.rotation_euler.to_matrix(), atol=1e-6)
    assert_allclose([label["pose"]["t"], box["size"]], [cube.location, (1, 2, 3)], atol=1e-5)
    for vertex in cube.data.vertices:
        corner = box["center"] + rotation @ (np.sign(vertex.co) * box["size"] / 2)
        x, y, z = np.array(image["K"]) @ (np.array(image["R"]) @ corner + image["t"])
        u, v, _ = world_to_camera_view(scene, camera, cube.matrix_world @ vertex.co)
        assert_allclose([x / z + 0.5, y / z + 0.5], [160 * u, 120 * (1 - v)], atol=1e-3)


def rigged(name="Rig"):
    """A trunk, 1 thick, with a spine inside and a bone in each arm."""
    rig = link(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    spine = rig.data.edit_bones.new("Spine")
    spine.head, spine.tail = (0, 0, -1), (0, 0, 1)
    for side, x in (("L", 1), ("R", -1)):
        assign(rig.data.edit_bones.new(f"Arm.{side}"), head=(x, 0, 1), tail=(2 * x, 0, 1), parent=spine)
    bpy.ops.object.mode_set(mode="OBJECT")
    for part, z, scale in (("Trunk", 0, (0.5, 0.5, 1.5)), ("Arms", 1, (2, 0.2, 0.2))):
        add("cube", part, location=(0, 0, z), scale=scale, parent=rig).modifiers.new(
            "Rig", "ARMATURE"
        ).object = rig
    return rig


def test_bones_are_keypoints_in_three_states(flat, made, renderer):
    flat.location = (2, -2, 1)
    flat.scale.x = 1.2
    animate(rigged(), "location", {1: (0, 0, 0), 2: (-3.5, 0, 0)})
    data = made(frames="1-2", renderer=renderer)
    assert data.keypoints("Rig") == {"Spine": [40, 40, 2], "Arm.L": [50, 20, 1], "Arm.R": [30, 20, 2]}
    assert data.keypoints("Rig", 1) == {"Spine": [5, 40, 2], "Arm.L": [15, 20, 2], "Arm.R": [0, 0, 0]}
    assert [labels["Rig"]["num_keypoints"] for labels in data.labels] == [3, 2]
    assert data.categories[0]["skeleton"] == [[1, 2], [1, 3]]
    assert "flip_idx: [0, 2, 1]" in (data.folder / "pose/data.yaml").read_text()


def test_a_figures_own_trunk_hides_its_far_arm(flat, made):
    flat.hide_render = True
    rigged().rotation_euler.z = np.pi / 2
    assert made().keypoints("Rig")["Arm.L"][2] == 1


def test_marks_choose_and_name_the_keypoints(flat, made):
    flat.location.x = 3
    rigged().pose.bones["Arm.R"]["keypoint"] = "right_shoulder"
    link("Corner.001", parent=flat, location=(-0.5, 0.5, 0))["keypoint"] = True
    link("Back", parent=flat, location=(0, 0, -2))["keypoint"] = 1
    link("Unmarked", parent=flat)
    data = made()
    assert data.keypoints("Card") == {"Back": [70, 30, 1], "Corner": [65, 25, 2], "right_shoulder": [0, 0, 0]}
    assert data.keypoints("Rig")["right_shoulder"] == [30, 20, 2]
    assert "keypoints" not in made(keypoints="none").categories[0]
    assert not list((data.folder / "pose").rglob("*.*"))


def scatter(kind, source):
    holder = link("Field", bpy.data.meshes.new("Field"))
    holder.data.from_pydata([(-2.5, 0, 0), (0, 0, 0), (1.5, -1, 0)], [], [])
    if kind == "vertices":
        holder.instance_type, source.parent = "VERTS", holder
    elif kind == "particles":
        settings = holder.modifiers.new("Field", "PARTICLE_SYSTEM").particle_system.settings
        assign(settings, count=3, emit_from="VERT", use_emit_random=False, frame_end=1, physics_type="NO")
        assign(settings, use_rotations=True, rotation_mode="GLOB_X")
        assign(settings, render_type="OBJECT", instance_object=source, particle_size=1)
    else:

        def build(nodes, points):
            one = nodes.GeometryNodeObjectInfo(source, kind == "nodes", out="Geometry")
            return nodes.GeometryNodeInstanceOnPoints(points, Instance=one)

        models.geometry_nodes(holder, build)
    if kind != "vertices":
        bpy.context.scene.collection.objects.unlink(source)
    return holder


@pytest.mark.parametrize("kind", ["vertices", "particles", "nodes", "nodes with geometry"])
def test_instances_count(made, kind, renderer):
    add_camera(size=(80, 60), type="ORTHO", ortho_scale=8)
    scatter(kind, add("cube", "Crate.003"))
    (labels,) = made(renderer=renderer).labels
    found = sorted((label["bbox"][0], label["visible"], label["class"]) for label in labels.values())
    assert found == [(5, 1, "Crate"), (30, 0.75, "Crate"), (45, 1, "Crate")]
    assert sorted(label["pose"]["t"][0] for label in labels.values()) == [-2.5, 0, 1.5]
    assert classes(made(renderer=renderer, instances=False).labels[0]) == {"Field": "Field"}


def test_an_instanced_character_has_its_keypoints(scene, flat, made):
    flat.hide_render = True
    rig, people = rigged(), bpy.data.collections.new("People")
    people["category"] = "person"
    for obj in (rig, *rig.children):
        people.objects.link(obj)
        for holder in set(obj.users_collection) - {people}:
            holder.objects.unlink(obj)
    for name, x in (("Ann", -2), ("Bob", 2)):
        link(name, instance_type="COLLECTION", instance_collection=people, location=(x, 0, 0))
    data = made()
    assert classes(data.labels[0]) == {"Ann": "person", "Bob": "person"}
    assert [data.keypoints(name)["Spine"] for name in ("Ann", "Bob")] == [[20, 40, 2], [60, 40, 2]]


def test_filters_leave_out_labels_and_not_what_hides(flat, made):
    add_card("Wall", location=(1.5, -1, 0))
    add_card("Card.001", location=(-3, 0, 0), scale=(0.2, 1, 1))
    assert set(made(min_visible=0.8).labels[0]) == {"Wall", "Card.001"}
    assert set(made(min_size=5).labels[0]) == {"Wall", "Card"}
    assert [each["name"] for each in made(classes=["Wall", "Card"]).categories] == ["Wall", "Card"]
    for options in ({"classes": ["Card"]}, {"exclude": ["Wall"]}, {"objects": ["Card", "Card.001"]}):
        (labels,) = made(**options).labels
        assert {name: label["visible"] for name, label in labels.items()} == {"Card": 0.75, "Card.001": 1}
    for options in ({"classes": ["Wal"]}, {"exclude": ["Wal"]}):
        with pytest.raises(OctaviewError, match="Wall"):
            made(**options)


def test_identities_last_while_things_come_and_go(flat, made):
    animate(add_card("Ant", location=(-2.5, 0, 0)), "hide_render", {1: True, 2: False, 3: True, 4: False})
    animate(flat, "location", {2: (0, 0, 0), 3: (50, 0, 0), 4: (1, 0, 0)})
    tracks = [
        {n: (each["track_id"], each["class"]) for n, each in labels.items()}
        for labels in made(frames="1-4").labels
    ]
    both = {"Card": (1, "Card"), "Ant": (2, "Ant")}
    assert tracks == [{"Card": (1, "Card")}, both, {}, both]


def test_a_mesh_that_deforms_is_read_again(flat, made):
    flat.shape_key_add()
    key = flat.shape_key_add()
    for point in key.data:
        point.co.x *= 2
    animate(key, "value", {1: 0, 2: 1, 3: 0})
    assert [labels["Card"]["area"] for labels in made(frames="1-3").labels] == [400, 800, 400]


def test_a_panorama(scene, made):
    scene.render.engine = "CYCLES"
    add_camera(size=(128, 64), type="PANO", panorama_type="EQUIRECTANGULAR")
    add("uv_sphere", "Behind", location=(0, -14, 0), scale=(2, 2, 2))
    scene.render.film_transparent = True
    data = made(images=True, render="preview")
    covered = read_image(data.folder / data.images[0]["file_name"])[..., 3] > 0.5
    assert data.images[0]["K"] is None and iou(data.labels[0]["Behind"]["mask"], covered) > 0.95


@pytest.mark.parametrize("lens", [{}, {"type": "ORTHO", "ortho_scale": 8}])
def test_small_triangles_are_culled_and_clipped_as_cycles_does_it(scene, made, lens):
    add_camera(size=(160, 90), clip_start=5, clip_end=12, **lens)
    one_sided = models.paint((1, 1, 1))
    one_sided.use_backface_culling = True
    for x, turn, mirror in ((-3, 1, 1), (-1, -1, 1), (1, 1, -1), (3, -1, -1)):
        place = {
            "location": (x, 0, 1),
            "rotation_euler": (turn * 1.2, 0.3, 0),
            "scale": (mirror / 2, 0.5, 0.5),
        }
        add("grid", f"Sheet {x}", active_material=one_sided, **place)
    add("monkey", "Near", location=(-1, -5.2, -0.6), scale=(0.5, 0.5, 0.5))
    add("monkey", "Far", location=(2, 2.2, -1))
    add("monkey", "Edge", location=(-3.7, 0, -1))
    ours, theirs = (made(renderer=renderer).labels[0] for renderer in ("raster", "cycles"))
    assert set(ours) == set(theirs) == {"Sheet -3", "Sheet 1", "Near", "Far", "Edge"}
    assert min(iou(ours[name]["mask"], theirs[name]["mask"]) for name in ours) > 0.98
