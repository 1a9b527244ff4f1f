"""Checksums of what objects show, which are the same in any Blender process."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from bpy.types import Object, Scene

from ..arrays import attribute_values
from ..properties import plain_properties
from ..typed import original
from .instances import Drawable, Instances, read_instances
from .materials import values
from .members import Role
from .reader import EvaluatedFrame, SceneReader
from .strands import read_strands

_SAMPLED_HAIRS = 50


def rehearsed(scene: Scene, owners: Iterable[Object]) -> dict[Object, int]:
    """Their fingerprints in a scene of ours, at its frame."""
    roles: dict[Object, Role] = dict.fromkeys(owners, "seen")

    def read(evaluated: EvaluatedFrame) -> dict[Object, int]:
        return fingerprints(read_instances(evaluated.depsgraph, roles, with_looks=True))

    return SceneReader(scene, scene.view_layers[0], roles, with_camera=False).at(scene.frame_current, read)


def fingerprints(instances: Instances) -> dict[Object, int]:
    """For each owner, a checksum of all that it shows."""
    shapes: dict[int, int] = {}
    look = cache(lambda material: zlib.crc32(repr((original(material).name_full, values(material))).encode()))
    found: dict[Object, int] = defaultdict(int)
    for drawable, rows in instances.rows.items():
        if drawable.key not in shapes:
            shapes[drawable.key] = _shape_checksum(drawable)
        details = (
            *(drawable.kind, shapes[drawable.key], drawable.colour, plain_properties(drawable.source)),
            [material and look(material) for material in drawable.materials],
        )
        checksum = zlib.crc32(repr(details).encode(), found[drawable.owner])
        found[drawable.owner] = zlib.crc32(instances.matrices[rows].tobytes(), checksum)
    return found


def _shape_checksum(drawable: Drawable) -> int:
    if drawable.kind == "particle hair":
        return zlib.crc32(read_strands(drawable, _SAMPLED_HAIRS).points.tobytes())
    checksum = zlib.crc32(repr(drawable.bounds).encode())
    for attribute in getattr(drawable.data, "attributes", ()):
        numbers = attribute_values(attribute)
        checksum ^= 0 if numbers is None else zlib.crc32(numbers.tobytes())
    return checksum
