"""Which open file an output came from, so that its own next run replaces it and no other's does."""

import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.arrays import read_array
from ..files.ownership import fingerprint
from ..files.places import names_file, place_record, source_file

PROCESS = uuid.uuid4().hex[:12]


def open_file_record(directory: Path, scene: Any, objects: Sequence[Any] = ()) -> dict[str, Any]:
    """For an output in that folder. A file that was never saved is known for as long as it stays open."""
    file = bpy.data.filepath
    place = place_record(file, directory) if file else {"file": "", "unsaved": session_mark(scene)}
    if not file and bpy.app.background:
        place["script"] = script_run(scene)
    return {**place, **({"objects": [obj.name for obj in objects]} if objects else {"scene": scene.name})}


def is_from_open_file(record: dict[str, Any], directory: Path) -> bool:
    file, other = bpy.data.filepath, source_file(record, directory)
    if not (file and other):
        return record.get("unsaved") in [session_mark(scene) for scene in bpy.data.scenes]
    was_moved = not other.exists() and other.name == Path(file).name
    return was_moved or names_file(record, file, directory)


def script_run(scene: Any) -> str:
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


def session_mark(scene: Any) -> str:
    """Undo keeps a session_uid, and opening another file does not."""
    return f"{PROCESS}-{scene.session_uid}"
