"""The folder that a bake of the open file gets."""

from itertools import chain, count
from pathlib import Path
from typing import Any

import bpy

from ...files.names import safe_name
from ...formats.impostor.sources import sidecar_path
from ..provenance import PROCESS, is_from_open_file, script_run
from .folder import earlier_sidecar


def own_name(directory: Path, scene: Any, root: Any) -> str:
    """The root's name, unless an impostor of something else has that."""
    stem = Path(bpy.data.filepath).stem
    plain = root.name if root else stem or "impostor"
    prefixes = chain([stem or "unsaved"], count(2))
    names = map(safe_name, chain([plain], (f"{prefix}_{plain}" for prefix in prefixes)))

    def is_own(name: str) -> bool:
        earlier = earlier_sidecar(sidecar_path(directory, name))
        record = (earlier and earlier.source) or {}
        objects = record.get("objects") or ()
        is_same = (
            root.name in objects if root else not objects and record.get("scene", scene.name) == scene.name
        )
        is_rerun = (
            "script" in record
            and PROCESS not in str(record.get("unsaved"))
            and record["script"] == script_run(scene)
        )
        return is_same and (is_rerun or is_from_open_file(record, directory))

    for name in names:
        if is_own(name):
            return name
        if not sidecar_path(directory, name).exists():
            break
    # It keeps the name that it got before its file was saved, or beside a namesake that is gone by now.
    earlier_names = (safe_name(f"{prefix}_{plain}") for prefix in (stem or "unsaved", "unsaved"))
    return next(filter(is_own, earlier_names), name)
