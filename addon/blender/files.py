"""Open input files. Scripts inside them are not run."""

from pathlib import Path

import bpy

from ..errors import OctaviewError


def require_file(path: Path) -> None:
    if not path.is_file():
        raise OctaviewError(f"There is no file '{path}'. Check the path.")


def unreadable(path: Path, error: Exception) -> OctaviewError:
    cause = str(error).strip().splitlines()[-1].removeprefix("Error: ").rstrip(".")
    return OctaviewError(f"Blender cannot read '{path}': {cause}. Export or save it again.")


def open_blend(path: Path) -> None:
    """Replace the open file."""
    require_file(path)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise unreadable(path, error) from error
