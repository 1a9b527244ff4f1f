"""What a bake would do, from the viewport's own data. Quick, and it changes nothing."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..core.hull import Hull
from ..errors import OctaviewError
from .arrays import read_array
from .materials.graph import is_zero
from .materials.surface import read_material
from .meshes import slot_sources
from .raster.program import Program

_MOST_INSTANCES = 5000
_MOST_VERTICES = 100_000


class Forecast(NamedTuple):
    hull: Hull | None  # in the world
    emits: bool
    needs_cycles: str  # the reason, if there is one


def forecast(depsgraph: Any, objects: Sequence[Any]) -> Forecast:
    chosen, clouds, reason, vertices = set(objects), [], "", 0
    materials: set[Any] = set()
    for instance in islice(depsgraph.object_instances, _MOST_INSTANCES + len(depsgraph.objects)):
        obj = instance.object
        if (instance.parent or obj).original not in chosen or obj.type not in (
            "MESH",
            "CURVES",
            "POINTCLOUD",
        ):
            continue
        if obj.type != "MESH" or any(s.settings.render_type == "PATH" for s in obj.particle_systems):
            reason = f"'{obj.name}' has hair or points"
        count = len(obj.data.vertices) if obj.type == "MESH" else 0
        vertices += count
        is_read = count and vertices < _MOST_VERTICES and not obj.data.original.is_editmode
        materials.update(slot_sources(obj, obj.data if is_read else None))
        if is_read:
            local = read_array(obj.data.attributes["position"].data, "vector", 3)
        else:
            local = np.array(obj.original.bound_box if instance.is_instance else obj.bound_box)
        matrix = np.array(instance.matrix_world)
        clouds.append(local @ matrix[:3, :3].T + matrix[:3, 3])
    emits = False
    for source in materials:
        try:
            material = read_material(source, depsgraph.scene.render.engine)
            emits |= not is_zero(material.surface.emission)
            Program(material, (0, 0, 0), knows_viewer=True)
        except OctaviewError as error:
            reason = str(error)
    points = np.concatenate(clouds) if clouds else np.array([np.nan])
    return Forecast(Hull.around(points) if np.isfinite(points).all() else None, emits, reason)
