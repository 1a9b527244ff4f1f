"""Open input files. Scripts inside them are not run unless asked for."""

import io
import re
from contextlib import redirect_stderr
from glob import escape
from operator import attrgetter
from pathlib import Path
from typing import Any

import bpy

from ..errors import OctaviewError
from ..formats.inputs import ASSET_SUFFIXES, USD_SUFFIXES, require_file
from ..formats.references import required_files
from .evaluation import quiet

_IMPORTERS = {
    ".gltf": "import_scene.gltf",
    ".glb": "import_scene.gltf",
    ".fbx": "import_scene.fbx",
    ".obj": "wm.obj_import",
    **dict.fromkeys(USD_SUFFIXES, "wm.usd_import"),
}


def unreadable(path: Path, error: Exception) -> OctaviewError:
    lines = [line for line in str(error).strip().splitlines() if not line.startswith("Location: ")]
    if "newer version" in str(error):
        return _too_new(path, "a newer Blender")
    cause = re.sub(
        r'^Error: (Loading ".*" failed: )?(Failed to read blend file .*: )?', "", lines[-1]
    ).rstrip(".")
    doubt = ", or from a newer Blender" if cause.startswith("File format is not supported") else ""
    return OctaviewError(
        f"Blender cannot read '{path}': {cause}. It may be damaged or cut short{doubt}: export it again."
    )


def _too_new(path: Path, origin: str) -> OctaviewError:
    return OctaviewError(
        f"'{path}' is from {origin}, and this is {bpy.app.version_string}, which may lose parts of it. "
        "Use that Blender ($BLENDER chooses one), or export it as glTF."
    )


def open_blend(path: Path, *, run_scripts: bool = False) -> None:
    """Replace the open file."""
    require_file(path)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=run_scripts)
    except RuntimeError as error:
        raise unreadable(path, error) from error


def open_asset(path: Path) -> set[Path]:
    """Replace the open file with a .blend, or with an empty one that the model is imported into.

    Gives the other files that it refers to.
    """
    suffix = path.suffix.lower()
    if suffix == ".blend":
        open_blend(path)
        saved_by: Any = bpy.data.version
        if saved_by[:2] > bpy.app.version_file[:2]:
            raise _too_new(path, f"a newer Blender ({saved_by[0]}.{saved_by[1]})")
        return _external_files()
    require_file(path)
    if suffix not in _IMPORTERS:
        raise OctaviewError(f"'{path}' is of no known format. Use one of {', '.join(ASSET_SUFFIXES)}.")
    if suffix in USD_SUFFIXES and not bpy.app.build_options.usd:  # type: ignore[attr-defined]
        raise OctaviewError(f"This Blender cannot read '{path}': it was built without USD. Use another.")
    required = required_files(path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    try:
        with quiet(), redirect_stderr(io.StringIO()):  # an importer prints its own traceback
            attrgetter(_IMPORTERS[suffix])(bpy.ops)(filepath=str(path.resolve()))
    except RuntimeError as error:
        raise unreadable(path, error) from error
    return {*required, *_external_files()}


def _external_files() -> set[Path]:
    """Textures, libraries, fonts and caches, whether or not they exist."""
    files: set[Path] = set()
    for path in map(Path, filter(None, bpy.utils.blend_paths(absolute=True))):
        tiles = re.sub("<UDIM>|<UVTILE>", "*", escape(path.name))
        files.update(path.parent.glob(tiles) if tiles != escape(path.name) else [path])
    return files
