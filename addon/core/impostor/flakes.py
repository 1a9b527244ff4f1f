"""A model as a few dozen tetrahedra, found from its atlas. They cast its shadow and sketch its shape."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...atlas.layout import AtlasLayout
from ...atlas.packed import PackedLayout
from ..colour import LINEAR_OF_BYTE
from ..octahedral import frame_basis
from .cropping import extents
from .directions import cell_directions

# Every other corner of a cube. Pressed flat it is a rectangle, and it is never seen edge-on as a card is.
_CORNERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], float)
_FACES = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])
_FLAKES, _COLOURS, _VIEWS, _RAYS_ACROSS = 64, 3, 12, 64
_THINNEST = 0.004  # in radii
# A flake's reach in deviations of its points, and its area over the part of that which is seen.
_REACH, _HIDDEN = 2.0, 2.2
_SINKING = 0.5  # of a flake's half width


class Flakes(NamedTuple):
    points: np.ndarray  # (n, 3) in radii from the centre
    triangles: np.ndarray  # (m, 3), facing outwards
    slots: np.ndarray  # (m,) of `colours`
    colours: np.ndarray  # (k, 3), linear


class _Sight(NamedTuple):
    """Parallel rays through the model."""

    direction: np.ndarray
    origins: np.ndarray  # (rays, 3)
    hits: np.ndarray  # (n, 3)
    colours: np.ndarray  # (n, 3)


def flakes_of(
    albedo: np.ndarray, normal: np.ndarray, layout: AtlasLayout, packed: PackedLayout | None
) -> Flakes | None:
    """From maps (height, width, 4) of uint8, top row first. None if they show next to nothing."""
    directions = cell_directions(layout)
    sights = [
        _sight(albedo, normal, layout, packed, cell, directions[cell]) for cell in _far_apart(directions)
    ]
    points = np.concatenate([sight.hits for sight in sights])
    if len(points) < _FLAKES:
        return None
    groups, ray_area = _split(points, _FLAKES), (2 / _RAYS_ACROSS) ** 2
    middles = np.array([points[group].mean(0) for group in groups])
    axes = np.array([_axes(points[group], len(group) * ray_area / len(sights)) for group in groups])
    # Sunk into the model, so that their corners stick out less and its holes close.
    outwards = np.concatenate([np.broadcast_to(sight.direction, sight.hits.shape) for sight in sights])
    depths = _SINKING * np.linalg.norm(axes[:, 1], axis=1, keepdims=True)
    middles -= depths * [outwards[group].mean(0) for group in groups]
    # As large as makes them cover what the model covers.
    needed = np.concatenate([_size_to_meet(sight, middles, axes) for sight in sights])
    corners = middles[:, None] + np.sort(needed)[len(points) - 1] * _CORNERS @ axes

    seen = np.concatenate([sight.colours for sight in sights])
    colours = np.array([seen[group].mean(0) for group in groups])
    alike, slots = _split(colours, _COLOURS), np.empty(len(groups), int)
    for slot, group in enumerate(alike):
        slots[group] = slot
    return Flakes(
        corners.reshape(-1, 3),
        (_FACES + 4 * np.arange(len(groups))[:, None, None]).reshape(-1, 3),
        slots.repeat(len(_FACES)),
        np.array([colours[group].mean(0) for group in alike]),
    )


def _far_apart(directions: np.ndarray) -> list[int]:
    chosen = [0]
    while len(chosen) < min(_VIEWS, len(directions)):
        chosen.append(int((directions @ directions[chosen].T).max(1).argmin()))
    return chosen


def _sight(
    albedo: np.ndarray,
    normal: np.ndarray,
    layout: AtlasLayout,
    packed: PackedLayout | None,
    cell: int,
    direction: np.ndarray,
) -> _Sight:
    right, up = frame_basis(direction)
    at = (np.indices((_RAYS_ACROSS, _RAYS_ACROSS)).reshape(2, -1).T + 0.5) * 2 / _RAYS_ACROSS - 1
    middle, half = extents(packed.crop, direction[None]) if packed else (0.0, 1.0)
    in_cell = (at - middle) / half

    def read(name: str, image: np.ndarray) -> np.ndarray:
        texels = image[packed.window(cell, name) if packed else layout.window(cell)]
        size = np.array(texels.shape[1::-1])
        columns, rows = np.clip(((in_cell + 1) / 2 * size).astype(int), 0, size - 1).T
        return texels[rows, columns]

    colours, origins = read("albedo", albedo), at @ np.array([right, -up])
    is_hit = (colours[:, 3] > 127) & (np.abs(in_cell).max(1) < 1)
    hits = origins + (read("normal", normal)[:, 3:] / 127.5 - 1) * direction
    return _Sight(direction, origins, hits[is_hit], LINEAR_OF_BYTE[colours[is_hit, :3]])


def _split(values: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of up to `count` groups. The most scattered one is cut across its longest axis, in turn."""

    def scatter(rows: np.ndarray) -> float:
        # Thin parts are seen by few rays, so their number counts for little.
        return float(values[rows].var(0).sum() * len(rows) ** 0.5)

    groups = [np.arange(len(values))]
    scatters = [scatter(groups[0])]
    while len(groups) < count and max(scatters) > 1e-9:
        widest = int(np.argmax(scatters))
        rows = groups[widest]
        centred = values[rows] - values[rows].mean(0)
        is_beyond = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
        groups[widest : widest + 1] = halves = rows[is_beyond], rows[~is_beyond]
        scatters[widest : widest + 1] = map(scatter, halves)
    return groups


def _axes(points: np.ndarray, seen: float) -> np.ndarray:
    """Right-handed rows that span the points. Sparse ones, which show little area, get a twig."""
    variances, vectors = np.linalg.eigh(np.cov(points.T, bias=True))
    thin, wide, long = _REACH * np.sqrt(np.maximum(variances, _THINNEST**2))
    mean_outline = 2 * np.linalg.norm([thin * wide, wide * long, long * thin])
    share = min(_HIDDEN * seen / float(mean_outline), 1.0)
    return (vectors * np.linalg.det(vectors) * (thin * share, wide * share, long)).T


def _size_to_meet(sight: _Sight, middles: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """For each ray, the factor on the flakes at which the first of them meets it."""
    planes = np.linalg.inv(axes) @ -_CORNERS.T
    heights = sight.origins @ planes - middles[:, None] @ planes
    slopes = sight.direction @ planes
    needed = np.zeros(heights.shape[:2])
    # A ray comes closest where it is equally far beyond a face that it nears and one that it leaves.
    for a, b in combinations(range(len(_CORNERS)), 2):
        crosses = slopes[:, a] * slopes[:, b] <= 0
        share = np.abs(slopes[crosses, a]) / (np.abs(slopes[crosses, a] - slopes[crosses, b]) + 1e-12)
        level = heights[crosses, :, a] + share[:, None] * (heights[crosses, :, b] - heights[crosses, :, a])
        needed[crosses] = np.maximum(needed[crosses], level)
    return needed.min(0)
