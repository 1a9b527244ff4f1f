"""Start Octaview by its path, in a Blender or with the bpy module. As a script, it is a batch's worker."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType


def import_octaview() -> ModuleType:
    """Import the package that holds this file, without the other packages installed beside it."""
    spec = importlib.util.spec_from_file_location("octaview", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    package = sys.modules["octaview"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


def run_as_command(run: Callable[[list[str]], int]) -> None:
    import bpy

    import_octaview()
    if "--command" in sys.argv[:5]:
        bpy.utils.register_cli_command("octaview", run)
    else:
        sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    run_as_command(lambda _: importlib.import_module("octaview.api.impostor.worker").serve())
