"""Cameras, against Blender's own projection and Cycles renders."""

import itertools
import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from numpy.testing import assert_allclose
from octaview import api
from octaview.blender.scene.cameras import set_camera
from octaview.core import View, blender_to_unreal
from octaview.errors import OctaviewError
from octaview.formats.screen_settings import UnrealViewport
from shots import add, add_camera, animate, assign, box_of, centre_of, link, rendered_coverage


@pytest.fixture
def points():
    places = np.random.default_rng(0).uniform(-2, 2, (6, 3))
    return [link(f"Point {index}", location=place) for index, place in enumerate(places)]


def blenders_own(scene, objects):
    bpy.context.view_layer.update()
    render = scene.render
    size = np.array([render.resolution_x, render.resolution_y]) * render.resolution_percentage // 100
    seen = np.array(
        [world_to_camera_view(scene, scene.camera, obj.matrix_world.translation) for obj in objects]
    )
    return np.column_stack([seen[:, 0] * size[0], (1 - seen[:, 1]) * size[1], seen[:, 2]])


def assert_as_blender(scene, objects, positions=None):
    positions = positions or api.project(objects).frames[0]
    assert_allclose(np.column_stack([positions.xy, positions.depth]), blenders_own(scene, objects), atol=0.01)


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
def test_every_sensor_setting(scene, points, kind, fit):
    camera = add_camera(type=kind, sensor_fit=fit, lens=35, sensor_height=21, shift_x=0.13, shift_y=-0.21)
    camera.rotation_euler = (1.4, 0.2, -0.1)
    shapes = itertools.product(
        [(1920, 1080), (1080, 1920), (1000, 900)], [(1, 1), (2, 1), (1, 1.5)], [100, 30]
    )
    for (width, height), (across, down), percentage in shapes:
        assign(scene.render, resolution_x=width, resolution_y=height, resolution_percentage=percentage)
        assign(scene.render, pixel_aspect_x=across, pixel_aspect_y=down)
        assert_as_blender(scene, points)


def test_a_percentage_that_rounds_follows_the_render(scene, points):
    camera = add_camera(size=(1001, 777), sensor_fit="VERTICAL")
    scene.render.resolution_percentage = 33
    positions = api.project(points).frames[0]
    lens = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=330, y=256)
    clip = np.array([lens @ camera.matrix_world.inverted() @ point.location.to_4d() for point in points])
    assert positions.shot.size == (330, 256)
    assert_allclose(positions.xy, (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) * (165, 128), atol=0.01)


def test_animated_parented_and_constrained(scene, points):
    camera = add_camera()
    camera.parent = link("Rig", scale=(2, 2, 2))
    camera.scale = (1, 3, 0.5)
    camera.constraints.new("TRACK_TO").target = points[0]
    animate(camera.parent, "rotation_euler", {1: (0, 0, 0), 6: (0.3, 0, 2)})
    animate(camera.data, "lens", {1: 20, 6: 80})
    animate(points[1], "location", {1: (0, 0, 0), 6: (1, 2, 1)})
    for positions in api.project(points, frames="2-6").frames:
        scene.frame_set(positions.frame)
        assert_as_blender(scene, points, positions)


def test_negative_frames(scene, points):
    add_camera()
    animate(points[0], "location", {-10: (2, 0, 0), 0: (0, 0, 0)})
    assert api.project(points[:1], frames=-10).rows()[0]["x"] == pytest.approx(960 + 533.333, abs=0.01)
    assert not bpy.context.preferences.edit.use_negative_frames


def test_hidden_objects_and_cameras_still_move(scene, points):
    camera = add_camera()
    animate(camera, "location", {1: (0, -10, 0), 3: (1, -12, 0)})
    for point in points:
        animate(point, "location", {1: (0, 0, 0), 3: point.location[:]})
    scene.frame_set(3)
    expected = blenders_own(scene, points)
    scene.frame_set(1)
    camera.hide_viewport = camera.hide_render = points[0].hide_render = points[1].hide_viewport = True
    animate(points[2], "hide_render", {2: True, 1: False})
    excluded = bpy.data.collections.new("Excluded")
    scene.collection.children.link(excluded)
    excluded.objects.link(points[3])
    scene.collection.objects.unlink(points[3])
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    assert_allclose(api.project(points, frames="1-3").frames[2].xy, expected[:, :2], atol=0.01)


