"""What an impostor object remembers about its bake. It is a JSON text in a custom property of its mesh."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

_PROPERTY = "octaview"


@dataclass(frozen=True)
class Record:
    sidecar: str
    center: list[float]
    radius: float
    frame_texels: float
    # By the name of each source object's data: the matrix from bake space to that object's own space.
    # Names, because a pointer would drag the source into every file that the impostor is appended to.
    sources: dict[str, list[list[float]]]

    def store(self, mesh: Any) -> None:
        mesh[_PROPERTY] = json.dumps(asdict(self))

    def placement(self, obj: Any) -> Matrix | None:
        """From bake space to the object's own, if it is a source or a linked duplicate of one."""
        rows = self.sources.get(obj.data.name) if obj.data else None
        return Matrix(rows) if rows else None


def source_matrices(objects: Sequence[Any], pivot: Sequence[float]) -> dict[str, list[list[float]]]:
    from_bake_space = Matrix.Translation(pivot)
    with_data = [obj for obj in objects if obj.data]
    return {
        obj.data.name: np.array(obj.matrix_world.inverted_safe() @ from_bake_space).tolist()
        for obj in with_data
    }


def records() -> dict[Any, Record]:
    """By impostor mesh."""
    return {mesh: Record(**json.loads(mesh[_PROPERTY])) for mesh in bpy.data.meshes if mesh.get(_PROPERTY)}
