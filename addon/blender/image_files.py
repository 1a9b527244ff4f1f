"""Find the textures that would bake as pink or grey."""

from pathlib import Path
from typing import Any

import bpy


def unreadable_files(image: Any) -> list[str]:
    if image.source == "TILED" and image.filepath and not image.packed_files and not image.is_dirty:
        pattern = bpy.path.abspath(image.filepath, library=image.library)
        tiles = [_tile_path(pattern, tile.number) for tile in image.tiles]
        if lost := [tile for tile in tiles if not Path(tile).is_file()]:
            return lost
    return [] if image.size[0] and not _is_cut_jpeg(image) else [image.filepath or image.name]


def _tile_path(pattern: str, number: int) -> str:
    row, column = divmod(number - 1001, 10)
    return pattern.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def _is_cut_jpeg(image: Any) -> bool:
    """Blender fills in the lost part with grey. Other formats fail to load."""
    if image.file_format != "JPEG" or image.source != "FILE":
        return False
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    data = image.packed_file.data if image.packed_file else path.read_bytes() if path.is_file() else b""
    at = 2
    while data[at : at + 1] == b"\xff":  # skip segments, such as a thumbnail, up to the picture's own data
        if data[at + 1 : at + 2] == b"\xda":
            return data.find(b"\xff\xd9", at) < 0
        at += 2 + int.from_bytes(data[at + 2 : at + 4], "big")
    return False
