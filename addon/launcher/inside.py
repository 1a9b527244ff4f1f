"""The script that the launcher gives to Blender, or to a Python that has the bpy module."""

import importlib
import runpy
from pathlib import Path

_start = runpy.run_path(str(Path(__file__).parents[1] / "start.py"))
import_octaview = _start["import_octaview"]


def run(argv: list[str]) -> int:
    with Path(argv[0]).open("w", encoding="utf-8", newline="") as results:
        return importlib.import_module("octaview.cli.main").run(argv[1:], results)


if __name__ == "__main__":
    _start["run_as_command"](run)
