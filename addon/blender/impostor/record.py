"""What an impostor object remembers about its bake. It is a JSON text in a custom property of its mesh."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object
from mathutils import Matrix

from ..scene.members import has_geometry, instanced_collection
from ..scene.reader import EvaluatedFrame, SceneReader
from ..typed import current_layer, current_scene, evaluated
from .applied_transforms import landmarks, transform_since
from .moved_projects import follow

_PROPERTY = "octaview"
_STORED_NAMES = {"cell_texels": "frame_texels"}


class SourceRecord(NamedTuple):
    """One source object. By name, as a pointer would drag it into every file that gets the impostor."""

    name: str
    data_name: str
    placement: list[list[float]]  # (4, 4) from bake space to its own space
    # The first release stored neither of these.
    kind: str | None = None
    landmarks: list[list[float]] | None = None

    def moved_by(self, data: ID) -> np.ndarray | None:
        """(4, 4): how its data has been transformed as a whole since the bake, if it has."""
        return None if self.landmarks is None else transform_since(data, self.landmarks)


@dataclass(frozen=True)
class Record:
    sidecar: str
    center: list[float]
    radius: float
    cell_texels: float  # a cell's width
    sources: list[SourceRecord]
    # The first release stored none of these.
    blend: str = ""  # where the .blend was
    pivot: list[float] | None = None
    emission_strength: float | None = None
    corners: int | None = None  # of the shell's faces

    def store(self, mesh: Mesh) -> None:
        mesh[_PROPERTY] = json.dumps({_STORED_NAMES.get(name, name): v for name, v in asdict(self).items()})

    def is_moved(self, names: Collection[str]) -> bool:
        """Whether a source among the meshes with these names has been transformed as a whole."""
        return any(
            source.moved_by(bpy.data.meshes[source.data_name]) is not None
            for source in self.sources
            if source.data_name in names
        )

    def place(self, mesh: Mesh) -> Path:
        """Of the sidecar. An impostor that was appended from another project stays that project's."""
        origin = mesh.library_weak_reference
        baked_in = PureWindowsPath(self.blend).name
        if origin and baked_in in ("", PureWindowsPath(origin.filepath.lstrip("/")).name):
            return Path(self.sidecar)
        return follow(self.sidecar, self.blend)


def describe_sources(objects: Sequence[Object], pivot: Sequence[float], frame: object) -> list[SourceRecord]:
    """`frame` is that of the bake, where the sidecar has it."""

    def read(reading: EvaluatedFrame) -> list[Matrix]:
        return [evaluated(obj, reading.depsgraph).matrix_world.copy() for obj in objects]

    if objects and isinstance(frame, int) and frame != current_scene().frame_current:
        reader = SceneReader(current_scene(), current_layer(), {}, needed=objects)
        matrices = reader.at(frame, read)
    else:
        matrices = [obj.matrix_world for obj in objects]
    from_bake_space = Matrix.Translation(pivot)
    return [
        SourceRecord(
            obj.name,
            obj.data.name,
            np.array(matrix.inverted_safe() @ from_bake_space).tolist(),
            kind(obj),
            landmarks(obj.data),
        )
        for top, world in zip(objects, matrices, strict=True)
        for obj, matrix in _with_instanced(top, world)
        if obj.data
    ]


def _with_instanced(obj: Object, matrix: Matrix) -> Iterator[tuple[Object, Matrix]]:
    """A collection instance stands for the models that it shows."""
    yield obj, matrix
    if collection := instanced_collection(obj):
        shifted = matrix @ Matrix.Translation((-collection.instance_offset)[:])
        for member in collection.all_objects:
            if has_geometry(member) and not member.hide_render:
                yield from _with_instanced(member, shifted @ member.matrix_world)


def kind(obj: Object) -> str:
    """What tells it from a namesake: its type, and the libraries that it and its data come from."""
    blocks = [block for block in (obj, obj.data) if block]
    return "|".join([obj.type, *(block.library.name if block.library else "" for block in blocks)])


def is_impostor(obj: Object) -> bool:
    return isinstance(obj.data, Mesh) and obj.data.get(_PROPERTY) is not None


def forget(mesh: Mesh) -> None:
    del mesh[_PROPERTY]


def records() -> dict[Mesh, Record]:
    """By impostor mesh."""
    return {mesh: _read(mesh[_PROPERTY]) for mesh in bpy.data.meshes if mesh.get(_PROPERTY)}


def _read(text: str) -> Record:
    values = json.loads(text)
    for name, stored_name in _STORED_NAMES.items():
        values[name] = values.pop(stored_name)
    return Record(**{**values, "sources": [SourceRecord(*source) for source in values["sources"]]})
