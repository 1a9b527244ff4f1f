"""Where the files of images and other data-blocks are."""

import os
from pathlib import Path

import bpy
from bpy.types import ID, CacheFile, Image, Library, VectorFont, Volume

from ...formats.models.causes import wrong_content
from ...formats.models.finding import is_file

# Custom properties, in a file that a command opened. On an image or a library: what the search for it found.
REMARK = "octaview_remark"
# On a material that an OBJ uses and does not define: the .mtl files that are missing, if any.
LOST_LIBRARIES = "octaview_lost_libraries"
# On a material from USD: the stage's lost textures, for which the importer leaves nodes with no image.
LOST_TEXTURES = "octaview_lost_textures"
# On a material from USD: whether the importer found nothing in it that it reads.
IS_UNREAD = "octaview_is_unread"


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


def stored_bytes(image: Image) -> bytes:
    """Its file, packed or not. Empty if that cannot be read."""
    try:
        return image.packed_file.data if image.packed_file else file_of(image).read_bytes()
    except (OSError, ValueError):
        return b""


def named_file(block: Image | Library) -> str:
    """An image or a library that cannot be read."""
    path = file_of(block)
    if is_file(path) and os.access(path, os.R_OK):
        remark = (wrong_content(path) or [""])[0]
    else:
        remark = block.get(REMARK)
    return f"'{block.filepath or block.name}'" + (f" ({remark})" if remark else "")
