"""Where a path that a .blend file stores leads, now that the project may have been moved or copied.

A path is stored whole, beside the path that the .blend had then. Blender's own relative paths would not do:
Save As keeps them pointing at the original's files.
"""

import ntpath
import os
from pathlib import Path, PureWindowsPath

import bpy

from ...errors import OctaviewError
from ...formats.impostor.sidecar import read_sidecar

DEFAULT_FOLDER = "impostors"


def follow(sidecar: str, blend: str) -> Path:
    """The place of a sidecar in the open file's project. It need not exist there yet.

    `blend` is empty for a file that was unsaved, or that the first release saved.
    """
    stored, here = Path(sidecar), Path(bpy.data.filepath).parent
    if not (sidecar and bpy.data.filepath):
        return stored
    parts, blend = _parts(sidecar), blend or baked_from(stored)
    if blend:
        folder = _parts(blend)[:-1]
    elif _is_in_home(stored):
        folder = parts[:-3]
    else:
        return _search(stored, here)
    shared = next((i for i, (a, b) in enumerate(zip(folder, parts, strict=False)) if a != b), len(folder))
    bases, up = [here, *here.parents], len(folder) - shared
    if not shared or up >= len(bases):
        return stored
    moved = bases[up].joinpath(*parts[shared:])
    # A folder outside the .blend's own belongs to the project only if it has come along.
    return moved if not up or moved.exists() else stored


def adopter(sidecar: str, saved_as: str) -> str:
    """For a bake of a file that was unsaved: the .blend, once that is in a folder that holds the bake."""
    stored, blend = Path(sidecar), bpy.data.filepath or saved_as
    holds = blend and stored.is_relative_to(Path(blend).parent) and not _is_in_home(stored)
    return blend if holds and not baked_from(stored) else ""


def _is_in_home(sidecar: Path) -> bool:
    return sidecar.parent.parent == Path.home() / DEFAULT_FOLDER


def baked_from(sidecar: Path) -> str:
    """The file that a sidecar names as its source, or nothing."""
    try:
        file = (read_sidecar(sidecar).source or {}).get("file")
    except OctaviewError:
        return ""
    return file if isinstance(file, str) else ""


def _parts(path: str) -> tuple[str, ...]:
    """Also of a path that another system wrote."""
    if PureWindowsPath(path).drive:
        return PureWindowsPath(ntpath.normpath(path)).parts
    return Path(os.path.normpath(path)).parts


def _search(stored: Path, here: Path) -> Path:
    """With no word on where the .blend was: the longest end of the path that is found beside or above it."""
    parts = _parts(str(stored))
    if stored.is_relative_to(here):
        return stored
    for start in range(1, len(parts) - 1):
        for base in (here, *here.parents[:2]):
            found = base.joinpath(*parts[start:])
            if found != stored and found.exists() and not (stored.exists() and baked_from(found)):
                return found
    return stored
