"""Prepare an FBX for the importer that Blender has before 4.5."""

import struct
import zlib
from pathlib import Path

import bpy

from ....errors import OctaviewError
from ....formats.models import fbx
from ....formats.models.finding import Finder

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
_WRITERS = {
    **{"B": "bool", "C": "char", "Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32"},
    **{"D": "float64", "R": "bytes", "S": "string", "b": "bool_array", "c": "byte_array"},
    **{"i": "int32_array", "l": "int64_array", "f": "float32_array", "d": "float64_array"},
}


def mended_fbx(model: Path, finder: Finder, folder: Path) -> Path:
    """A binary copy in `folder`."""
    from io_scene_fbx import encode_bin, parse_fbx  # type: ignore[import-not-found]

    def encoded(element: fbx.Element) -> "encode_bin.FBXElem":
        result = encode_bin.FBXElem(element.id)
        for kind, value in zip(element.props_type, element.props, strict=True):
            getattr(result, "add_" + _WRITERS[chr(kind)])(value)
        result.elems = [encoded(child) for child in element.elems]
        return result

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
        encode_bin.write(folder / model.name, encoded(root), version)
    except _PARSING_ERRORS:
        raise OctaviewError(
            f"Blender {bpy.app.version_string} cannot read '{model}': it is damaged or cut short, "
            f"or a rare kind of FBX. {NEWER_IMPORTER}, or export it again."
        ) from None
    return folder / model.name
