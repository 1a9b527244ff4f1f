"""What a bake would do, from the viewport's own data. Quick, and it changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Material, Object

from ...core.geometry import transform_points
from ...core.impostor.hull import Hull
from ...errors import OctaviewError
from ..arrays import read_positions
from ..gpu.program import Program
from ..materials.graph import is_zero
from ..materials.surface import read_material
from ..scene.instances import SURFACELESS, walk
from ..scene.members import Role
from ..scene.meshes import used_materials
from ..typed import original, present
from .raster.swatches.splitting import split_material

_MOST_INSTANCES = 5000
_MOST_VERTICES = 100_000


class Forecast(NamedTuple):
    hull: Hull | None  # in the world
    emits: bool
    needs_cycles: str  # the reason, if there is one


def forecast(depsgraph: Depsgraph, objects: Sequence[Object]) -> Forecast:
    roles: dict[Object, Role] = dict.fromkeys(objects, "seen")
    clouds, reason, vertices = [], "", 0
    materials: set[Material | None] = set()
    most = _MOST_INSTANCES + len(depsgraph.objects)
    for _, instance, drawable in walk(depsgraph, roles, with_looks=True, most=most):
        if drawable.is_matte or drawable.kind in SURFACELESS:
            continue
        if drawable.kind != "mesh":
            reason = f"it has {drawable}"
        count = len(drawable.mesh.vertices) if drawable.kind == "mesh" else 0
        vertices += count
        is_read = count and vertices < _MOST_VERTICES
        worn = used_materials(drawable) if is_read else drawable.materials
        materials.update(material and original(material) for material in worn)
        local = read_positions(drawable.mesh) if is_read else np.array(present(instance.object).bound_box)
        clouds.append(transform_points(local, np.array(instance.matrix_world)))
    emits = False
    for source in materials:
        try:
            material = read_material(source, present(depsgraph.scene).render.engine)
            emits |= not is_zero(material.surface.emission)
            split = split_material(material)
            Program(split.rest if split else material, (0, 0, 0), knows_viewer=True)
        except OctaviewError as error:
            reason = str(error)
    points = np.concatenate(clouds) if clouds else np.array([np.nan])
    return Forecast(Hull.around(points) if np.isfinite(points).all() else None, emits, reason)
