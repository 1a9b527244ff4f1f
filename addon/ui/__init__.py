"""Operators and panels: they turn input into settings, call the API and show the result."""

import bpy

from ..cli.main import main
from . import doctor, impostor, jobs, properties, running, screen
from .impostor import library, sprites

# In reverse order, jobs are cancelled while their operators still exist.
_MODULES = (properties, screen, impostor, sprites, library, doctor, running, jobs)
_commands: list[object] = []


def register() -> None:
    for module in _MODULES:
        module.register()
    _commands.append(bpy.utils.register_cli_command("octaview", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
    for module in reversed(_MODULES):
        module.unregister()
