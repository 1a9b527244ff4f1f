import itertools

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from octaview.core import Rect, View, screen_box
from octaview.core.camera.panorama import Equirectangular, Fisheye, Panorama
from octaview.core.screen.captions import LabelSpace
from octaview.core.screen.painting import fill_outline, paint_lines
from octaview.core.screen.shapes import Shape
from octaview.core.screen.visibility import apart
from strategies import directions, number_arrays, rows_of

PICTURE = Rect(0, 0, 400, 200)
CAMERAS = {
    "perspective": View.from_blender(np.eye(4), (400, 200), lens=20, shift=(0.1, -0.05), clip=(0.5, 2.5)),
    "orthographic": View.from_blender(np.eye(4), (400, 200), ortho_scale=4, shift=(0.1, 0), clip=(0.5, 2.5)),
    "equirectangular": Panorama(
        np.zeros(3), np.eye(3), Equirectangular((-2, 2.5), (-1, 1.2)), 0.1, 99, PICTURE, PICTURE
    ),
    "fisheye": Panorama(np.zeros(3), np.eye(3), Fisheye((3.5, 3.5), 1.75), 0.1, 99, PICTURE, PICTURE),
}


def evenly_spread(count, dimensions):
    """Points in the unit cube, each an irrational step from the last."""
    return np.arange(1, count + 1)[:, None] * np.sqrt([2, 3, 5, 7][:dimensions]) % 1


def on_a_sphere(count):
    heights, turns = (evenly_spread(count, 2) * (2, 2 * np.pi) - (1, 0)).T
    rings = np.sqrt(1 - heights**2)
    return np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights])


def are_apart(rectangles):
    pairs = itertools.combinations(rectangles, 2)
    return all((a[2:] <= b[:2]).any() or (b[2:] <= a[:2]).any() for a, b in pairs)


# Not in one plane with the eye.
TRIANGLES = (
    number_arrays(-3, 3, (3, 3))
    .map(lambda corners: corners - (0, 0, 1))
    .filter(lambda corners: abs(np.linalg.det(corners)) > 0.1)
)


@pytest.mark.parametrize("name", CAMERAS)
def test_boxes_agree_with_dense_sampling(name):
    view, compared = CAMERAS[name], []
    if isinstance(view, View):
        rays = view.unproject(evenly_spread(100_000, 2) * view.size, 1.0)
    else:
        rays = on_a_sphere(100_000)
    u, v = (evenly_spread(60_000, 2).T * 1.1 - 0.05).clip(0, 1)
    # The edges more densely, since a clipped one can end in a thin tip.
    edge = np.linspace((1, 0, 0), (0, 1, 0), 10_000)
    weights = np.vstack(
        [np.column_stack([1 - u, u * (1 - v), u * v]), *(np.roll(edge, k, 1) for k in range(3))]
    )

    @settings(max_examples=15, suppress_health_check=[HealthCheck.filter_too_much, HealthCheck.too_slow])
    @given(corners=TRIANGLES)
    @example(corners=np.array([(0, 1, 0.5), (-3, 1, -2), (0, -1, -1)]))
    def compare(corners):
        # Near the eye a small area fills much of the picture, so sample by direction too.
        along = rays @ np.linalg.inv(corners)
        along = along[(along > 0).all(axis=1)]
        samples = np.vstack([weights, along / along.sum(axis=1, keepdims=True)]) @ corners
        hit, box = view.project(samples), screen_box(view, corners, [(0, 1, 2)])
        if hit.on_screen.sum() < 2000:
            assert box is not None or not hit.on_screen.any()
            reject()  # too little of it shows, so another is drawn
        sampled = np.array([*hit.xy[hit.on_screen].min(axis=0), *hit.xy[hit.on_screen].max(axis=0)])
        margin = (sampled - box) * (1, 1, -1, -1)
        assert margin.min() > -0.25  # it holds every sample
        assert margin.max() < 5  # and sampling only misses the very tips
        compared.append(corners)

    compare()
    assert len(compared) >= 8


def test_a_wall_that_covers_the_picture_with_no_vertex_in_it():
    wall = [(-90, -90, -2), (90, -90, -2), (0, 90, -2)]
    assert_allclose(screen_box(CAMERAS["perspective"], wall, [(0, 1, 2)]), (0, 0, 400, 200), atol=1e-9)
    assert screen_box(CAMERAS["perspective"], np.multiply(wall, (1, 1, -1)), [(0, 1, 2)]) is None


def placed_labels(shares):
    """The corners of those that find room, for anchors at these shares of the area."""
    space = LabelSpace(Rect(10, 20, 300, 200))
    placed = [space.place(anchor, 60, 18, 8) for anchor in shares * (300, 200) + (10, 20)]
    return np.array([rect.corners for rect in placed if rect]).reshape(-1, 4)


@given(shares=rows_of(number_arrays(0, 1, 2), 80))
@example(shares=evenly_spread(80, 2))
def test_labels_keep_apart_and_inside(shares):
    corners = placed_labels(shares)
    assert (corners[:, :2] >= (10, 20)).all() and (corners[:, 2:] <= (310, 220)).all()
    assert are_apart(corners)


def test_a_crowd_gets_as_many_labels_as_fit():
    assert 15 < len(placed_labels(evenly_spread(80, 2))) < 80


def test_lines_are_where_they_are_asked_for():
    image = np.zeros((20, 30, 4), np.float32)
    segments = np.array([[(-1e6, 5.5), (1e6, 5.5)], [(20.0, 10), (20.0, 18)]])
    paint_lines(image, segments, np.array([(1, 0, 0), (0, 1, 0)]), 1.0)
    assert_allclose(image[5], [(1, 0, 0, 1)] * 30)
    assert not image[4].any() and not image[6].any()
    assert_allclose(image[14, 18:22, 3], (0, 0.5, 0.5, 0))
    assert_allclose(image[14, 19, :3], (0, 1, 0))


def test_outlines_fill_by_winding():
    def square(low, high):
        corners = np.array([(low, low), (high, low), (high, high), (low, high)], float)
        return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)

    assert fill_outline(np.concatenate([square(1, 9), square(3, 5)[:, ::-1]]), 10, 10).sum() == 60
    assert fill_outline(np.concatenate([square(1, 5), square(3, 7)]), 10, 10).sum() == 28


# Left, top, width and height.
CROWD = (evenly_spread(300, 4) * (100, 100, 89, 89) + (0, 0, 1, 1)).astype(int)


def windows_of(rectangles):
    return np.hstack([rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]])


@given(rectangles=rows_of(st.tuples(*[st.integers(0, 99)] * 2, *[st.integers(1, 89)] * 2), 100))
@example(rectangles=CROWD)
def test_silhouettes_that_share_a_picture_never_meet(rectangles):
    windows = windows_of(rectangles)
    groups = list(apart(windows, np.arange(len(windows))))
    assert sorted(np.concatenate(groups)) == list(range(len(windows)))
    assert all(are_apart(windows[group]) for group in groups)


def test_a_crowd_shares_pictures():
    assert 64 < len(list(apart(windows_of(CROWD), np.arange(300)))) < 200


@given(axes=rows_of(directions(), 10))
def test_a_draft_shape_has_nearly_the_same_box(axes):
    vertices = (on_a_sphere(2000) * (1, 0.5, 0.2)).astype(np.float32)
    draft = Shape(vertices, lambda: np.empty((0, 3), int)).draft
    exact, rough = (points @ axes.T for points in (vertices, draft.vertices))
    assert (np.ptp(rough, axis=0) / np.ptp(exact, axis=0) > 0.85).all()
    assert draft.triangles.shape == (48, 3)
