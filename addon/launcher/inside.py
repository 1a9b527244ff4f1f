"""The script that the launcher gives to Blender, or to a Python that has the bpy module."""

import importlib
import importlib.util
import runpy
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def import_octaview() -> None:
    """Import the package that holds this file, without the other packages installed beside it."""
    spec = importlib.util.spec_from_file_location("octaview", _PACKAGE / "__init__.py")
    assert spec and spec.loader
    package = sys.modules["octaview"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


def run(argv: list[str]) -> int:
    with Path(argv[0]).open("w", encoding="utf-8", newline="") as results:
        return importlib.import_module("octaview.cli.main").run(argv[1:], results)


if __name__ == "__main__":
    import_octaview()
    runpy.run_path(str(_PACKAGE / "start.py"))["run_as_command"](run)
