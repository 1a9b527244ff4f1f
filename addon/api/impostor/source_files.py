"""Open and read what an impostor was baked from."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
from bpy.types import Object

from ...batch.inputs import find_files
from ...blender.bake.extras import named_extras
from ...blender.bake.selection import select
from ...blender.bake.splitting import isolate_part
from ...blender.bake.subject import Subject
from ...blender.scene.members import find_objects
from ...blender.scene.opening import open_asset
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...core.impostor.framing import Framing
from ...errors import OctaviewError
from ...files.places import source_file
from ...formats.impostor.sidecar import Sidecar, read_sidecar
from ...steps import Steps
from .baking import read_subject
from .handle import Impostor


def open_source(sidecar: Path, file: Path | None, names: Sequence[str] | None) -> list[Object] | None:
    """Replace the open file, and give the objects that were baked, or None where that was all of them.

    `file` and `names` take the place of the file and the objects that the sidecar records.
    """
    record = read_sidecar(sidecar).source or {}
    file = file or source_file(record, sidecar.parent / "..")
    if not file:
        raise OctaviewError(f"'{sidecar}' does not say what it was baked from. Name that with --source.")
    open_asset(file)
    if record.get("kind") in ("object", "collection") and not names:
        return isolate_part(record["kind"], record["part"])
    names = names or record.get("objects")
    return find_objects(current_scene(), names) if names else None


def sources_in(library: Path | None, impostors: Sequence[Impostor]) -> Callable[[Impostor], Path | None]:
    """For a set: how to find each one's file, in a library that has moved."""
    files = find_files([library]) if library else []
    is_of_one_file = len(files) == len(set(map(_recorded_file, impostors))) == 1
    return lambda impostor: library and (files[0] if is_of_one_file else _namesake(impostor, files))


def read_again(scratch: Scratch, sidecar: Sidecar, objects: Sequence[Object] | None) -> Steps[Subject]:
    """At the frame of its bake, and without what that left out."""
    record = sidecar.source or {}
    frame, extras = record.get("frame"), partial(named_extras, names=record.get("left_out") or ())
    return read_subject(
        scratch,
        select(current_layer(), objects).objects,
        extras,
        frame if isinstance(frame, int) else None,
        allow_missing="missing_textures" in record,
    )


def center_of(subject: Subject, sidecar: Sidecar) -> np.ndarray:
    """Where the impostor stands, in the subject's space. It follows a source that has only been moved."""
    radius = Framing(subject.hull, sidecar.atlas_layout).radius
    if abs(radius - sidecar.radius) < 1e-4 * radius:
        return subject.hull.center
    center = np.add(sidecar.pivot, sidecar.center) - subject.origin
    if np.linalg.norm(center - subject.hull.center) + subject.hull.radius > 1.1 * sidecar.radius:
        raise OctaviewError(
            "The source does not fit inside the impostor. Name the right source, or bake again."
        )
    return center


def _recorded_file(impostor: Impostor) -> PureWindowsPath:
    """That class reads the paths of every system."""
    return PureWindowsPath(str((impostor.sidecar.source or {}).get("file", "")))


def _namesake(impostor: Impostor, files: Sequence[Path]) -> Path:
    """The one file whose path ends most like that of its source."""
    recorded = _recorded_file(impostor)
    for length in range(1, len(recorded.parts) + 1):
        files = [file for file in files if file.parts[-length:] == recorded.parts[-length:]]
        if len(files) == 1:
            return files[0]
    raise OctaviewError(f"No one file of --source is its '{recorded.name}'. Name the folder of the library.")
