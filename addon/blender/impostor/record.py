"""What an impostor object remembers about its bake. It is a JSON text in a custom property of its mesh."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..scene.reader import EvaluatedFrame, SceneReader
from .applied_transforms import landmarks, transform_since
from .moved_projects import follow

_PROPERTY = "octaview"


@dataclass(frozen=True)
class Record:
    sidecar: str
    center: list[float]
    radius: float
    frame_texels: float
    # For each source object: its name, its data's name, the matrix from bake space to its own space, its
    # `kind` and its `landmarks`. Names, because a pointer would drag the source into every file that the
    # impostor is appended to.
    sources: list[list[Any]]
    # The first release stored none of these, and no kinds or landmarks.
    blend: str = ""  # where the .blend was
    pivot: list[float] | None = None
    emission_strength: float | None = None
    corners: int | None = None  # of the shell's faces

    def store(self, mesh: Any) -> None:
        mesh[_PROPERTY] = json.dumps(asdict(self))

    def is_moved(self, names: Collection[str]) -> bool:
        """Whether a source among the meshes with these names has been transformed as a whole."""
        return any(
            transform_since(bpy.data.meshes[source[1]], source[4]) is not None
            for source in self.sources
            if source[1] in names and source[4:]
        )

    def place(self, mesh: Any) -> Path:
        """Of the sidecar. An impostor that was appended from another project stays that project's."""
        origin = mesh.library_weak_reference
        baked_in = PureWindowsPath(self.blend).name
        if origin and baked_in in ("", PureWindowsPath(origin.filepath.lstrip("/")).name):
            return Path(self.sidecar)
        return follow(self.sidecar, self.blend)


def describe_sources(objects: Sequence[Any], pivot: Sequence[float], frame: Any) -> list[Any]:
    """`frame` is that of the bake, where the sidecar has it."""
    context: Any = bpy.context

    def read(evaluated: EvaluatedFrame) -> list[Any]:
        return [obj.evaluated_get(evaluated.depsgraph).matrix_world.copy() for obj in objects]

    if objects and isinstance(frame, int) and frame != context.scene.frame_current:
        reader = SceneReader(context.scene, context.view_layer, {}, needed=objects)
        matrices = reader.at(frame, read)
    else:
        matrices = [obj.matrix_world for obj in objects]
    from_bake_space = Matrix.Translation(pivot)
    return [
        [
            obj.name,
            obj.data.name,
            np.array(matrix.inverted_safe() @ from_bake_space).tolist(),
            kind(obj),
            landmarks(obj.data),
        ]
        for obj, matrix in zip(objects, matrices, strict=True)
        if obj.data
    ]


def kind(obj: Any) -> str:
    """What tells it from a namesake: its type, and the libraries that it and its data come from."""
    blocks = [block for block in (obj, obj.data) if block]
    return "|".join([obj.type, *(block.library.name if block.library else "" for block in blocks)])


def is_impostor(obj: Any) -> bool:
    return obj.type == "MESH" and _PROPERTY in obj.data


def forget(mesh: Any) -> None:
    del mesh[_PROPERTY]


def records() -> dict[Any, Record]:
    """By impostor mesh."""
    return {mesh: Record(**json.loads(mesh[_PROPERTY])) for mesh in bpy.data.meshes if mesh.get(_PROPERTY)}
