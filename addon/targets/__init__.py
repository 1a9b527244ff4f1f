"""One module for each place where an impostor is shown. Each fills a folder that works on its own.

A module has `write`, and lists its files by what a new export does once the user has changed one.
Its LOADERS, if any, are the editable files that have to know a packed atlas from a plain one.
"""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from importlib import import_module
from pathlib import Path

from ..settings.bake import TARGETS, Target
from .package import Package


class Role(Enum):
    EDITABLE = auto()  # depends on no bake, so the user's version stays and shows the new impostor
    STANDALONE = auto()  # the user's version stays and still works, and the new one is written beside it
    GENERATED = auto()  # has to match the maps, so a change to it stops the export


def write_target(target: Target, package: Package) -> Iterator[None]:
    """Yields where a slow target can be interrupted."""
    package.folder.mkdir()
    yield from import_module(f".{target}", __name__).write(package) or ()


def is_for_plain_only(file: str, path: Path) -> bool:
    """Whether that file of an impostor's folder is a loader from before there were packed atlases."""
    target, _, name = file.partition("/")
    loaders = getattr(import_module(f".{target}", __name__), "LOADERS", ()) if target in TARGETS else ()
    return name in loaders and path.is_file() and b"packed" not in path.read_bytes().lower()


def cannot_play(file: str, path: Path) -> bool:
    """Whether that file of an impostor's folder is a shader or a module from before there were animations."""
    is_for_impostors = file.endswith((".gdshader", "octaview.js", "Passes.hlsl.txt", "master_material.py"))
    if not is_for_impostors or file.endswith("_mesh.gdshader") or not path.is_file():
        return False
    return not re.search(rb"OV_PLAY|ov_pose_shift|OwnClip", path.read_bytes())


def role_of(file: str, names: Collection[str]) -> Role:
    """Of a file in the folder of an impostor, or of a set and its assets, with those names."""
    target, _, file = file.partition("/")
    if target not in TARGETS or not file:
        return Role.GENERATED
    if file == "LICENSE.txt" or file.endswith(".import"):
        return Role.EDITABLE
    module = import_module(f".{target}", __name__)
    for role, patterns in ((Role.EDITABLE, module.EDITABLE), (Role.STANDALONE, module.STANDALONE)):
        if file in (pattern.format(name=name) for pattern in patterns for name in names):
            return role
    return Role.GENERATED
