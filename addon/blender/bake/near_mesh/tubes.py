"""Hair as three-sided tubes, and points as icosahedra. On average they cover what Cycles' round ones do."""

from itertools import combinations

import numpy as np

from ....core.geometry import unit_vectors
from ...scene.meshes import NORMAL, PlacedMesh, attribute_of
from ..subject import PlacedStrands

_TUBE_RADIUS, _BALL_RADIUS = 1.209, 1.146  # for the same girth, and the same surface
_TURNS = np.arange(3) * 2 * np.pi / 3
_SEGMENT = np.array([t for a, b in ((0, 1), (1, 2), (2, 0)) for t in ((a, b, b + 3), (a, b + 3, a + 3))])
_CORNERS = unit_vectors(
    np.array([np.roll((0, a, b), turn) for a in (-1, 1) for b in (-1.618, 1.618) for turn in range(3)])
)
_FACES = np.array(
    [
        face if np.linalg.det(_CORNERS[face]) > 0 else face[::-1]
        for face in map(list, combinations(range(12), 3))
        if (_CORNERS[face] @ _CORNERS[face].T > 0).all()
    ]
)


def triangle_count(placed: PlacedStrands) -> int:
    points, _, starts = placed.strands
    each = len(points) * len(_FACES) if placed.are_points else (len(points) - len(starts)) * len(_SEGMENT)
    return each * len(placed.matrices)


def as_mesh(placed: PlacedStrands) -> PlacedMesh:
    """It has none of the attributes that its material reads, so Cycles is asked about the real thing."""
    points, radii, starts = placed.strands
    if placed.are_points:
        outwards, radius = np.broadcast_to(_CORNERS, (len(points), 12, 3)), _BALL_RADIUS
        triangles = 12 * np.arange(len(points))[:, None, None] + _FACES
    else:
        outwards, radius = _rings(points, starts), _TUBE_RADIUS
        triangles = 3 * np.setdiff1d(np.arange(len(points) - 1), starts - 1)[:, None, None] + _SEGMENT
    positions = (points[:, None] + outwards * radius * radii[:, None, None]).reshape(-1, 3)
    triangles, material = triangles.reshape(-1, 3).astype(np.int32), placed.material
    attributes: dict = dict.fromkeys(filter(None, map(attribute_of, material.links())))
    attributes[NORMAL] = outwards.reshape(-1, 3)
    slots = np.zeros(len(triangles), np.int32)
    mesh = PlacedMesh(
        placed.name, positions.astype(np.float32), triangles, triangles, slots, [material], attributes
    )
    mesh.matrices, mesh.details = placed.matrices, np.tile(placed.colour, (len(placed.matrices), 1))
    return mesh


def _rings(points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(points, 3, 3) unit vectors around each strand."""
    lengths, own = np.diff(starts, append=len(points)), np.arange(len(points))
    first, last = starts.repeat(lengths), (starts + lengths - 1).repeat(lengths)
    along = unit_vectors(points[np.minimum(own + 1, last)] - points[np.maximum(own - 1, first)])
    # One axis for a whole strand keeps it from twisting: the one that it least runs along.
    axes = np.eye(3)[np.maximum.reduceat(np.abs(along), starts).argmin(1)].repeat(lengths, axis=0)
    across = unit_vectors(np.cross(along, axes))[:, None]
    # Each is turned differently, or a lawn would be thinner from one side.
    turns = (np.arange(len(starts)).repeat(lengths)[:, None] + _TURNS)[..., None]
    return across * np.cos(turns) + np.cross(along[:, None], across) * np.sin(turns)
