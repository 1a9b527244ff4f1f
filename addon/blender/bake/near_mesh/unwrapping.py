"""Textures on a new UV map, for values that depend on the place on the surface."""

from dataclasses import dataclass

import numpy as np

from ....core.geometry import unit_vectors
from ....core.impostor.charts import Charts, Texels, lay_out
from ....core.impostor.dilation import nearest_covered
from .sheets import LARGEST_SIDE
from .skin import Skin, Spots, distinct_rows


@dataclass(frozen=True)
class Unwrapped:
    skin: Skin  # with its vertices split along the seams
    vertices: np.ndarray  # which of the old skin's each one was
    uvs: np.ndarray
    charts: Charts
    texels: Texels
    spots: Spots  # where those texels are

    @classmethod
    def of(cls, skin: Skin, texel: float, *, each_instance: bool) -> "Unwrapped | None":
        """Unless `each_instance` needs texels of its own, they share those of the first."""
        own = np.arange(len(skin.triangles))
        laid, place = (own, own) if each_instance else np.unique(skin.originals, return_inverse=True)
        triangles = skin.triangles[laid]
        points = distinct_rows([skin.positions])[1][triangles]
        layout = lay_out(skin.positions[triangles], points, skin.spans[laid], texel, LARGEST_SIDE)
        if not layout:
            return None
        charts, texels = layout
        chart = charts.chart[place].astype(np.int32).repeat(3)
        first, kinds = distinct_rows([skin.triangles.reshape(-1, 1), chart[:, None]])
        vertices = skin.triangles.ravel()[first]
        uvs = charts.corners[place[first // 3], first % 3] / charts.size
        spots = Spots(laid[texels.triangles], texels.weights)
        return cls(skin.with_vertices(vertices, kinds.reshape(-1, 3)), vertices, uvs, charts, texels, spots)

    def filling(self, is_hit: np.ndarray) -> np.ndarray:
        """For each texel (height, width), the spot to take its value from: its own, or the nearest."""
        covered = np.zeros(self.charts.size[::-1], bool)
        covered.flat[self.texels.places[is_hit]] = True
        return np.flatnonzero(is_hit)[nearest_covered(covered)[0]]

    def in_tangent_space(self, normals: np.ndarray) -> np.ndarray:
        """Of the subject's normals at the spots."""
        skin, spots = self.skin, self.spots
        edges, steps = (
            each[skin.triangles[:, 1:]] - each[skin.triangles[:, :1]] for each in (skin.positions, self.uvs)
        )
        turn = np.sign(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0])[:, None]
        along_u = unit_vectors((edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * turn)
        turn[skin.is_mirrored] *= -1
        along_u, turn = (each.astype(np.float32).take(spots.triangles, axis=0) for each in (along_u, turn))
        up = unit_vectors(skin.at(spots, skin.normals))
        across = unit_vectors(np.cross(up, along_u))
        axes = (np.cross(across, up), across * turn, up)
        return np.stack([np.einsum("ij,ij->i", normals.astype(np.float32), axis) for axis in axes], axis=1)
