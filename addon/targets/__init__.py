"""One module for each place where an impostor is shown. Each fills a folder that works on its own.

A module has `write`, and lists its files by what a new export does once the user has changed one.
Of the editable files, its LOADERS have to know a packed atlas from a plain one, and its PLAYERS have to play
an animation. Each is given with a word that its earlier versions lack.
"""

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


def is_for_plain_only(file: str, path: Path, names: Collection[str]) -> bool:
    """Whether that file of an impostor's folder is a loader from before there were packed atlases."""
    return _lacks_its_word("LOADERS", file, path, names)


def cannot_play(file: str, path: Path, names: Collection[str]) -> bool:
    """Whether that file of an impostor's folder is a shader or a module from before there were animations."""
    return _lacks_its_word("PLAYERS", file, path, names)


def role_of(file: str, names: Collection[str]) -> Role:
    """Of a file in the folder of an impostor, or of a set and its assets, with those names."""
    target, _, file = file.partition("/")
    if target not in TARGETS or not file:
        return Role.GENERATED
    if file == "LICENSE.txt" or file.endswith(".import"):
        return Role.EDITABLE
    module = import_module(f".{target}", __name__)
    for role, patterns in ((Role.EDITABLE, module.EDITABLE), (Role.STANDALONE, module.STANDALONE)):
        if any(_matches(file, pattern, names) for pattern in patterns):
            return role
    return Role.GENERATED


def _lacks_its_word(declaration: str, file: str, path: Path, names: Collection[str]) -> bool:
    target, _, file = file.partition("/")
    if target not in TARGETS or not path.is_file():
        return False
    words: dict[str, bytes] = getattr(import_module(f".{target}", __name__), declaration, {})
    return any(_matches(file, each, names) and word not in path.read_bytes() for each, word in words.items())


def _matches(file: str, pattern: str, names: Collection[str]) -> bool:
    return any(file == pattern.format(name=name) for name in names)
