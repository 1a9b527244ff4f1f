"""The views from which an impostor is compared with its source."""

from collections.abc import Sequence

import numpy as np

from ...atlas.layout import AtlasLayout
from ..camera.view import View
from ..octahedral import frame_basis
from .directions import ring_directions, sphere_directions
from .hull import Hull

_ORBIT_STEPS = 40
_ORBIT_ELEVATION = 20.0
# In radians. An upright edge would cross a whole column of pixels at once, which is no pop.
_ORBIT_ROLL = 0.3
# Pixels that line up with a cell's texels flatter an impostor, and in a game they never do.
_UNALIGNED = 117 / 128
_USUAL_PIXELS = (16, 512)  # the least and the most
LARGEST_JUDGED = round(_USUAL_PIXELS[1] / _UNALIGNED)  # the switch that the largest of those stand for
_SMALLEST_CROP = 4  # Blender renders no picture narrower than this
# The sizes below the switch that are measured too, and how many times smaller each is.
SMALLER = {"half": 2, "quarter": 4}


def switch_pixels(cell_texels: float) -> int:
    """Across the sphere, just after an impostor has taken over."""
    return round(cell_texels * _UNALIGNED)


def usual_pixels(layout: AtlasLayout) -> int:
    """Across the pictures, where no size is asked for."""
    return int(np.clip(switch_pixels(layout.cell_texels), *_USUAL_PIXELS))


def between_cells(layout: AtlasLayout, count: int) -> np.ndarray:
    """Up to `count` directions, spread over all that the layout covers. None is a cell's own."""
    if not layout.is_octahedral:
        halfway = ring_directions(2 * layout.views, layout.elevation)[1::2]
        return halfway[:: -(-layout.views // count)]
    return sphere_directions(count if layout.is_whole_sphere else 2 * count)[:count]


def orbits(layout: AtlasLayout) -> list[tuple[np.ndarray, np.ndarray]]:
    """Paths in steps of one degree, as directions and right vectors: around the side, and over the top."""
    around = ring_directions(360, _side_elevation(layout))[10 : 11 + _ORBIT_STEPS]
    paths = [(around, frame_basis(around)[0])]
    if layout.is_octahedral:
        tilt = np.radians(np.arange(_ORBIT_STEPS + 1) - _ORBIT_STEPS / 2)[:, None]
        over = np.sin(tilt) * np.array([0.6, 0.8, 0]) + np.cos(tilt) * np.array([0, 0, 1])
        paths.append((over, np.tile([0.8, -0.6, 0], (len(over), 1))))
    return [
        (path, rights * np.cos(_ORBIT_ROLL) + np.cross(path, rights) * np.sin(_ORBIT_ROLL))
        for path, rights in paths
    ]


def turntable(layout: AtlasLayout, count: int) -> np.ndarray:
    return ring_directions(2 * count, _side_elevation(layout))[1::2]


def _side_elevation(layout: AtlasLayout) -> float:
    return _ORBIT_ELEVATION if layout.is_octahedral else layout.elevation


def square_views(
    center: np.ndarray, radius: float, pixels: int, directions: np.ndarray, rights: np.ndarray | None = None
) -> list[View]:
    """Orthographic views that just hold the sphere."""
    box = (-radius, radius, -radius, radius, 0.0, 2 * radius)
    return [
        View.orthographic(
            center + radius * direction, right, np.cross(direction, right), box, (pixels, pixels)
        )
        for direction, right in zip(
            directions, frame_basis(directions)[0] if rights is None else rights, strict=True
        )
    ]


def scored_views(center: np.ndarray, radius: float, pixels: int, directions: np.ndarray) -> list[View]:
    """Square views, each moved by its own part of a pixel."""
    shifts = np.random.default_rng(0).uniform(-0.5, 0.5, (len(directions), 2))
    views = square_views(center, radius, pixels, directions)
    return [_reframed(view, shift, view.size) for view, shift in zip(views, shifts, strict=True)]


def shrunk(view: View, times: int) -> View:
    """With pixels that many times as wide, as in `Picture.shrunk`."""
    return _reframed(view, np.zeros(2), [-(-side // times) for side in view.size], times)


def enlarged(view: View, times: int) -> View:
    """The same picture, with that many pixels across each of its own."""
    return _reframed(view, np.zeros(2), [side * times for side in view.size], 1 / times)


def cropped(view: View, hull: Hull) -> tuple[View, np.ndarray]:
    """The whole pixels that the hull takes up, also beyond the view's edges, and the first one's x and y."""
    middle, reach = view.project(hull.center).xy, hull.extent(np.array([view.right, np.negative(view.up)]))
    low, high = middle + np.array(reach) * np.abs(view.focal)
    corner = np.floor(low).astype(int)
    size = np.maximum(np.ceil(high).astype(int) - corner, _SMALLEST_CROP)
    return _reframed(view, corner, size.tolist()), corner


def _reframed(view: View, corner: np.ndarray, size: Sequence[int], step: float = 1) -> View:
    """An orthographic view that starts at `corner` in another one's picture. A pixel is `step` of those."""
    corners = np.array([corner, corner + step * np.array(size)])
    (left, top), (right, bottom) = (corners - view.principal_point) / np.abs(view.focal)
    box = (left, right, -bottom, -top, view.near, view.far)
    return View.orthographic(view.eye, view.right, view.up, box, size)
