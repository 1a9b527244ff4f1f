"""Where the files of images and other data-blocks are, and which images cannot be read."""

import os
from pathlib import Path

import bpy
from bpy.types import ID, CacheFile, Image, Library, VectorFont, Volume

from ...formats.models.causes import wrong_content
from ...formats.models.finding import is_file
from ..typed import untyped

# Custom properties, in a file that a command opened. On an image or a library: what the search for it found.
REMARK = "octaview_remark"
# On a material that an OBJ uses and does not define: the .mtl files that are missing, if any.
LOST_LIBRARIES = "octaview_lost_libraries"


FileBlock = Image | Library | VectorFont | CacheFile | Volume


def file_of(block: FileBlock) -> Path:
    """Where a data-block says that its file is."""
    return path_from(block, block.filepath)


def path_from(block: ID, name: str) -> Path:
    """Where a path leads that a data-block holds."""
    return Path(os.path.normpath(bpy.path.abspath(name.replace("\\", os.sep), library=block.library)))


def tile_files(image: Image) -> list[Path]:
    pattern, files = str(file_of(image)), []
    for tile in image.tiles:
        row, column = divmod(tile.number - 1001, 10)
        files.append(
            pattern.replace("<UDIM>", str(tile.number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
        )
    return list(map(Path, files))


def has_pixels(image: Image) -> bool:
    """Asking loads it. One that is missing or damaged has no size."""
    return bool(untyped(image).size[0])


def unreadable_files(image: Image) -> list[str]:
    """Each in quotes, with what is known about it."""
    is_on_disk = image.filepath and not image.packed_files and not image.is_dirty
    tiles = tile_files(image) if image.source == "TILED" and is_on_disk else []
    if lost := [f"'{tile}'" for tile in tiles if not is_file(tile)]:
        return lost
    exists = is_on_disk and is_file(file_of(image))
    # A sequence has no size until a frame of it is asked for.
    if (exists and image.source == "SEQUENCE") or (has_pixels(image) and not _is_cut_jpeg(image)):
        return []
    return [named_file(image)]


def named_file(block: Image | Library) -> str:
    """An image or a library that cannot be read."""
    path = file_of(block)
    if is_file(path) and os.access(path, os.R_OK):
        remark = (wrong_content(path) or [""])[0]
    else:
        remark = block.get(REMARK)
    return f"'{block.filepath or block.name}'" + (f" ({remark})" if remark else "")


def _is_cut_jpeg(image: Image) -> bool:
    """Blender fills in the lost part with grey. Other formats fail to load."""
    if image.file_format != "JPEG" or image.source != "FILE":
        return False
    path = file_of(image)
    data = image.packed_file.data if image.packed_file else path.read_bytes() if path.is_file() else b""
    at = 2
    while data[at : at + 1] == b"\xff":  # skip segments, such as a thumbnail, up to the picture's own data
        if data[at + 1 : at + 2] == b"\xda":
            return data.find(b"\xff\xd9", at) < 0
        at += 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return False
