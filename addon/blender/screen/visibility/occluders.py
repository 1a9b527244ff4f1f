"""Everything that a frame renders, with no more of each material than its alpha."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import bpy
import numpy as np

from ....core.geometry import Indices
from ...gpu.errors import Unsupported
from ...materials.surface import ReducedMaterial, Surface
from ...scene.drawings import drawing_mesh
from ...scene.instances import Drawable, Instances
from ...scene.materials import FrameMaterials, may_change, node_trees
from ...scene.meshes import PlacedMesh, read_mesh, used_materials, used_slots
from ...typed import original, untyped
from ..changes import Changes

OPAQUE = ReducedMaterial(None, Surface())
# A surface with an even alpha above this can be seen, though it hides nothing up to a half.
_FAINTEST = 0.05


class Opacity(NamedTuple):
    """A material as it hides other things, and as it shows itself. They differ for glass and the like."""

    hiding: ReducedMaterial
    showing: ReducedMaterial


#: By the user's material, those that no frame changes.
SteadyOpacities = dict[bpy.types.Material | None, Opacity]


@dataclass(frozen=True, eq=False)
class Occluder:
    mesh: PlacedMesh
    opacities: list[Opacity]  # for each slot
    entries: Indices  # the places in the depsgraph's list at which it stands
    matrices: np.ndarray


class NoTriangles(Unsupported):
    """Some geometry is for Cycles, and the rasteriser may draw the rest."""


class _KeptMesh(NamedTuple):
    users: tuple[int, int]
    worn: list[Opacity]
    mesh: PlacedMesh | None


class Opacities:
    """For one frame. `steady` is added to, and shared between frames."""

    def __init__(self, materials: FrameMaterials, steady: SteadyOpacities) -> None:
        self._materials, self._steady = materials, steady
        self._changing: dict[bpy.types.Material | None, Opacity] = {}
        self._worn: dict[Drawable, list[Opacity]] = {}

    def of(self, drawable: Drawable) -> list[Opacity]:
        if drawable.kind == "Grease Pencil":
            return [Opacity(OPAQUE, OPAQUE)]
        if drawable not in self._worn:
            self._worn[drawable] = [self._opacity(material) for material in used_materials(drawable)]
        return self._worn[drawable]

    def has_glass(self, drawable: Drawable) -> bool:
        """Whether any of it shows and does not hide."""
        return any(opacity.hiding is not opacity.showing for opacity in self.of(drawable))

    def shows(self, drawable: Drawable) -> bool:
        """False for fog and other volumes, and for what is fully transparent at every frame."""
        if drawable.kind in ("volume", "Grease Pencil"):
            return drawable.kind != "volume"
        worn = [drawable.materials[slot] for slot in used_slots(drawable)]
        return not all(m and is_clear(self._opacity(m).showing) and not may_change(m) for m in worn)

    def _opacity(self, evaluated: bpy.types.Material | None) -> Opacity:
        source = original(evaluated) if evaluated else None
        if source not in self._steady and source not in self._changing:
            clear = self._materials.read(evaluated)
            hiding = showing = _reduced(clear)
            if clear.solid:
                showing = _reduced(replace(clear, surface=clear.solid))
            if isinstance(showing.surface.alpha, float) and _FAINTEST < showing.surface.alpha <= 0.5:
                showing = replace(showing, surface=Surface())
            if clear.surface.alpha == 0.0 and _has_holdout(evaluated):
                hiding = replace(hiding, surface=Surface())
            is_steady = evaluated is None or self._materials.held(evaluated) == source
            known = self._steady if is_steady else self._changing
            known[source] = Opacity(hiding, showing)
        return self._steady.get(source) or self._changing[source]


def _reduced(material: ReducedMaterial) -> ReducedMaterial:
    displacement = material.displacement if material.moves_geometry else None
    return ReducedMaterial(
        material.source, Surface(alpha=material.surface.alpha), displacement, material.culls
    )


def _has_holdout(material: bpy.types.Material | None) -> bool:
    return any(node.type == "HOLDOUT" for tree in node_trees(material) for node in tree.nodes)


def is_solid(material: ReducedMaterial) -> bool:
    return isinstance(material.surface.alpha, float) and material.surface.alpha > 0.5


def is_clear(material: ReducedMaterial) -> bool:
    return isinstance(material.surface.alpha, float) and material.surface.alpha <= 0.5


def has_no_triangles(drawable: Drawable) -> bool:
    """True for hair and point clouds."""
    is_points = drawable.kind in ("curves", "point cloud") and bool(untyped(drawable.data).points)
    return is_points or drawable.kind == "particle hair"


class OccluderReader:
    """Reads one depsgraph frame after frame. A mesh that has not changed is the same `PlacedMesh`."""

    def __init__(self) -> None:
        self._kept: dict[tuple[object, ...], _KeptMesh] = {}

    def read(self, instances: Instances, opacities: Opacities, changes: Changes | None) -> list[Occluder]:
        """Raises Unsupported for what only Cycles draws."""
        alike: dict[tuple[object, ...], list[Drawable]] = {}
        for drawable in instances.rows:
            if drawable.kind in ("mesh", "Grease Pencil"):
                alike.setdefault((drawable.key, drawable.materials), []).append(drawable)
            elif has_no_triangles(drawable):
                raise NoTriangles(f"it has {drawable}")
        earlier, self._kept, occluders = self._kept, {}, []
        for key, (first, *others) in alike.items():
            kept, worn = earlier.get(key), opacities.of(first)
            is_same = kept and (kept.users, kept.worn) == (first.users, worn)
            if not (kept and is_same and changes and changes.reshaped.isdisjoint(kept.users)):
                kept = _KeptMesh(first.users, worn, _mesh(first, worn))
            self._kept[key] = kept
            if kept.mesh and len(kept.mesh.triangles):
                rows = np.concatenate([instances.rows[drawable] for drawable in (first, *others)])
                occluders.append(Occluder(kept.mesh, worn, instances.entries[rows], instances.matrices[rows]))
        return occluders


def _mesh(drawable: Drawable, worn: list[Opacity]) -> PlacedMesh | None:
    if drawable.kind == "Grease Pencil":
        vertices, triangles = drawing_mesh(drawable)
        return PlacedMesh(
            drawable.name, vertices, triangles, triangles, np.zeros(len(triangles), np.int32), [], {}
        )
    if not drawable.mesh.polygons:
        return None
    hiding, showing = map(list, zip(*worn, strict=True))
    return read_mesh(drawable.name, drawable.mesh, hiding, also=showing)
