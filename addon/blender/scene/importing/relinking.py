"""Point what has lost its file at the one that a search finds."""

from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Image

from ....formats.models.finding import Finder, is_file
from ..image_files import REMARK, FileBlock, file_of, tile_files


def relink(finder: Finder) -> None:
    _relink_libraries(finder)
    for blocks in (bpy.data.images, bpy.data.fonts, bpy.data.cache_files, bpy.data.volumes):
        for block in blocks:
            if block.users and _is_external(block):
                _relink(block, finder)


def _is_external(block: FileBlock) -> bool:
    return (
        block.filepath not in ("", "<builtin>")
        and not getattr(block, "packed_file", None)
        and getattr(block, "source", "") not in ("GENERATED", "VIEWER")
    )


def _relink(block: FileBlock, finder: Finder) -> None:
    pattern = file_of(block)
    named = tile_files(block)[0] if isinstance(block, Image) and block.source == "TILED" else pattern
    found = _find(named, finder)
    if found != named and is_file(found):
        block.filepath = str(
            found if named == pattern else found.with_name(_tile_pattern(pattern, named, found))
        )
    if found in finder.remarks:
        block[REMARK] = finder.remarks[found]


def _find(named: Path, finder: Finder) -> Path:
    """By its path from the model where it has one, since the folders above say nothing about it."""
    home = finder.model.parent
    return finder.find(str(named.relative_to(home) if named.is_relative_to(home) else named))


def _tile_pattern(pattern: Path, named: Path, found: Path) -> str:
    """The pattern, in the letter case of the tile that was found."""
    start, end = pattern.name.find("<"), len(named.name) - len(pattern.name.rpartition(">")[2])
    return found.name[:start] + pattern.name[start : pattern.name.rfind(">") + 1] + found.name[end:]


def _relink_libraries(finder: Finder) -> None:
    """One at a time, since a library that is found may bring others."""
    tried: set[Path] = set()
    while library := next((each for each in bpy.data.libraries if file_of(each) not in tried), None):
        named = file_of(library)
        found = named if library.packed_file else _find(named, finder)
        tried |= {named, found}
        if found in finder.remarks:
            library[REMARK] = finder.remarks[found]
        if found != named and found.is_file():
            library.filepath = str(found)
            with suppress(RuntimeError):  # its data stays missing, and is named if it is needed
                library.reload()
