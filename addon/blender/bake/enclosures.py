"""What the geometry says about materials that surround a model: glass, and the hulls that draw outlines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.geometry import transform_points
from ...core.impostor.directions import sphere_directions
from ..materials.mixing import with_rim
from ..materials.surface import ReducedMaterial
from ..scene.meshes import PlacedMesh

_POINTS = 20_000
# Less glass than this share of the whole surface is a window, a lens or a cover.
_MOSTLY_GLASS = 0.65
# What lies this near to the outside of the glass, as a share of its width, is a label or a cork.
_RIM = 0.15
_LEAST_CONTENTS = 0.003  # of the glass's area


class _Patch(NamedTuple):
    """The triangles of one mesh that have one material."""

    mesh: PlacedMesh
    material: ReducedMaterial
    corners: np.ndarray  # (n, 3, 3) in the mesh's own space
    spans: np.ndarray  # (n, 3) normals, as long as the triangles' areas

    @property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.spans, axis=1)

    @property
    def total_area(self) -> float:
        """In the subject's space, with every instance. Close enough under an uneven scale."""
        x, y, z = self.mesh.matrices[..., :3].transpose(2, 0, 1)
        stretch = np.linalg.norm([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1).sum(1)
        return float(np.linalg.norm(self.spans * stretch, axis=1).sum())


def outline_hulls(meshes: Sequence[PlacedMesh]) -> set[ReducedMaterial]:
    """The culled materials that mostly cover closed shapes turned inside out."""
    balance: dict[ReducedMaterial, float] = defaultdict(float)
    for patch in _patches(meshes):
        if patch.material.culls:
            is_closed = np.linalg.norm(patch.spans.sum(0)) < 0.25 * patch.areas.sum()
            outwards = np.einsum("ij,ij->i", patch.corners[:, 0] - patch.corners.mean((0, 1)), patch.spans)
            is_hull = is_closed and outwards.sum() < -0.1 * np.abs(outwards).sum()
            balance[patch.material] += patch.total_area if is_hull else -patch.total_area
    return {material for material, area in balance.items() if area > 0}


def with_glass_shown(
    meshes: Sequence[PlacedMesh], materials: Sequence[ReducedMaterial]
) -> list[ReducedMaterial]:
    """Make glass opaque where it is the model itself, and elsewhere give it a rim. Changes the meshes too."""
    if not any(material.has_glass for material in materials):
        return list(materials)
    points = _surface_points(meshes)
    shown = {}
    for material in materials:
        if material.solid:
            is_lone = _is_lone(material, points) if material in points else not meshes
            surface = material.solid if is_lone else with_rim(material.surface, material.solid)
            shown[material] = replace(material, surface=surface)
    for mesh in meshes:
        mesh.materials = [shown.get(material, material) for material in mesh.materials]
    return [shown.get(material, material) for material in materials]


def _is_lone(glass: ReducedMaterial, points: dict[ReducedMaterial, np.ndarray]) -> bool:
    """Whether nothing would be gained by seeing through it."""
    own = points[glass]
    glass_share = sum(len(cloud) for material, cloud in points.items() if material.has_glass) / _POINTS
    thinnest, middle, _ = np.linalg.eigvalsh(np.cov(own.T, bias=True))
    is_pane = thinnest < 0.05 * middle
    if glass_share < (0.99 if is_pane else _MOSTLY_GLASS):
        return False
    directions = sphere_directions(32).T
    reach = own @ directions
    rim = _RIM * np.ptp(reach, axis=0)
    contents = 0
    for material, cloud in points.items():
        if material is not glass and material.surface.alpha != 0.0:
            along = cloud @ directions
            contents += np.count_nonzero(((along > reach.min(0) + rim) & (along < reach.max(0) - rim)).all(1))
    return contents <= _LEAST_CONTENTS * len(own)


def _surface_points(meshes: Sequence[PlacedMesh]) -> dict[ReducedMaterial, np.ndarray]:
    """Points (n, 3) spread evenly over all that shows or is glass, by material."""
    patches = [p for p in _patches(meshes) if p.material.has_glass or p.material.surface.alpha != 0.0]
    areas = np.array([patch.total_area for patch in patches])
    if not areas.any():
        return {}
    random = np.random.default_rng(0)
    clouds = defaultdict(list)
    for patch, count in zip(patches, random.multinomial(_POINTS, areas / areas.sum()), strict=True):
        if count:
            chosen = random.choice(patch.corners, count, p=patch.areas / patch.areas.sum())
            local = np.einsum("ij,ijk->ik", random.dirichlet((1, 1, 1), count), chosen)
            matrices = random.choice(patch.mesh.matrices, count)
            clouds[patch.material].append(transform_points(local, matrices, pairwise=True))
    return {material: np.concatenate(pieces) for material, pieces in clouds.items()}


def _patches(meshes: Sequence[PlacedMesh]) -> Iterator[_Patch]:
    for mesh in meshes:
        for slot in np.unique(mesh.slots):
            corners = mesh.positions[mesh.triangles[mesh.slots == slot]]
            spans = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).astype(float) / 2
            yield _Patch(mesh, mesh.materials[slot], corners, spans)
