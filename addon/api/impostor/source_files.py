"""Open the file that an impostor was baked from."""

from collections.abc import Sequence
from pathlib import Path

from bpy.types import Object

from ...blender.bake.splitting import isolate_part
from ...blender.scene.members import find_objects
from ...blender.scene.opening import open_asset
from ...blender.typed import current_scene
from ...errors import OctaviewError
from ...files.places import source_file
from ...formats.impostor.sidecar import read_sidecar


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
