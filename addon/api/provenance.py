"""Which open file an output came from, so that its own next run replaces it and no other's does."""

import sys
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object, Scene

from ..blender.arrays import read_array
from ..files.ownership import fingerprint
from ..files.places import place_record

_PROCESS = uuid.uuid4().hex[:12]


def open_file_record(directory: Path, scene: Scene, objects: Sequence[Object] = ()) -> dict[str, Any]:
    """For an output in that folder. A file that was never saved is known for as long as it stays open."""
    file = bpy.data.filepath
    place = place_record(file, directory) if file else {"file": "", "unsaved": session_mark(scene)}
    if not file and bpy.app.background:
        place["script"] = _script_run(scene)
    return {**place, **({"objects": [obj.name for obj in objects]} if objects else {"scene": scene.name})}


def made_unsaved(scene: Scene, record: dict[str, Any]) -> bool:
    """Whether the open file wrote this record before it was saved, or an earlier run of its script did."""
    mark = record.get("unsaved")
    if mark in [session_mark(each) for each in bpy.data.scenes]:
        return True
    return "script" in record and _PROCESS not in str(mark) and record["script"] == _script_run(scene)


def _script_run(scene: Scene) -> str:
    """The same whenever one command line builds one scene, so that a script's rerun finds its impostor."""
    traits: list[object] = [sys.argv, Path.cwd()]
    for obj in scene.objects:
        modifiers = [modifier.type for modifier in obj.modifiers]
        traits += [obj.name, np.array(obj.matrix_basis).tolist(), modifiers]
        if isinstance(obj.data, Mesh):
            traits.append(fingerprint(read_array(obj.data.vertices, "co", 3).tobytes()))
    for material in bpy.data.materials:
        for node in material.node_tree.nodes if material.node_tree else ():
            traits += [node.name, getattr(getattr(node, "image", None), "name", "")]
            traits += [np.array(getattr(socket, "default_value", 0)).tolist() for socket in node.inputs]
    return fingerprint(ascii(traits).encode())


def session_mark(block: ID) -> str:
    """It outlasts renaming and undo, but not opening another file, and means nothing to another process."""
    return f"{_PROCESS}-{block.session_uid}"
