"""Gives Blender a `pytest` command."""

import bpy
import pytest

bpy.utils.register_cli_command("pytest", lambda arguments: int(pytest.main(arguments)))
