"""Point a glTF at its files, wherever they are."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ...errors import OctaviewError
from .causes import require_content
from .finding import Finder

_GLB_HEADER = struct.Struct("<4sIII4s")  # mark, version, length; the first chunk's length and type


def mended_gltf(model: Path, finder: Finder, folder: Path) -> Path:
    """The model itself, or a copy in `folder` that names each file by its whole path."""
    try:
        content, buffer_at = _read(model)
        _require_version(model, str(content.get("asset", {}).get("version", 2)))
        buffers, images = (
            [item for item in content.get(kind, ()) if not item.get("uri", "data:").startswith("data:")]
            for kind in ("buffers", "images")
        )
    except (ValueError, TypeError, AttributeError, RecursionError, struct.error):
        return model  # the importer says what is wrong with it
    if buffer_at and not (buffers or images):
        return model
    for item in buffers + images:
        path = finder.find(unquote(item["uri"]))
        item["uri"] = quote(path.as_posix(), errors="surrogateescape")
        if item in buffers:
            _require_buffer(path, item.get("byteLength"), finder)
    text = json.dumps(content).encode()
    if buffer_at:
        text, rest = text + b" " * (-len(text) % 4), model.read_bytes()[buffer_at:]
        length = _GLB_HEADER.size + len(text) + len(rest)
        text = _GLB_HEADER.pack(b"glTF", 2, length, len(text), b"JSON") + text + rest
    (folder / model.name).write_bytes(text)
    return folder / model.name


def _read(model: Path) -> tuple[Any, int]:
    """Its JSON, and where that ends in a GLB."""
    with model.open("rb") as file:
        header = file.read(_GLB_HEADER.size)
        if not header.startswith(b"glTF"):
            return json.loads(header + file.read()), 0
        _, version, _, length, _ = _GLB_HEADER.unpack(header)
        _require_version(model, str(version))
        return json.loads(file.read(length)), file.tell()


def _require_version(model: Path, version: str) -> None:
    if version.startswith("1"):
        raise OctaviewError(
            f"'{model}' is glTF 1.0, and Blender reads only 2.0. Convert it, or export it again."
        )


def _require_buffer(path: Path, length: object, finder: Finder) -> None:
    if not path.is_file():
        remark = f" ({finder.remarks[path]})" if path in finder.remarks else ""
        raise OctaviewError(f"Its geometry is missing: '{path}'{remark}. Restore it, or export it again.")
    if isinstance(length, int) and path.stat().st_size < length:
        require_content(path)
        raise OctaviewError(f"'{path}' is cut short. Copy or export it again.")
