"""The pictures of a source that a fit learns from, and the views that they are taken from."""

from dataclasses import dataclass

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.maps import ALBEDO, NORMAL
from ...camera.view import View
from ...colour import to_bytes
from ...octahedral import decode, frame_basis
from ..framing import Framing
from ..layers import Layers, coverage_in
from ..scores import Picture
from .slots import from_root, to_root

# Each picture is smaller than at the switch by its own share, so that pixels do not line up with texels.
_LEAST_SCALE = 0.86
_RIM = 3  # pixels around the outline, which have to stay empty
_RING_TILT = 6.0  # degrees above and below a ring
_PLASTIC = 1.324717957244746  # its powers spread points evenly over a square


def spread_directions(layout: AtlasLayout, count: int, random: np.random.Generator) -> np.ndarray:
    """Unit vectors (count, 3) in a random order, about as many between any neighbouring cells."""
    square = 2 * ((random.random(2) + random.permutation(count)[:, None] / [_PLASTIC, _PLASTIC**2]) % 1) - 1
    if layout.is_octahedral:
        # Players look up at trees, so a hemisphere goes on for half a cell below the horizon.
        return decode(
            square * (1 if layout.is_whole_sphere else layout.grid / (layout.grid - 1)), layout.name
        )
    turn = np.pi * square[:, 0]
    tilt = np.radians(np.clip(layout.elevation + _RING_TILT * square[:, 1], -89, 89))
    return np.column_stack([np.cos(tilt) * np.sin(turn), -np.cos(tilt) * np.cos(turn), np.sin(tilt)])


def example_views(framing: Framing, count: int, random: np.random.Generator) -> list[View]:
    """Orthographic, and cropped to the hull and a rim."""
    hull, radius = framing.hull, framing.radius
    directions = spread_directions(framing.layout, count, random)
    views = []
    for direction, right, up in zip(directions, *frame_basis(directions), strict=True):
        pixel = framing.texel / random.uniform(_LEAST_SCALE, 1)
        low, high = hull.extent(np.array([right, -up]))
        left, top = low = low - pixel * (_RIM - random.random(2))
        width, height = ((high - low) / pixel + _RIM).astype(int).tolist()
        box = (left, left + width * pixel, -top - height * pixel, -top, 0.0, 2 * radius)
        views.append(View.orthographic(hull.center + radius * direction, right, up, box, (width, height)))
    return views


@dataclass(frozen=True, eq=False)
class Example:
    """The pixels on and around the outline, in few bytes, as thousands of these are held."""

    axes: np.ndarray  # right, down, and towards the viewer
    covered: int  # how many pixels are, at all. They come first.
    corner: np.ndarray  # the first pixel's centre, right and down from the impostor's, in radii
    pixel: float  # in radii
    places: np.ndarray  # (2, n) columns and rows
    colours: np.ndarray  # (4, n) of uint8: as `to_root` has them, then coverage
    normals: np.ndarray  # (3, n) of int8: means, and so shorter where they differ
    depths: np.ndarray  # (covered) of int8: towards the viewer, in 127ths of a radius

    @classmethod
    def of(cls, view: View, layers: Layers, framing: Framing) -> "Example":
        """The albedo is in Rec. 709."""
        covered = coverage_in(layers) > 0
        near = covered.copy()
        for _ in range(_RIM):
            before = near.copy()
            near[1:] |= before[:-1]
            near[:-1] |= before[1:]
            near[:, 1:] |= before[:, :-1]
            near[:, :-1] |= before[:, 1:]
        kept = np.concatenate([np.flatnonzero(covered), np.flatnonzero(near ^ covered)])
        colours, normals = (
            np.nan_to_num(layers[each.name].reshape(-1, 4).take(kept, 0).T.copy(), copy=False)
            for each in (ALBEDO, NORMAL)
        )
        count = int(np.count_nonzero(covered))
        depths = np.clip(254 * normals[3, :count] / np.maximum(colours[3, :count], 1e-6) - 127, -127, 127)
        colours[:3] = to_root(np.clip(colours[:3] / np.maximum(colours[3], 1e-6), 0, 1))
        normals = np.clip(normals[:3] * (127 / np.maximum(colours[3], 1e-6)), -127, 127)
        axes = view.axes * [[1], [-1], [-1]]
        corner = axes[:2] @ (view.unproject((0.5, 0.5), 0.0) - framing.hull.center)
        return cls(
            axes,
            count,
            corner / framing.radius,
            1 / abs(float(view.focal[0])) / framing.radius,
            np.array(np.divmod(kept, near.shape[1])[::-1], np.uint16),
            to_bytes(colours),
            *(np.rint(each).astype(np.int8) for each in (normals, depths)),
        )

    def points(self) -> np.ndarray:
        """(3, n): right and down from the centre in radii, and 1."""
        points = np.ones((3, self.places.shape[1]), np.float32)
        points[:2] = self.places * np.float32(self.pixel) + self.corner.astype(np.float32)[:, None]
        return points

    def picture(self) -> Picture:
        """One row of its pixels."""
        values = self.colours / np.float32(255)
        return row_picture(from_root(values[:3]), values[3], self.normals)


def row_picture(colours: np.ndarray, coverage: np.ndarray, normals: np.ndarray) -> Picture:
    """From linear colours (3, n), coverage (n) and normals (3, n)."""
    coverage = np.clip(coverage, 0, 1)
    return Picture.from_layers(np.vstack([colours * coverage, coverage]).T[None], normals.T[None])
