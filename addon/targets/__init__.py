"""One module for each place where an impostor is shown. Each fills a folder that works on its own.

A module has `write`, and lists its files by what a new export does once the user has changed one.
"""

from enum import Enum, auto
from importlib import import_module

from ..settings.bake import TARGETS, Target
from .package import Package


class Role(Enum):
    EDITABLE = auto()  # depends on no bake, so the user's version stays and shows the new impostor
    STANDALONE = auto()  # the user's version stays and still works, and the new one is written beside it
    GENERATED = auto()  # has to match the maps, so a change to it stops the export


def write_target(target: Target, package: Package) -> None:
    package.folder.mkdir()
    import_module(f".{target}", __name__).write(package)


def role_of(file: str, name: str) -> Role:
    """Of a file in the folder of the impostor with that name."""
    target, _, file = file.partition("/")
    if target not in TARGETS or not file:
        return Role.GENERATED
    if file == "LICENSE.txt" or file.endswith(".import"):
        return Role.EDITABLE
    module = import_module(f".{target}", __name__)
    for role, patterns in ((Role.EDITABLE, module.EDITABLE), (Role.STANDALONE, module.STANDALONE)):
        if file in (pattern.format(name=name) for pattern in patterns):
            return role
    return Role.GENERATED