def test_markers_switch_cameras(scene, points):
    wide, long = add_camera("Wide", lens=20), add_camera("Long", lens=90)
    for frame, camera in ((5, long), (3, wide)):
        scene.timeline_markers.new(camera.name, frame=frame).camera = camera
    add_camera("Unused")
    track = api.project(points, frames="1-6")
    assert {each.shot.camera for each in api.project(points, frames="1-6", camera="Unused").frames} == {
        "Unused"
    }
    assert scene.camera.name == "Unused"
    for positions in track.frames:
        scene.frame_set(positions.frame)
        assert positions.shot.camera == scene.camera.name
        assert_as_blender(scene, points, positions)


def assert_as_rendered(ball):
    positions, coverage = api.project([ball]).frames[0], rendered_coverage()
    assert positions.shot.size == coverage.shape[::-1]
    assert_allclose(positions.box[0], box_of(coverage), atol=1)
    assert_allclose(positions.xy[0], centre_of(coverage), atol=0.3)


@pytest.mark.parametrize("parent_scale", [(1, 2, 0.6), (-1, 1, 1)], ids=["sheared", "mirrored"])
def test_distorted_cameras_as_rendered(parent_scale):
    camera = add_camera(size=(96, 64))
    camera.parent = link("Rig", scale=parent_scale)
    camera.rotation_euler = (1.5, 0.5, 0.1)
    assert_as_rendered(add("uv_sphere", "Ball", location=(1, 0, -0.3), scale=(0.4,) * 3))
    with pytest.raises(OctaviewError, match="mirrored or sheared"):
        api.export_camera("unreal")


@pytest.mark.parametrize("crop", [False, True])
def test_render_border(scene, crop):
    add_camera(size=(100, 70))
    assign(scene.render, use_border=True, use_crop_to_border=crop)
    assign(scene.render, border_min_x=0.29, border_max_x=0.877, border_min_y=0.215, border_max_y=0.7)
    ball = add("uv_sphere", "Ball", location=(1, 0, -0.2), scale=(0.4,) * 3)
    assert_as_rendered(ball)
    ball.location = (-1.7, 0, 1)
    row = api.project([ball]).rows()[0]
    assert not row["on_screen"]
    assert_allclose(row["box"], box_of(rendered_coverage()), atol=1)


PANORAMAS = {
    "whole": {"panorama_type": "EQUIRECTANGULAR"},
    "part": {
        "panorama_type": "EQUIRECTANGULAR",
        "longitude_min": -1,
        "longitude_max": 2,
        "latitude_min": -0.5,
    },
    "shifted": {"panorama_type": "EQUIRECTANGULAR", "shift_x": 0.1, "shift_y": 0.05},
    "equidistant": {
        "panorama_type": "FISHEYE_EQUIDISTANT",
        "fisheye_fov": 4,
        "shift_x": 0.05,
        "shift_y": -0.1,
    },
    "equisolid": {"panorama_type": "FISHEYE_EQUISOLID", "fisheye_lens": 9},
    "vertical": {"panorama_type": "FISHEYE_EQUISOLID", "fisheye_lens": 7, "sensor_fit": "VERTICAL"},
    "polynomial": {"panorama_type": "FISHEYE_LENS_POLYNOMIAL", "fisheye_polynomial_k1": -0.09},
}


@pytest.mark.parametrize("name", PANORAMAS)
def test_panoramas_as_rendered(name):
    add_camera(size=(128, 80), type="PANO", **PANORAMAS[name]).rotation_euler = (1.5, 0.2, 0.1)
    ball = add("uv_sphere", "Ball", location=(4, -5, 2), scale=(0.5,) * 3)
    assert_as_rendered(ball)
    ball.hide_render = True
    # A long beam bends, and leaves the picture or the lens' field.
    beam = add("cube", "Beam", location=(0, -7, 2), scale=(9, 0.7, 0.7))
    assert_allclose(api.project([beam]).rows()[0]["box"], box_of(rendered_coverage()), atol=1)


def test_a_box_over_the_seam_and_pole():
    add_camera(size=(128, 64), type="PANO", panorama_type="EQUIRECTANGULAR")
    for location in ((0.3, -14, 0), (0.2, -10.3, 3)):
        cube = add("cube", "Cube", location=location)
        assert_allclose(api.project([cube]).rows()[0]["box"], box_of(rendered_coverage()), atol=1)
        cube.hide_render = True


