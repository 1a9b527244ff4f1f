"""The triangles that wear one material, with every instance made real."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....core.geometry import transform_points, unit_vectors
from ...gpu.attributes import is_readable
from ...materials.graph import Value
from ...materials.surface import ReducedMaterial
from ...scene.meshes import NORMAL, Attribute, PlacedMesh, attribute_of
from ..cycles.probing import Probe

OBJECT_COLOUR: Attribute = ("color", "\0object")  # no layer can have that name
_SPOTS, _MOST_ON_A_TRIANGLE = 300_000, 64
_SCATTER = np.array([0.7548776662466927, 0.5698402909980532])  # steps that fill a square evenly


class Spots(NamedTuple):
    """Points on a skin."""

    triangles: np.ndarray  # (n,)
    weights: np.ndarray  # (n, 3) barycentric

    @classmethod
    def scattered(cls, triangles: np.ndarray) -> "Spots":
        """One on each, somewhere."""
        a, b = (np.arange(1, len(triangles) + 1) * _SCATTER[:, None] % 1).clip(1e-3, 1 - 1e-3)
        a = np.sqrt(a)
        return cls(triangles, np.stack([1 - a, a * b, a * (1 - b)], axis=1, dtype=np.float32))


@dataclass(frozen=True, eq=False)
class Skin:
    positions: np.ndarray  # (vertices, 3) in the subject's space
    normals: np.ndarray
    attributes: dict[Attribute, np.ndarray]  # (vertices, 2) for UV maps, else (vertices, 4)
    triangles: np.ndarray  # (n, 3). Instances keep their corners in the same order.
    is_mirrored: np.ndarray  # (n,) whether that order is clockwise from the front
    originals: np.ndarray  # (n,) the same triangle in the first instance
    stands_in: bool = False  # for hair or points, so that Cycles' own surface lies elsewhere

    @cached_property
    def spans(self) -> np.ndarray:
        """Each triangle's normal, as long as its area."""
        a, b, c = (self.positions.take(vertices, axis=0) for vertices in self.triangles.T)
        return np.cross(b - a, c - a) * np.where(self.is_mirrored, -0.5, 0.5).astype(np.float32)[:, None]

    @cached_property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.spans.astype(float), axis=1)

    @property
    def facing_triangles(self) -> np.ndarray:
        return np.where(self.is_mirrored[:, None], self.triangles[:, ::-1], self.triangles)

    def areas_in(self, uvs: np.ndarray) -> np.ndarray:
        a, b, c = (uvs.take(vertices, axis=0).T for vertices in self.triangles.T)
        return np.abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2

    def at(self, spots: Spots, values: np.ndarray) -> np.ndarray:
        """Values (vertices, k) between the vertices."""
        corners = values.take(self.triangles.take(spots.triangles, axis=0), axis=0)
        return np.einsum("ij,ijk->ik", spots.weights, corners)

    def probe(self, material: ReducedMaterial, values: Sequence[Value], spots: Spots) -> Probe:
        outwards = unit_vectors(self.spans.astype(float)).astype(np.float32).take(spots.triangles, axis=0)
        points = self.at(spots, self.positions)
        if self.stands_in:  # Cycles misses a hair from within two of its radii
            corners = self.positions[self.triangles]
            longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(1)
            points = points + (4 * self.areas / longest.clip(1e-30))[spots.triangles, None] * outwards
        return Probe(material, values, points, outwards, is_exact=not self.stands_in)

    def even_spots(self, count: int) -> Spots:
        ends = np.cumsum(self.areas)
        return Spots.scattered(np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1]))

    def spots_on_each(self) -> Spots:
        """As many on every triangle, in their order."""
        each = int(np.clip(_SPOTS // len(self.triangles), 1, _MOST_ON_A_TRIANGLE))
        return Spots.scattered(np.arange(len(self.triangles)).repeat(each))

    def with_vertices(self, vertices: np.ndarray, triangles: np.ndarray) -> "Skin":
        """`triangles` are the same as before, but count in that choice of its vertices."""
        attributes = {key: values[vertices] for key, values in self.attributes.items()}
        positions, normals = self.positions[vertices], self.normals[vertices]
        return replace(self, positions=positions, normals=normals, attributes=attributes, triangles=triangles)

    def from_behind(self) -> "Skin":
        return replace(self, normals=-self.normals, is_mirrored=~self.is_mirrored)


def skin_of(meshes: Sequence[PlacedMesh], material: ReducedMaterial) -> Skin | None:
    """None if nothing with an area wears it."""
    links = material.links()
    meshes = [mesh for mesh in meshes if material in mesh.materials]
    read = {
        attribute_of(link) for link in links if link.op.setting("attribute_type", "GEOMETRY") == "GEOMETRY"
    }
    wanted = {each for each in read if each and all(is_readable(mesh, each) for mesh in meshes)}
    if any(link.op.kind == "ObjectInfo" for link in links):
        wanted.add(OBJECT_COLOUR)
    pieces = []
    for mesh in meshes:
        worn = np.array([each is material for each in mesh.materials])[mesh.slots]
        if worn.any():
            pieces.append(_realised(mesh, worn, sorted(wanted)))
    skin = _joined(pieces) if pieces else None
    return skin if skin and skin.areas.any() else None


def distinct_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Of arrays (n, k) of 32-bit numbers side by side: the first row of each kind, and each row's kind."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in (column for array in columns for column in (array + 0).view(np.uint32).T):  # -0 + 0 is 0
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    order = np.argsort(first)  # the mesh's own order suits a vertex cache
    return first[order], np.argsort(order).astype(np.int32)[kinds]


def _realised(mesh: PlacedMesh, worn: np.ndarray, wanted: Sequence[Attribute]) -> Skin:
    corners, vertices = mesh.corners[worn].ravel(), mesh.triangles[worn].ravel()
    values = {attribute: _corner_values(mesh, attribute, corners) for attribute in (NORMAL, *wanted)}
    first, kinds = distinct_rows([vertices[:, None], *values.values()])
    # An instance that is scaled to nothing has no normals.
    cofactors = np.cross(mesh.matrices[:, (1, 2, 0), :3].astype(float), mesh.matrices[:, (2, 0, 1), :3])
    shown = cofactors.any((1, 2))
    matrices, cofactors, count = mesh.matrices[shown], cofactors[shown], np.count_nonzero(shown)
    is_mirrored = np.einsum("ij,ij->i", matrices[:, 0, :3], cofactors[:, 0]) < 0
    cofactors /= (np.abs(cofactors).max((1, 2)) * np.where(is_mirrored, -1, 1))[:, None, None]
    normals = values.pop(NORMAL)[first, :3] @ cofactors.swapaxes(1, 2).astype(np.float32)
    attributes = {attribute: np.tile(each[first], (count, 1)) for attribute, each in values.items()}
    if OBJECT_COLOUR in attributes:
        attributes[OBJECT_COLOUR] = mesh.details[shown, :4].repeat(len(first), axis=0)
    triangles = kinds.reshape(-1, 3)
    return Skin(
        transform_points(mesh.positions[vertices[first]], matrices).reshape(-1, 3),
        unit_vectors(normals.reshape(-1, 3)),
        attributes,
        (triangles + len(first) * np.arange(count, dtype=np.int32)[:, None, None]).reshape(-1, 3),
        is_mirrored.repeat(len(triangles)),
        np.tile(np.arange(len(triangles)), count),
    )


def _corner_values(mesh: PlacedMesh, attribute: Attribute, corners: np.ndarray) -> np.ndarray:
    values = np.zeros((len(corners), 4), np.float32)
    if (stored := mesh.attributes.get(attribute)) is not None:
        values[:, 3] = 1
        values[:, : 3 if stored.shape[1] == 1 else stored.shape[1]] = stored.take(corners, axis=0)
    return np.nan_to_num(values[:, : {"uv": 2, "normal": 3}.get(attribute[0], 4)], posinf=0, neginf=0)


def _joined(pieces: Sequence[Skin]) -> Skin:
    vertices = np.cumsum([0, *(len(piece.positions) for piece in pieces[:-1])]).tolist()
    triangles = np.cumsum([0, *(len(piece.triangles) for piece in pieces[:-1])]).tolist()
    return Skin(
        np.concatenate([piece.positions for piece in pieces]),
        np.concatenate([piece.normals for piece in pieces]),
        {key: np.concatenate([piece.attributes[key] for piece in pieces]) for key in pieces[0].attributes},
        np.concatenate([piece.triangles + first for piece, first in zip(pieces, vertices, strict=True)]),
        np.concatenate([piece.is_mirrored for piece in pieces]),
        np.concatenate([piece.originals + first for piece, first in zip(pieces, triangles, strict=True)]),
    )
