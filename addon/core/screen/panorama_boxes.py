"""2D boxes through a panoramic camera, whose straight edges bend."""

from __future__ import annotations

import math

import numpy as np

from ..camera.panorama import Panorama
from ..geometry import Floats, Indices
from .shapes import PlacedShapes, grow_bounds

_BOX_TOLERANCE = 0.2  # pixels
_MOST_SPLITS = 48


def panorama_boxes(camera: Panorama, placed: PlacedShapes) -> Floats:
    """Each shape's box (P, 4). Straight edges bend here, so the vertices alone do not give it."""
    boxes = np.full((len(placed), 4), np.nan)
    matrices = placed.relative_to(camera.eye.tolist(), camera.axes)
    with np.errstate(invalid="ignore", divide="ignore"):
        for batch, vertices in placed.transformed(matrices, np.arange(len(placed))):
            stride = vertices.shape[2]
            points = vertices.transpose(0, 2, 1).reshape(-1, 3)
            _include(camera, boxes, points, np.repeat(batch, stride))
            triangles = placed.triangles(batch, stride)
            _refine(camera, boxes, points[triangles], batch[triangles[:, 0] // stride])
    return boxes


def _include(camera: Panorama, boxes: Floats, points: Floats, owners: Indices) -> None:
    hit = camera.project_view_space(points)
    grow_bounds(boxes, owners[hit.on_screen], hit.xy[hit.on_screen], hit.xy[hit.on_screen])


def _refine(camera: Panorama, boxes: Floats, triangles: Floats, owners: Indices) -> None:
    """Keep halving the triangles that could still widen their shape's box."""
    corners = np.array(camera.rect.corners)
    for _ in range(_MOST_SPLITS):
        distances = np.linalg.norm(triangles, axis=2)
        directions = triangles / distances[..., None]
        axis = directions.sum(axis=1)
        axis /= np.linalg.norm(axis, axis=1, keepdims=True)
        radius = 2 * np.arcsin(
            np.minimum(np.linalg.norm(directions - axis[:, None], axis=2).max(axis=1) / 2, 1)
        )
        radius[radius >= math.pi / 2] = math.pi  # so wide a cone no longer holds the whole triangle
        centre, reach = camera.lens.cover(axis, radius)
        centre, reach = camera.pixels(centre), np.abs(reach) * camera.lens_rect[2:]
        low, high = np.maximum(centre - reach, corners[:2]), np.minimum(centre + reach, corners[2:])
        known = boxes[owners]
        settled = ((low >= known[:, :2] - _BOX_TOLERANCE) & (high <= known[:, 2:] + _BOX_TOLERANCE)).all(
            axis=1
        )
        in_range = distances.max(axis=1) >= camera.near
        in_range &= distances.min(axis=1) * np.cos(radius) <= camera.far
        large = radius > _BOX_TOLERANCE / max(camera.lens_rect[2:])
        open_ = np.flatnonzero((low <= high).all(axis=1) & ~settled & in_range & large)
        if not len(open_):
            return
        chords = np.linalg.norm(directions[open_] - np.roll(directions[open_], -1, axis=1), axis=2)
        order = (chords.argmax(axis=1)[:, None] + (0, 1, 2)) % 3
        a, b, c = triangles[open_[:, None], order].transpose(1, 0, 2)
        to_a, to_b, _ = distances[open_[:, None], order].T
        middle = a + (b - a) * (to_a / (to_a + to_b))[:, None]  # halves the angle, not the length
        _include(camera, boxes, middle, owners[open_])
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
        owners = np.tile(owners[open_], 2)
