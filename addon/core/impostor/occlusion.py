"""Ambient occlusion from depth pictures, each of which is the shadow map of a light in its direction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..camera.view import View
from .encoding import decode_heights, decode_normals
from .framing import Cell, pixel_matrix
from .layers import Layers, coverage_in, height_in
from .packing import Atlas

# In texels. A point is lifted off its surface, and must lie clearly behind what shadows it.
_LIFT = 1.2
_BIAS = 0.8
# A point is at least this much as open as it is towards the viewer, wherever its shading normal may point.
_VIEWERS_SIDE = 0.5
_POINTS_AT_ONCE = 2048


class DepthPicture(NamedTuple):
    view: View
    coverage: np.ndarray  # (h, w)
    height: np.ndarray  # (h, w) of 1 - depth / far

    @classmethod
    def of_cell(cls, atlas: Atlas, cell: Cell) -> "DepthPicture":
        coverage = atlas.coverage[cell.crop] / np.float32(255)
        return cls(cell.view, coverage, decode_heights(atlas.height[cell.crop]))

    @classmethod
    def of_layers(cls, view: View, layers: Layers) -> "DepthPicture":
        return cls(view, coverage_in(layers).copy(), height_in(layers))

    def surface_points(self) -> np.ndarray:
        """The point (n, 3) behind each covered texel, row by row."""
        rows, columns = np.nonzero(self.coverage)
        depths = (1 - self.height[rows, columns]) * self.view.far
        return self.view.unproject(np.column_stack([columns, rows]) + 0.5, depths)


class ShadowMaps:
    """Depth pictures from all around, at one scale."""

    def __init__(self, pictures: Sequence[DepthPicture]) -> None:
        # An empty rim takes the points that fall outside a picture.
        self._coverage = np.concatenate([np.pad(p.coverage, 1).ravel() for p in pictures], dtype=np.float32)
        self._height = np.concatenate([np.pad(p.height, 1).ravel() for p in pictures], dtype=np.float32)
        views = [picture.view for picture in pictures]
        self._sizes = np.array([view.size for view in views], np.int32).T[..., None] + 2
        areas = self._sizes.prod(0)
        self._starts = (np.cumsum(areas, axis=0) - areas).astype(np.int32)
        self._to_pixels = np.stack([pixel_matrix(view) for view in views], axis=1).astype(np.float32)
        self._to_pixels[:2, :, 3] += 1
        self._directions = -np.array([view.forward for view in views], np.float32)
        self._texel = 1 / abs(float(views[0].focal[0]))
        self._bias = _BIAS * self._texel / views[0].far

    def shadows(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(pictures, n): how much of each one's light is kept from each point (n, 3)."""
        lifted = np.ones((4, len(points)), np.float32)
        lifted[:3] = (points + _LIFT * self._texel * normals).T
        projected = self._to_pixels @ lifted
        x, y = np.clip(projected[:2].astype(np.int32), 0, self._sizes - 1)
        texel = self._starts + y * self._sizes[0] + x
        return self._coverage.take(texel) * (self._height.take(texel) > projected[2] + self._bias)

    def openness(self, points: np.ndarray, normals: np.ndarray, view: View) -> np.ndarray:
        """The cosine-weighted share of the sky that reaches each point."""
        normals, result = facing_viewer(normals, view), np.empty(len(points), np.float32)
        before = np.maximum(self._directions @ -np.array(view.forward, np.float32), 0)
        for start in range(0, len(points), _POINTS_AT_ONCE):
            block = slice(start, start + _POINTS_AT_ONCE)
            shadow = self.shadows(points[block], normals[block])
            weight = np.maximum(self._directions @ normals[block].T, 0)
            around_normal = 1 - np.einsum("ij,ij->j", shadow, weight) / weight.sum(0)
            result[block] = np.maximum(around_normal, _VIEWERS_SIDE * (1 - before @ shadow / before.sum()))
        return result


def facing_viewer(normals: np.ndarray, view: View) -> np.ndarray:
    """Rounded normals of leaves often point into the crown. The side that is seen is the open one."""
    return np.where(normals @ np.array(view.forward)[:, None] > 0, -normals, normals)


def occlude(atlas: Atlas, cell: Cell, shadows: ShadowMaps) -> None:
    picture = DepthPicture.of_cell(atlas, cell)
    if picture.coverage.any():
        normals = decode_normals(atlas.normals[cell.crop][picture.coverage > 0])
        atlas.darken(cell, shadows.openness(picture.surface_points(), normals, cell.view))
