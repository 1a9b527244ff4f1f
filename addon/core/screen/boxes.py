"""2D boxes of geometry, clipped to the view volume."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..camera.panorama import Panorama
from ..camera.view import View
from ..geometry import Floats, Indices
from .panorama_boxes import panorama_boxes
from .shapes import PlacedShapes, Shape, ShapeSet, grow_bounds

_TRIANGLES_PER_CLIP = 1 << 16


def screen_box(view: View | Panorama, vertices: ArrayLike, triangles: ArrayLike) -> Floats | None:
    """(min x, min y, max x, max y) of one mesh's part inside the view volume, if there is any."""
    points = np.asarray(vertices, dtype=np.float64).reshape(-1, 3)
    if not len(points):
        return None
    placement = np.eye(4)
    placement[:3, 3] = points[0]  # shapes are single precision, so keep them near their own origin
    shape = Shape(points - points[0], lambda: np.asarray(triangles, dtype=np.intp).reshape(-1, 3))
    first = np.zeros(1, np.intp)
    box = shape_boxes(view, PlacedShapes(ShapeSet([shape]), first, placement[None], first))[0]
    return None if np.isnan(box[0]) else box


def shape_boxes(view: View | Panorama, placed: PlacedShapes) -> Floats:
    """Each shape's box (P, 4) in pixels, NaN where none of it is inside the view volume."""
    if isinstance(view, Panorama):
        return panorama_boxes(view, placed)
    # To (x, y, depth), where x and y are NDC times W.
    lens = np.diag([*view.scale, 1.0])
    if view.perspective:
        lens[:2, 2] = np.negative(view.offset)
    matrices = placed.relative_to(view.eye, lens @ view.axes)
    if not view.perspective:
        matrices[:, :2, 3] -= view.offset

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ndc, straddling = _whole_boxes(view, placed, matrices.astype(np.float32))
        _add_clipped_boxes(view, placed, matrices, straddling, ndc)
    x, y, width, height = view.rect
    corners = np.clip(ndc, -1, 1)[:, [0, 3, 2, 1]].reshape(-1, 2, 2)
    return ((corners * (1, -1) + 1) * (width / 2, height / 2) + (x, y)).reshape(-1, 4)


def _whole_boxes(view: View, placed: PlacedShapes, matrices: np.ndarray) -> tuple[Floats, Indices]:
    """NDC boxes of the shapes that lie wholly inside, and the shapes that may lie partly inside."""
    low, high = np.empty((2, len(placed), 3))
    for batch, vertices in placed.transformed(matrices, np.arange(len(placed))):
        if view.perspective:
            vertices[:, :2] /= vertices[:, 2:]
        low[batch], high[batch] = vertices.min(axis=2), vertices.max(axis=2)
    floor, ceiling = (-1, -1, view.near), (1, 1, view.far)
    inside = np.all((low >= floor) & (high <= ceiling), axis=1)
    beyond = (high < floor) | (low > ceiling)
    # Dividing mirrors what is behind the camera, so there only the depth can rule a shape out.
    outside = beyond[:, 2] | (beyond.any(axis=1) & (low[:, 2] >= view.near))
    boxes = np.where(inside[:, None], np.hstack([low[:, :2], high[:, :2]]), np.nan)
    return boxes, np.flatnonzero(~inside & ~outside)


def _add_clipped_boxes(
    view: View, placed: PlacedShapes, matrices: Floats, chosen: Indices, ndc: Floats
) -> None:
    waiting: list[tuple[Floats, Indices]] = []

    def clip_waiting() -> None:
        triangles, owners = (np.concatenate(column) for column in zip(*waiting, strict=True))
        triangles, owners = _clip(triangles, owners, _planes(view))
        corners = triangles[..., :2] / triangles[..., 2:] if view.perspective else triangles[..., :2]
        grow_bounds(ndc, owners, corners.min(axis=1), corners.max(axis=1))
        waiting.clear()

    for batch, vertices in placed.transformed(matrices, chosen):
        x, y, depth = vertices.transpose(1, 0, 2)
        w = depth if view.perspective else 1.0
        codes = np.zeros(depth.shape, np.uint8)
        for bit, outside in enumerate((x < -w, x > w, y < -w, y > w, depth < view.near, depth > view.far)):
            codes |= outside.view(np.uint8) << np.uint8(bit)
        for axis, values in enumerate((x, y)):
            kept = np.where(codes == 0, values / w, np.nan)
            ndc[batch, axis] = np.fmin.reduce(kept, axis=1)
            ndc[batch, axis + 2] = np.fmax.reduce(kept, axis=1)

        near_volume = np.flatnonzero(np.bitwise_and.reduce(codes, axis=1) == 0)
        if not len(near_volume):
            continue
        stride = codes.shape[1]
        triangles = placed.triangles(batch[near_volume], stride)
        a, b, c = codes[near_volume].ravel().take(triangles).T
        crossing = triangles[np.flatnonzero(((a | b | c) != 0) & ((a & b & c) == 0))]
        place, vertex = np.divmod(crossing, stride)
        waiting.append((vertices[near_volume[place], :, vertex], batch[near_volume[place[:, 0]]]))
        if sum(len(owners) for _, owners in waiting) > _TRIANGLES_PER_CLIP:
            clip_waiting()
    if waiting:
        clip_waiting()


def _planes(view: View) -> list[tuple[Floats, float]]:
    """(normal, constant) of each face of the view volume, positive inside."""
    slope = float(view.perspective)
    sides = [(np.array([x, y, slope]), 1 - slope) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    along = np.array([0.0, 0.0, 1.0])
    return [(along, -view.near), *sides, (-along, view.far)]


def _clip(triangles: Floats, owners: Indices, planes: list[tuple[Floats, float]]) -> tuple[Floats, Indices]:
    """The parts of triangles (T, 3, 3) inside all planes, as triangles, with their owners."""
    for normal, constant in planes:
        distance = (triangles.reshape(-1, 3) @ normal).reshape(-1, 3) + constant
        inside = distance >= 0
        if inside.all():
            continue
        count = inside.view(np.uint8) @ np.ones(3, np.uint8)
        cut = np.flatnonzero((count == 1) | (count == 2))
        tip_inside = count[cut] == 1
        # Turn each cut triangle so that its first corner is the one alone on its side.
        order = ((inside[cut] == tip_inside[:, None]).argmax(axis=1)[:, None] + (0, 1, 2)) % 3
        corners, gaps = triangles[cut[:, None], order], distance[cut[:, None], order]
        share = gaps[:, :1] / (gaps[:, :1] - gaps[:, 1:])
        crossings = corners[:, :1] + share[..., None] * (corners[:, 1:] - corners[:, :1])
        points = np.concatenate([corners, crossings], axis=1)
        tips, bases = points[tip_inside], points[~tip_inside]
        pieces = [tips[:, [0, 3, 4]], bases[:, [3, 1, 2]], bases[:, [3, 2, 4]]]
        triangles = np.concatenate([triangles[count == 3], *pieces])
        base_owners = owners[cut[~tip_inside]]
        owners = np.concatenate([owners[count == 3], owners[cut[tip_inside]], base_owners, base_owners])
    return triangles, owners
