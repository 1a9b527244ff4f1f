"""What an impostor object remembers about its bake. It is a JSON text in a custom property of its mesh."""

import json
from collections import Counter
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
    # For each source object: its name, its data's name, and the matrix from bake space to its own space.
    # Names, because a pointer would drag the source into every file that the impostor is appended to.
    sources: list[tuple[str, str, list[list[float]]]]

    def store(self, mesh: Any) -> None:
        mesh[_PROPERTY] = json.dumps(asdict(self))

    def parts(self) -> dict[Any, tuple[Matrix, bool]]:
        """The sources and their linked duplicates, with their matrices and who carries the impostor."""
        by_name = {name: index for index, (name, _, _) in enumerate(self.sources)}
        objects: list[Any] = [obj for obj in bpy.data.objects if obj.data and not is_impostor(obj)]
        # Either name finds a source, so one of them may change.
        uses = Counter(data for _, data, _ in self.sources)
        by_data = {data: index for index, (_, data, _) in enumerate(self.sources)}
        known = {obj.data.name for obj in objects}
        by_data.update(
            (obj.data.name, by_name[obj.name])
            for obj in objects
            if obj.name in by_name and self.sources[by_name[obj.name]][1] not in known
        )
        # Where parts share a mesh, as wheels do, only a part with its own can place a duplicate's impostor.
        lead = next((index for index, (_, data, _) in enumerate(self.sources) if uses[data] == 1), None)
        found = {}
        for obj in (obj for obj in objects if obj.data.name in by_data):
            is_source = obj.name in by_name and uses[obj.data.name] > 1
            index = by_name[obj.name] if is_source else by_data[obj.data.name]
            if is_source or lead is not None:
                found[obj] = Matrix(self.sources[index][2]), index == (lead or 0)
        return found


def describe_sources(objects: Sequence[Any], pivot: Sequence[float]) -> list[Any]:
    from_bake_space = Matrix.Translation(pivot)
    return [
        (obj.name, obj.data.name, np.array(obj.matrix_world.inverted_safe() @ from_bake_space).tolist())
        for obj in objects
        if obj.data
    ]


def is_impostor(obj: Any) -> bool:
    return obj.type == "MESH" and _PROPERTY in obj.data


def records() -> dict[Any, Record]:
    """By impostor mesh."""
    return {mesh: Record(**json.loads(mesh[_PROPERTY])) for mesh in bpy.data.meshes if mesh.get(_PROPERTY)}
