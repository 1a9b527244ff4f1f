"""Prepare an FBX for the importer that Blender has before 4.5."""

import struct
import zlib
from pathlib import Path

import bpy

from ....errors import OctaviewError
from ....formats.models import fbx
from ....formats.models.finding import Finder
from ...fbx_files import write_fbx

NEWER_IMPORTER = "Use Blender 4.5 or later, whose FBX importer reads more ($BLENDER chooses one)"
_OLDEST_VERSION = 7100
# Blender's parser checks with `assert`, and takes a damaged length at its word.
_PARSING_ERRORS = (
    AssertionError,
    LookupError,
    MemoryError,
    OSError,
    OverflowError,
    StopIteration,
    TypeError,
    ValueError,
    struct.error,
    zlib.error,
)


def mended_fbx(model: Path, finder: Finder, folder: Path) -> Path:
    """A binary copy in `folder`."""
    from io_scene_fbx import parse_fbx  # type: ignore[import-not-found]

    try:
        version = parse_fbx.parse_version(model)
        if not version or version >= _OLDEST_VERSION:
            root = parse_fbx.parse(model)[0] if version else fbx.parse_text(model.read_bytes())
            version = version or fbx.version_of(root)
        if version < _OLDEST_VERSION:
            raise OctaviewError(
                f"'{model}' is FBX {version / 1000:.1f}, and Blender {bpy.app.version_string} reads only 7.1 "
                f"and later. {NEWER_IMPORTER}, or export it again."
            )
        fbx.mend(root, finder)
        write_fbx(folder / model.name, root, version)
    except _PARSING_ERRORS:
        raise OctaviewError(
            f"Blender {bpy.app.version_string} cannot read '{model}': it is damaged or cut short, "
            f"or a rare kind of FBX. {NEWER_IMPORTER}, or export it again."
        ) from None
    return folder / model.name
