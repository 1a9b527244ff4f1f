"""Ambient occlusion from depth frames, each of which is the shadow map of a light in its direction."""

from collections.abc import Sequence

import numpy as np

from ..camera.view import View
from .atlas import Atlas
from .framing import Tile, pixel_matrix

# In texels. A point is lifted off its surface, and must lie clearly behind what shadows it.
_LIFT = 1.2
_BIAS = 0.8
_POINTS_AT_ONCE = 2048


class ShadowMaps:
    """Views from all around, each with its coverage and its height (1 - depth / far), both (h, w)."""

    def __init__(self, frames: Sequence[tuple[View, np.ndarray, np.ndarray]]) -> None:
        # An empty rim takes the points that fall outside a frame.
        self._coverage = np.concatenate(
            [np.pad(cover, 1).ravel() for _, cover, _ in frames], dtype=np.float32
        )
        self._height = np.concatenate([np.pad(high, 1).ravel() for _, _, high in frames], dtype=np.float32)
        views = [view for view, _, _ in frames]
        self._sizes = np.array([view.size for view in views], np.int32).T[..., None] + 2
        areas = self._sizes.prod(0)
        self._starts = (np.cumsum(areas, axis=0) - areas).astype(np.int32)
        self._to_frames = np.stack([pixel_matrix(view) for view in views], axis=1).astype(np.float32)
        self._to_frames[:2, :, 3] += 1
        self._directions = -np.array([view.forward for view in views], np.float32)
        self._texel = 1 / abs(float(views[0].focal[0]))
        self._bias = _BIAS * self._texel / views[0].far

    def openness(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The cosine-weighted share of the sky that reaches each point (n, 3)."""
        lifted = np.vstack([(points + _LIFT * self._texel * normals).T, np.ones(len(points))]).astype(
            np.float32
        )
        result = np.empty(len(points), np.float32)
        for start in range(0, len(points), _POINTS_AT_ONCE):
            block = slice(start, start + _POINTS_AT_ONCE)
            projected = self._to_frames @ lifted[:, block]
            x, y = np.clip(projected[:2].astype(np.int32), 0, self._sizes - 1)
            texel = self._starts + y * self._sizes[0] + x
            shadow = self._coverage.take(texel) * (self._height.take(texel) > projected[2] + self._bias)
            weight = np.maximum(self._directions @ normals[block].T, 0)
            result[block] = 1 - np.einsum("ij,ij->j", shadow, weight) / weight.sum(0)
        return result


def depth_frame(atlas: Atlas, tile: Tile) -> tuple[View, np.ndarray, np.ndarray]:
    return (
        tile.view,
        atlas.coverage[tile.crop] / np.float32(255),
        atlas.height[tile.crop] / np.float32(0xFFFF),
    )


def surface_points(view: View, coverage: np.ndarray, height: np.ndarray) -> np.ndarray:
    """The point (n, 3) behind each covered texel of a depth frame, row by row."""
    rows, columns = np.nonzero(coverage)
    return view.unproject(np.column_stack([columns, rows]) + 0.5, (1 - height[rows, columns]) * view.far)


def occlude(atlas: Atlas, tile: Tile, shadows: ShadowMaps) -> None:
    view, coverage, height = depth_frame(atlas, tile)
    if coverage.any():
        normals = atlas.normals[tile.crop][coverage > 0] / np.float32(127.5) - 1
        atlas.darken(tile, shadows.openness(surface_points(view, coverage, height), normals))
