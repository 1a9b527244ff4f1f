"""Which scene and camera a set of labels came from."""

import os
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ...files.ledger import Origin
from ...files.ownership import fingerprint
from ...files.places import place_record
from ..provenance import session_mark


def labels_origin(folder: Path, scene: Scene, camera: Object | str | None) -> Origin:
    """`camera` is the one that was asked for, if any. The marks give away no path of this machine."""
    if camera is None and not any(marker.camera for marker in scene.timeline_markers):
        camera = scene.camera
    file = bpy.data.filepath and os.path.realpath(bpy.data.filepath)
    places = [session_mark(scene), *(place_record(file, folder.resolve()).values() if file else ())]
    marks = (ascii((place, scene.name, getattr(camera, "name", camera))) for place in places)
    return Origin(tuple(fingerprint(mark.encode()) for mark in marks), is_saved=bool(file))
