"""Which open file an output came from, so that its own next run replaces it and no other's does."""

import os
import sys
import uuid
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.arrays import read_array
from ..formats.ledger import Origin
from ..formats.output import safe_name
from ..formats.ownership import fingerprint
from ..formats.sources import names_file, place_record, sidecar_path, source_file
from .impostor_folder import earlier_sidecar

_PROCESS = uuid.uuid4().hex[:12]


def open_file_record(directory: Path, scene: Any, objects: Sequence[Any] = ()) -> dict[str, Any]:
    """For an output in that folder. A file that was never saved is known for as long as it stays open."""
    file = bpy.data.filepath
    place = place_record(file, directory) if file else {"file": "", "unsaved": _mark(scene)}
    if not file and bpy.app.background:
        place["script"] = _script_run(scene)
    return {**place, **({"objects": [obj.name for obj in objects]} if objects else {"scene": scene.name})}


def is_from_open_file(record: dict[str, Any], directory: Path) -> bool:
    file, other = bpy.data.filepath, source_file(record, directory)
    if not (file and other):
        return record.get("unsaved") in [_mark(scene) for scene in bpy.data.scenes]
    was_moved = not other.exists() and other.name == Path(file).name
    return was_moved or names_file(record, file, directory)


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
            and _PROCESS not in str(record.get("unsaved"))
            and record["script"] == _script_run(scene)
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


def labels_origin(folder: Path, scene: Any, camera: Any) -> Origin:
    """`camera` is the one that was asked for, if any. The marks give away no path of this machine."""
    if camera is None and not any(marker.camera for marker in scene.timeline_markers):
        camera = scene.camera
    file = bpy.data.filepath and os.path.realpath(bpy.data.filepath)
    places = [_mark(scene), *(place_record(file, folder.resolve()).values() if file else ())]
    marks = (ascii((place, scene.name, getattr(camera, "name", camera))) for place in places)
    return Origin(tuple(fingerprint(mark.encode()) for mark in marks), is_saved=bool(file))


def _script_run(scene: Any) -> str:
    """The same whenever one command line builds one scene, so that a script's rerun finds its impostor."""
    parts: list[Any] = [sys.argv, Path.cwd()]
    for obj in scene.objects:
        parts += [
            obj.name,
            np.array(obj.matrix_basis).tolist(),
            [modifier.type for modifier in obj.modifiers],
        ]
        if obj.type == "MESH":
            parts.append(fingerprint(read_array(obj.data.vertices, "co", 3).tobytes()))
    for material in bpy.data.materials:
        for node in material.node_tree.nodes if material.node_tree else ():
            parts += [node.name, getattr(getattr(node, "image", None), "name", "")]
            parts += [np.array(getattr(socket, "default_value", 0)).tolist() for socket in node.inputs]
    return fingerprint(ascii(parts).encode())


def _mark(scene: Any) -> str:
    """Undo keeps a session_uid, and opening another file does not."""
    return f"{_PROCESS}-{scene.session_uid}"
