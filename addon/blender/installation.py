"""This copy of Octaview: an installed extension, a checkout or a pip install."""

import tomllib
from importlib import metadata
from pathlib import Path

import bpy

from ..files.user_folders import cache_folder

PACKAGE = Path(__file__).parents[1]
_PACKAGE_NAME = __name__.removesuffix(".blender.installation")
_MANIFEST = "blender_manifest.toml"


def is_extension() -> bool:
    """A batch's worker loads any copy as an extension, but only a built one holds the manifest."""
    return _PACKAGE_NAME.startswith("bl_ext.") and (PACKAGE / _MANIFEST).is_file()


def own_version() -> str:
    for manifest in (PACKAGE / _MANIFEST, PACKAGE.parent / _MANIFEST):
        if manifest.is_file():
            return tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]
    # The launcher loads a pip install from where it lies, which is not on Blender's path.
    installed = metadata.distributions(name="octaview", path=[str(PACKAGE.parent)])
    return next((each.version for each in installed), "unknown")


def user_folder(name: str) -> Path:
    """For what can be made again. It may not exist yet. Raises OSError if the user has no such place."""
    try:
        folder = bpy.utils.extension_path_user(_PACKAGE_NAME) if is_extension() else cache_folder()
    except RuntimeError:  # no home folder
        folder = ""
    if not folder:
        raise OSError("There is no user folder.")
    return Path(folder) / name
