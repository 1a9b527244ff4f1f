"""A mesh's attributes as a program's code reads them: a vec4 at each corner of each triangle."""

import numpy as np

from ..scene.meshes import POSITION, Attribute, PlacedMesh


def is_readable(mesh: PlacedMesh, attribute: Attribute) -> bool:
    """Cycles reads a missing UV map as zero, but has its own ideas about other missing attributes."""
    is_absent_uv = attribute[0] == "uv" and attribute not in mesh.attributes
    return attribute == POSITION or is_absent_uv or mesh.attributes.get(attribute) is not None


def write_corner_values(mesh: PlacedMesh, attribute: Attribute, chosen: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (T, 3, 4), which starts as zeros, for the `chosen` triangles."""
    values = mesh.attributes.get(attribute)
    if attribute == POSITION:
        out[..., :3] = mesh.positions.take(mesh.triangles[chosen], axis=0)
    elif values is not None:
        out[..., 3] = 1
        width = 3 if values.shape[1] == 1 else values.shape[1]  # one number is a grey
        out[..., :width] = values.take(mesh.corners[chosen], axis=0)
