"""Open input files. Scripts inside them are not run."""

from operator import attrgetter
from pathlib import Path

import bpy

from ..errors import OctaviewError
from .evaluation import quiet

_IMPORTERS = {
    ".gltf": "import_scene.gltf",
    ".glb": "import_scene.gltf",
    ".fbx": "import_scene.fbx",
    ".obj": "wm.obj_import",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "wm.usd_import"),
}
ASSET_SUFFIXES = (".blend", *_IMPORTERS)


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


def open_asset(path: Path) -> None:
    """Replace the open file with a .blend, or with an empty one that the model is imported into."""
    suffix = path.suffix.lower()
    if suffix == ".blend":
        open_blend(path)
        return
    require_file(path)
    if suffix not in _IMPORTERS:
        raise OctaviewError(f"'{path}' is of no known format. Use one of {', '.join(ASSET_SUFFIXES)}.")
    if _IMPORTERS[suffix] == "wm.usd_import" and not bpy.app.build_options.usd:  # type: ignore[attr-defined]
        raise OctaviewError(f"This Blender cannot read '{path}': it was built without USD. Use another.")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    try:
        with quiet():
            attrgetter(_IMPORTERS[suffix])(bpy.ops)(filepath=str(path.resolve()))
    except RuntimeError as error:
        raise unreadable(path, error) from error
