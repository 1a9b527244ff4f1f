"""The script that the launcher gives to Blender, or to a Python that has the bpy module."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType


def import_octaview() -> ModuleType:
    """Import the package that holds this file, without the other packages installed beside it."""
    spec = importlib.util.spec_from_file_location("octaview", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    package = sys.modules["octaview"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


def run(argv: list[str]) -> int:
    import_octaview()
    with Path(argv[0]).open("w", encoding="utf-8", newline="") as results:
        return importlib.import_module("octaview.cli.main").run(argv[1:], results)


if __name__ == "__main__":
    import bpy

    if "--command" in sys.argv[:5]:
        bpy.utils.register_cli_command("octaview", run)
    else:
        sys.exit(run(sys.argv[1:]))
