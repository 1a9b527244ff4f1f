"""View, against worked values and a second derivation that uses no matrices."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from octaview.core import (
    SPLIT_SCREENS,
    Rect,
    UnrealCamera,
    View,
    axes_to_rotator,
    blender_to_unreal,
    constrained_rect,
    distance_for_screen_size,
    edge_indicators,
    fitted_view,
    isometric_view,
    pixel_view,
    rotator_to_axes,
    screen_size,
    split_screen,
    unreal_to_blender,
)
from octaview.core.camera.projection import BLOCK
from octaview.formats.screen_settings import UnrealViewport
from strategies import number_arrays, numbers, rows_of

APIS = ["unreal", "direct3d", "opengl", "vulkan"]
ON_AXIS = (0, 0, -10)


def turned(a, b, degrees):
    """The 2D point (a, b), turned through an angle by way of polar coordinates."""
    radius, angle = math.hypot(a, b), math.atan2(b, a) + math.radians(degrees)
    return radius * math.cos(angle), radius * math.sin(angle)


def by_trigonometry(point, location, rotation, fov, viewport, aspect, axis):
    """Undo yaw, pitch and roll one by one; then a pixel is a focal length times a tangent."""
    pitch, yaw, roll = rotation
    x, y, z = np.subtract(point, location)
    ahead, right = turned(x, y, -yaw)
    ahead, up = turned(ahead, z, -pitch)
    right, up = turned(right, up, roll)
    left, top, width, height = viewport
    half = math.radians(fov) / 2
    if axis == "x" or (axis == "major" and width > height):
        focal = width / 2 / math.tan(half)
    else:
        focal = height / 2 / math.tan(math.atan(math.tan(half) / aspect))
    across, above = math.atan2(right, ahead), math.atan2(up, ahead)
    return left + width / 2 + focal * math.tan(across), top + height / 2 - focal * math.tan(above), ahead


UNREAL_CAMERAS = st.fixed_dictionaries(
    {
        "location": number_arrays(-5000, 5000, 3),
        "rotation": number_arrays(-400, 400, 3),
        "fov": numbers(10, 150),
        "viewport": st.tuples(*[st.integers(0, 900)] * 2, *[st.integers(100, 3000)] * 2),
        "aspect": numbers(0.5, 2.5),
        "axis": st.sampled_from(["x", "y", "major"]),
    }
)


@st.composite
def views_with_points(draw):
    """A view, and points before it in and around its picture."""
    kind = draw(st.sampled_from([{}, {"far": 7000.0}, {"ortho_width": 3000.0, "far": 9000.0}]))
    view = View.from_unreal(**draw(UNREAL_CAMERAS), off_center=draw(number_arrays(-0.4, 0.4, 2)), **kind)
    places = draw(rows_of(st.tuples(numbers(-0.3, 1.3), numbers(-0.3, 1.3), numbers(20, 6000)), 8))
    # Pixel centres, which are never 0, where a relative tolerance allows nothing.
    pixels = np.floor(view.rect[:2] + places[:, :2] * view.rect[2:]) + 0.5
    return view, view.unproject(pixels, places[:, 2])


@settings(max_examples=100)
@given(camera=UNREAL_CAMERAS, points=rows_of(number_arrays(-9000, 9000, 3), 10))
def test_agrees_with_trigonometry(camera, points):
    expected = np.array([by_trigonometry(point, **camera) for point in points])
    # Rounding decides the flags in the camera's plane, on the near plane, and on the picture's edges.
    limits = np.column_stack([np.reshape(Rect(*camera["viewport"]).corners, (2, 2)), (0, 10)])
    decided = (np.abs(expected[:, None] - np.vstack([limits, np.zeros(3)])) > 0.01).all(axis=(1, 2))
    assume(decided.any())
    hit, expected = View.from_unreal(**camera).project(points[decided]), expected[decided]
    front = expected[:, 2] > 0
    assert_allclose(hit.depth, expected[:, 2], atol=1e-8)
    assert_allclose(hit.xy[front], expected[front, :2], rtol=1e-8)
    assert np.isnan(hit.xy[~front]).all()
    assert (hit.in_front == front).all()
    assert (hit.unreal_flag == front).all()
    share = (expected[:, :2] - camera["viewport"][:2]) / camera["viewport"][2:]
    assert (hit.on_screen == (((share >= 0) & (share <= 1)).all(axis=1) & (expected[:, 2] >= 10))).all()


@pytest.mark.parametrize(
    ("camera", "point", "pixel"),
    [
        ({}, ON_AXIS, (960, 540)),
        ({"shift": (0.1, 0)}, ON_AXIS, (768, 540)),
        ({"shift": (0, 0.1)}, ON_AXIS, (960, 732)),
        ({"ortho_scale": 6}, (1, 0, -10), (1280, 540)),
    ],
)
def test_worked_blender_cameras(camera, point, pixel):
    assert_allclose(View.from_blender(np.eye(4), **camera).project(point).xy, pixel)


@pytest.mark.parametrize(("fit", "focal"), [("AUTO", 2666.67), ("HORIZONTAL", 1500)])
def test_portrait_focal_length(fit, focal):
    camera = View.from_blender(np.eye(4), (1080, 1920), sensor_fit=fit).opencv()
    assert_allclose(camera.K, [[focal, 0, 539.5], [0, focal, 959.5], [0, 0, 1]], atol=0.01)


def test_24_mm_lens_in_unreal():
    view = View.from_blender(np.eye(4), lens=24).to_unreal_world()
    assert UnrealCamera.from_view(view).fov == pytest.approx(73.74, abs=0.005)


@pytest.mark.parametrize("rotation", [(0, 90, 0), (0, 180, 90), (90, 0, 0)])
def test_behind_or_level_with_the_camera_has_no_position(rotation):
    view = View.from_unreal((12.3, 45.6, 7.89), rotation)
    offsets = np.array([(0, 0, 0), (50, 0, 0), (20, 10, -100), (0, 0, -100)]) @ view.axes
    hit = view.project(view.eye + offsets)
    assert np.isnan(hit.xy).all()
    assert not (hit.in_front | hit.on_screen | hit.unreal_flag).any()


def test_outside_view_keeps_a_point_on_its_own_side():
    hit = View.from_unreal(viewport=(100, 0, 1920, 1080)).project(
        [(-100, 50, 25), (100, 50, 25)], outside_view=True
    )
    assert_allclose(hit.xy, [(1540, 300)] * 2)
    assert hit.unreal_flag.tolist() == [False, True]
    assert_allclose(View.from_unreal().project((-100, 50, 25), outside_view=True).xy, (1440, 300))


def test_orthographic_flag_is_always_set():
    hit = View.from_unreal(ortho_width=400, axis="x").project([(-50, 100, 0), (50, 100, 0)])
    assert_allclose(hit.xy, [(1440, 540)] * 2)
    assert hit.unreal_flag.tolist() == [True, True]
    assert hit.in_front.tolist() == hit.on_screen.tolist() == [False, True]


def test_off_center_is_subtracted_from_ndc():
    assert_allclose(View.from_unreal(off_center=(0.5, 0.5)).project((100, 0, 0)).xy, (480, 810))


def test_the_right_edge_is_pixel_1920():
    hit = View.from_unreal().project((100, 99.9999999, 0))
    assert_allclose(hit.xy, (1920, 540))
    assert hit.on_screen


@pytest.mark.parametrize(
    ("viewport", "aspect", "expected"),
    [
        ((0, 0, 1024, 768), 16 / 9, (0, 96, 1024, 576)),
        ((0, 0, 1920, 1080), 4 / 3, (240, 0, 1440, 1080)),
        ((0, 0, 1366, 768), 16 / 9, (0, 0, 1366, 768)),
        ((10, 20, 101, 100), 2.0, (10, 45, 101, 51)),  # both halves round up
    ],
)
def test_constrained_rect(viewport, aspect, expected):
    assert constrained_rect(Rect(*viewport), aspect) == expected


def test_letterboxed_picture_fills_rows_96_to_672():
    view = View.from_unreal(viewport=(0, 0, 1024, 768), constrain_aspect=True)
    assert_allclose(view.project([(160, -160, 90), (160, 160, -90)]).xy, [(0, 96), (1024, 672)], atol=1e-9)
    assert not view.project((160, 0, 95)).on_screen


def test_right_hand_player():
    view = View.from_unreal(viewport=split_screen((1920, 1080), "two-vertical")[1])
    point = view.unproject((1200, 200), 500)
    assert_allclose(view.project(point).xy, (1200, 200))
    assert_allclose(view.project(point, viewport_relative=True).xy, (240, 200))
    assert_allclose(view.deproject((240, 200), viewport_relative=True), view.deproject((1200, 200)))


@pytest.mark.parametrize("layout", UnrealViewport.declared()["split_screen"].choices)
def test_split_screens_tile_the_window(layout):
    covered = np.zeros((1080, 1920), int)
    for x, y, width, height in split_screen((1920, 1080), layout):
        covered[y : y + height, x : x + width] += 1
    assert (covered == 1).all()
    UnrealViewport(split_screen=layout, player=len(SPLIT_SCREENS[layout]))


@pytest.mark.parametrize("shape", [(0, 3), (3,), (2, 5, 3), (2 * BLOCK + 7, 3)])
@pytest.mark.parametrize("dtype", [np.float32, np.int64])
@settings(max_examples=10)
@given(values=st.lists(st.integers(1, 900), min_size=7, max_size=20, unique=True))
def test_any_shape_and_type(shape, dtype, values):
    points = np.resize(values, shape).astype(dtype)
    hit = View.from_unreal().project(points)
    x, y, z = np.moveaxis(points.astype(float), -1, 0)
    assert_allclose(hit.xy, np.stack([960 + 960 * y / x, 540 - 960 * z / x], axis=-1), atol=1e-6)
    assert hit.depth.shape == hit.in_front.shape == hit.on_screen.shape == shape[:-1]


def test_bad_points_are_flagged():
    assert not View.from_unreal().project([(np.nan, 0, 0), (np.inf, np.inf, 0)]).on_screen.any()


@pytest.mark.parametrize(
    "bad", [{"fov": 180}, {"viewport": (0, 0, 0, 5)}, {"axis": "z"}, {"location": (0, 0)}, {"ortho_width": 0}]
)
def test_impossible_cameras_are_refused(bad):
    with pytest.raises(ValueError, match="must"):
        View.from_unreal(**bad)


@given(seen=views_with_points())
def test_rays_start_on_the_near_plane_and_meet_their_points(seen):
    view, points = seen
    origin, direction = view.deproject(view.project(points).xy)
    assert_allclose(view.project(origin).depth, view.near, atol=1e-8)
    distance = np.linalg.norm(points - origin, axis=1, keepdims=True)
    assert_allclose(origin + distance * direction, points, atol=1e-6)
    assert_allclose(view.deproject((7.9, 3.2), truncate=True), view.deproject((7, 3)))


@pytest.mark.parametrize(
    ("api", "near", "far", "top"),
    [("unreal", 1, 0, 1), ("direct3d", 0, 1, 1), ("opengl", -1, 1, 1), ("vulkan", 0, 1, -1)],
)
@pytest.mark.parametrize("ortho_width", [None, 500])
def test_clip_conventions(api, near, far, top, ortho_width):
    view = View.from_unreal(
        (1, 2, 3), (10, 20, 30), ortho_width=ortho_width, near=5, far=900, off_center=(0.2, 0.1)
    )
    corners = np.column_stack([view.unproject([(0, 0), (1920, 1080)], [5, 900]), (1, 1)])
    clip = corners @ view.world_to_clip(api, vectors="row")
    assert_allclose(clip[:, :3] / clip[:, 3:], [(-1, top, near), (1, -top, far)], atol=1e-9)
    assert_allclose(view.projection_matrix(api) @ view.view_matrix(api) @ corners.T, clip.T, atol=1e-9)


def test_unreal_matrices_as_the_engine_writes_them():
    view = View.from_unreal(constrain_aspect=True)
    remap = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    reversed_z = [[1, 0, 0, 0], [0, 16 / 9, 0, 0], [0, 0, 0, 1], [0, 0, 10, 0]]
    assert_allclose(view.view_matrix("unreal", vectors="row"), remap)
    assert_allclose(view.projection_matrix("unreal", vectors="row"), reversed_z)


@pytest.mark.parametrize("api", APIS)
@given(seen=views_with_points(), vectors=st.sampled_from(["column", "row"]))
def test_a_view_from_its_matrix(api, seen, vectors):
    view, points = seen
    again = View.from_matrix(
        3 * view.world_to_clip(api, vectors=vectors), view.rect, api, vectors=vectors, eye=view.eye
    )
    assert_allclose(again.project(points).xy, view.project(points).xy, atol=1e-5)
    assert_allclose(again.project(points).depth, view.project(points).depth, atol=1e-5)
    assert_allclose((again.near, again.far), (view.near, view.far), rtol=1e-6, atol=1e-6)


def test_a_transposed_matrix_is_refused():
    view = View.from_unreal((120, 4500, -3500), (35, -150, 70), off_center=(0.1, -0.2), far=7000.0)
    with pytest.raises(ValueError, match="vectors"):
        View.from_matrix(view.world_to_clip("opengl").T, view.rect)


@given(seen=views_with_points())
def test_both_worlds_give_the_same_pixels(seen):
    view, points = seen
    in_blender = view.to_blender_world(unit_scale=0.5)
    assert_allclose(in_blender.project(unreal_to_blender(points, unit_scale=0.5)).xy, view.project(points).xy)
    camera = UnrealCamera.from_view(in_blender.to_unreal_world(unit_scale=0.5))
    assert_allclose(camera.view(view.rect).project(points).xy, view.project(points).xy, atol=1e-6)
    assert_allclose(blender_to_unreal((1, 2, 3)), (100, -200, 300))


@pytest.mark.parametrize("turn", [(0, 1, 0), (1, 0, 0), (0, 0, 1), (1, 1, 1)])
def test_angles_never_jump(turn):
    previous = None
    for step in range(0, 725, 5):
        axes = rotator_to_axes(np.multiply(turn, step) + np.array([0, 30, 10]))
        rotator = axes_to_rotator(axes, near=previous)
        assert_allclose(rotator_to_axes(rotator), axes, atol=1e-9)
        assert previous is None or np.abs(rotator - previous).max() <= 10.001
        previous = rotator


@given(seen=views_with_points())
def test_cropping_keeps_pixels(seen):
    view, points = seen
    cropped = view.cropped(Rect(view.rect.x + 10, view.rect.y + 20, 50, 40))
    assert_allclose(cropped.project(points).xy, view.project(points).xy)


def test_orthographic_box():
    view = View.orthographic((0, 0, 5), (1, 0, 0), (0, 1, 0), (-4, 4, -3, 3, 0, 10), (800, 600))
    assert_allclose(view.world_to_clip() @ (2, 3, 0, 1), (0.5, 1, 0, 1))


def test_pixel_view():
    assert_allclose(pixel_view((800, 600)).project((30, 40, 0)).xy, (30, 560))
    assert_allclose(pixel_view((800, 600), y_down=True).project((30, 40, 0)).xy, (30, 40))


def test_isometric_view_shortens_every_axis_alike():
    hit = isometric_view((0, 0, 0), 10, (1000, 500)).project(np.eye(3))
    assert_allclose(np.linalg.norm(hit.xy - (500, 250), axis=1), 100 * math.sqrt(2 / 3))
    assert_allclose(hit.xy[2, 0], 500)
    assert hit.on_screen.all()


@pytest.mark.parametrize("direction", [(1, 2, -3), (0, 0, -1)])
@given(cloud=rows_of(number_arrays(-3, 3, 3), 20, least=0))
def test_fitted_view_is_tight(direction, cloud):
    # Six of them give it an extent along every axis, beside which the margin is small.
    points = 1000 + np.vstack([2 * np.eye(3), -2 * np.eye(3), cloud.reshape(-1, 3)]) * (1, 5, 20)
    view = fitted_view(points, direction, (512, 256))
    hit = view.project(points)
    assert hit.on_screen.all()
    assert_allclose([*hit.xy.min(axis=0), *hit.xy.max(axis=0)], (0, 0, 512, 256), atol=0.02)
    assert_allclose((hit.depth.min(), hit.depth.max()), (view.near, view.far), atol=0.001)
    assert_allclose(view.forward, direction / np.linalg.norm(direction))


@pytest.mark.parametrize(
    ("point", "xy", "angle"),
    [
        ((100, 500, 0), (1900, 540), 0),
        ((100, 0, 500), (960, 20), -90),
        ((-100, -5, 0), (20, 540), 180),  # behind, on the left
        ((0, 30, -30), (1480, 1060), 45),  # level with the camera
        ((-100, 0, 0), (960, 1060), 90),
    ],
)
def test_edge_indicators(point, xy, angle):
    arrow = edge_indicators(View.from_unreal(), point, margin=20)
    assert arrow.at_edge
    assert_allclose(arrow.xy, xy)
    assert arrow.angle % 360 == pytest.approx(angle % 360)


def test_a_target_on_screen_needs_no_arrow():
    arrows = edge_indicators(View.from_unreal(), [(100, 50, 0), (100, 0, 0)], margin=20)
    assert not arrows.at_edge.any()
    assert_allclose(arrows.xy, [(1440, 540), (960, 540)])


def test_screen_size():
    view = View.from_unreal()
    # Ahead, a 100 cm sphere at 10 m is 192 of 1080 rows; to the side it counts the same.
    assert_allclose(screen_size(view, [(1000, 0, 0), (0, -1000, 0)], 100), 192 / 1080)
    assert distance_for_screen_size(view, 100, 192 / 1080) == pytest.approx(1000)
    assert screen_size(View.from_unreal(ortho_width=1920), (5000, 0, 0), 100) == pytest.approx(200 / 1080)