def test_other_cameras_are_refused_by_name(points):
    add_camera("Probe", type="PANO", panorama_type="MIRRORBALL")
    with pytest.raises(OctaviewError, match=r"'Probe'.*'Mirror Ball'"):
        api.project(points)


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_to_unreal_and_back(scene, points, kind):
    camera = add_camera(type=kind, lens=24, shift_x=0.1, shift_y=0.05)
    camera.rotation_euler = (1.3, 0.2, -0.1)
    scene.unit_settings.scale_length = 0.5
    expected = blenders_own(scene, points)[:, :2]
    values = api.export_camera("unreal").frames[0]
    lens = {
        "fov": values["fov"] or 90,
        "ortho_width": values["ortho_width"],
        "off_center": values["off_center"],
    }
    view = View.from_unreal(
        values["location"], values["rotation"], aspect=values["aspect"], constrain_aspect=True, **lens
    )
    in_unreal = blender_to_unreal([point.location for point in points], unit_scale=0.5)
    assert_allclose(view.project(in_unreal).xy, expected, atol=0.01)
    assert (
        api.camera_from_unreal(values["location_text"], values["rotation_text"], **lens)
        == scene.camera
        != camera
    )
    assert_allclose(blenders_own(scene, points)[:, :2], expected, atol=0.01)


def test_worked_unreal_values():
    add_camera(lens=24)
    values = api.export_camera("unreal").frames[0]
    assert_allclose([*values["location"], *values["rotation"]], (0, 1000, 0, 0, -90, 0), atol=1e-4)
    assert values["fov"] == pytest.approx(73.74, abs=0.005)
    assert_allclose([values["focal_length"], *values["filmback"].values()], (24, 36, 20.25, 0, 0))


def test_a_full_circle_never_jumps():
    camera = add_camera()
    camera.driver_add("rotation_euler", 2).driver.expression = "frame * pi / 18"
    rotations = np.array([frame["rotation"] for frame in api.export_camera("unreal", frames="0-40").frames])
    assert_allclose(np.diff(rotations, axis=0), [(0, -10, 0)] * 40, atol=1e-3)


def test_exported_cameras_follow_markers_and_rigs(scene):
    rig = link("Rig", hide_render=True)
    animate(rig, "location", {3: (2, 0, 0), 1: (0, 0, 0)})
    for frame, name in enumerate(("First", "Second", "Third"), 1):
        scene.timeline_markers.new(name, frame=frame).camera = add_camera(name)
        bpy.data.objects[name].parent = rig
    frames = api.export_camera("unreal", frames="1-3").frames
    assert [frame["camera"] for frame in frames] == ["First", "Second", "Third"]
    assert_allclose([frame["location"][0] for frame in frames], (0, 100, 200), atol=1e-3)


def test_opengl_matrices_are_blenders_own():
    camera = add_camera(shift_x=0.2)
    values = api.export_camera("matrices").frames[0]
    lens = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=1920, y=1080)
    assert_allclose(values["projection"], lens, atol=1e-5)
    assert_allclose(values["view"], camera.matrix_world.inverted(), atol=1e-5)


@pytest.mark.parametrize(
    ("viewport", "size", "pixel"),
    [
        ({"width": 1024, "height": 768}, (1024, 768), (1024, 96)),
        ({"width": 1024, "height": 768, "aspect": "x"}, (1024, 768), (1024, 96)),
        ({"width": 1024, "height": 768, "aspect": "y"}, (1024, 768), (512 + 384 * 16 / 9, 0)),
        ({"split_screen": "two-vertical", "player": 2}, (1920, 1080), (1920, 270)),
        ({"split_screen": "two-vertical", "player": 2, "viewport_relative": True}, (960, 540), (960, 0)),
    ],
)
def test_unreal_viewports(viewport, size, pixel):
    add_camera()
    top_right = link("Corner", location=(3.6, 0, 2.025))
    positions = api.project([top_right], viewport=UnrealViewport(**viewport)).frames[0]
    assert positions.shot.size == size
    assert_allclose([*positions.xy[0], positions.depth[0]], (*pixel, 10), atol=0.01)


@pytest.mark.parametrize(
    "view",
    [
        View.orthographic((1, -5, 2), (1, 1, 0), (0, 0, 1), (-4, 1, -2, 3, -3, 20), (300, 200)),
        View.from_unreal(
            (0, 900, 50), (5, -80, 20), 175, (0, 0, 200, 400), off_center=(0.2, -0.3)
        ).to_blender_world(),
    ],
)
def test_set_camera(scene, points, view):
    set_camera(add_camera(), scene, view)
    assert_allclose(
        blenders_own(scene, points)[:, :2], view.project([p.location for p in points]).xy, atol=0.01
    )


def test_level_with_the_camera_is_not_in_front():
    camera = add_camera()
    camera.rotation_euler = (math.pi / 2, 0, math.pi / 2)
    places = [(0, -10, 0), (0, -10, 3), (0, -10, -3), (0, -5, 0), (0, -15, 0), (4, -10, 1)]
    for row in api.project([link("Point", location=place) for place in places]).rows():
        assert (row["x"], row["y"], row["in_front"], row["on_screen"]) == (None, None, False, False)
