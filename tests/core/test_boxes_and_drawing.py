import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from octaview.core import Rect, View, screen_box
from octaview.core.camera.panorama import Equirectangular, Fisheye, Panorama
from octaview.core.screen.captions import LabelSpace
from octaview.core.screen.painting import fill_outline, paint_lines
from octaview.core.screen.shapes import Shape
from octaview.core.screen.visibility import apart

FRAME = Rect(0, 0, 400, 200)
CAMERAS = {
    "perspective": View.from_blender(np.eye(4), (400, 200), lens=20, shift=(0.1, -0.05), clip=(0.5, 4)),
    "orthographic": View.from_blender(np.eye(4), (400, 200), ortho_scale=4, shift=(0.1, 0), clip=(0.5, 4)),
    "equirectangular": Panorama(
        np.zeros(3), np.eye(3), Equirectangular((-2, 2.5), (-1, 1.2)), 0.1, 99, FRAME, FRAME
    ),
    "fisheye": Panorama(np.zeros(3), np.eye(3), Fisheye((3.5, 3.5), 1.75), 0.1, 99, FRAME, FRAME),
}


@pytest.mark.parametrize("name", CAMERAS)
def test_boxes_agree_with_dense_sampling(name):
    view, random = CAMERAS[name], np.random.default_rng(1)
    u, v = np.random.default_rng(0).uniform(-0.05, 1.05, (2, 60_000)).clip(0, 1)
    weights = np.column_stack([1 - u, u * (1 - v), u * v])
    directions, compared = np.random.default_rng(2).normal(size=(100_000, 3)), 0
    for _ in range(25):
        corners = random.uniform(-3, 3, (3, 3)) - (0, 0, 1)
        # Near the eye a small area fills much of a panorama, so sample by direction too.
        along = np.linalg.solve(corners.T, directions.T).T
        along = along[(along > 0).all(axis=1)]
        samples = np.vstack([weights, along / along.sum(axis=1, keepdims=True)]) @ corners
        hit, box = view.project(samples), screen_box(view, corners, [(0, 1, 2)])
        if hit.on_screen.sum() < 2000:
            assert box is not None or not hit.on_screen.any()
            continue
        sampled = np.array([*hit.xy[hit.on_screen].min(axis=0), *hit.xy[hit.on_screen].max(axis=0)])
        margin = (sampled - box) * (1, 1, -1, -1)
        assert margin.min() > -0.25  # it holds every sample
        assert margin.max() < 5  # and sampling only misses the very tips
        compared += 1
    assert compared >= 8


def test_a_wall_that_covers_the_picture_with_no_vertex_in_it():
    wall = [(-90, -90, -2), (90, -90, -2), (0, 90, -2)]
    assert_allclose(screen_box(CAMERAS["perspective"], wall, [(0, 1, 2)]), (0, 0, 400, 200), atol=1e-9)
    assert screen_box(CAMERAS["perspective"], np.multiply(wall, (1, 1, -1)), [(0, 1, 2)]) is None


def test_labels_keep_apart_and_inside():
    space, random = LabelSpace(Rect(10, 20, 300, 200)), np.random.default_rng(0)
    placed = [space.place(anchor, 60, 18, 8) for anchor in random.uniform((10, 20), (310, 220), (80, 2))]
    corners = np.array([rect.corners for rect in placed if rect])
    assert 15 < len(corners) < 80
    assert (corners[:, :2] >= (10, 20)).all() and (corners[:, 2:] <= (310, 220)).all()
    for a, b in itertools.combinations(corners, 2):
        assert (a[2:] <= b[:2]).any() or (b[2:] <= a[:2]).any()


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


def test_bodies_that_share_a_picture_never_meet():
    random = np.random.default_rng(0)
    low = random.integers(0, 100, (300, 2))
    windows = np.hstack([low, low + random.integers(1, 90, (300, 2))])
    groups = list(apart(windows, np.arange(300)))
    assert sorted(np.concatenate(groups)) == list(range(300))
    assert 64 < len(groups) < 200
    for group in groups:
        for a, b in itertools.combinations(windows[group], 2):
            assert (a[2:] <= b[:2]).any() or (b[2:] <= a[:2]).any()


def test_a_draft_shape_has_nearly_the_same_box():
    random = np.random.default_rng(0)
    directions = random.normal(size=(2000, 3))
    vertices = (directions / np.linalg.norm(directions, axis=1, keepdims=True) * (1, 0.5, 0.2)).astype(
        np.float32
    )
    draft = Shape(vertices, lambda: np.empty((0, 3), int)).draft
    for _ in range(20):
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        exact, rough = (points @ turn for points in (vertices, draft.vertices))
        assert (np.ptp(rough, axis=0) / np.ptp(exact, axis=0) > 0.85).all()
    assert draft.triangles.shape == (48, 3)
