"""What the glTF and OBJ importers do not tell: which files a model needs, and whether an OBJ is whole."""

from __future__ import annotations

import json
import re
import struct
from pathlib import Path
from urllib.parse import unquote

from ..errors import OctaviewError


def required_files(model: Path) -> list[Path]:
    """Of a glTF or an OBJ. Raises if any is missing, since the model would import without its colours."""
    find = {".gltf": _gltf_files, ".glb": _gltf_files, ".obj": _material_libraries}.get(model.suffix.lower())
    files = find(model.resolve()) if find else []
    if missing := [f"'{file}'" for file in files if not file.is_file()]:
        raise OctaviewError(
            f"Files that it refers to are missing: {', '.join(missing)}. Restore them, or export it again."
        )
    return files


def _gltf_files(model: Path) -> list[Path]:
    try:
        with model.open("rb") as file:
            header = file.read(20)
            is_binary = header.startswith(b"glTF")
            content = json.loads(
                file.read(struct.unpack("<12xI4x", header)[0]) if is_binary else header + file.read()
            )
        uris = [
            item["uri"] for kind in ("buffers", "images") for item in content.get(kind, ()) if "uri" in item
        ]
        return [model.parent / unquote(uri) for uri in dict.fromkeys(uris) if not uri.startswith("data:")]
    except (ValueError, TypeError, AttributeError, RecursionError, struct.error):
        return []  # the importer says what is wrong with it


def _material_libraries(model: Path) -> list[Path]:
    text = b"\n" + model.read_bytes()
    if _is_cut_short(text.rpartition(b"\n")[2].split()):
        raise OctaviewError(f"'{model}' is cut short: it ends in the middle of a line. Export it again.")
    if b"usemtl" not in text:
        return []
    names = (name.decode(errors="surrogateescape") for name in re.findall(rb"\nmtllib[ \t]+(.+)", text))
    named = [model.parent / name.strip().strip('"').replace("\\", "/") for name in names]
    # Blender also reads the library that has the model's name, whatever the model asks for.
    namesake = model.with_suffix(".mtl")
    return [namesake, *filter(Path.is_file, named)] if namesake.is_file() else named


def _is_cut_short(unended_line: list[bytes]) -> bool:
    """An OBJ has no end mark, so a cut that leaves a valid face cannot be told."""
    keyword, *corners = unended_line or [b""]
    if keyword != b"f":
        return keyword in (b"v", b"vt", b"vn")
    return len(corners) < 3 or corners[-1].endswith(b"/") or corners[-1].count(b"/") != corners[0].count(b"/")
