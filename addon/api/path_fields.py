"""Paths as Blender's fields hold them, where // stands for the folder of the .blend file."""

from pathlib import Path
from typing import Literal

import bpy

from ..blender.compat import path_options
from ..errors import OctaviewError


def path_property(
    name: str,
    description: str = "",
    subtype: Literal["FILE_PATH", "DIR_PATH"] = "FILE_PATH",
    *,
    for_scripts: bool = False,
) -> object:
    """One `for_scripts` is not shown, and not remembered from one call of its operator to the next."""
    options = path_options()
    if for_scripts:
        options = {*options, "SKIP_SAVE", "HIDDEN"}
    return bpy.props.StringProperty(name=name, description=description, subtype=subtype, options=options)


def field_path(text: str) -> Path | None:
    """None for an empty field."""
    if text.startswith("//") and not bpy.data.filepath:
        raise OctaviewError(
            f"'{text}' is relative to the .blend file. Save that first, or give a whole path."
        )
    return Path(bpy.path.abspath(text)).expanduser() if text else None
