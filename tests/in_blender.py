"""Gives Blender a `pytest` command."""

import os
import sys

import bpy
import pytest


def run(arguments):
    status = int(pytest.main(arguments))
    # What Blender itself printed during the tests would follow the summary, once it flushes at exit.
    sys.stdout.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return status


bpy.utils.register_cli_command("pytest", run)
