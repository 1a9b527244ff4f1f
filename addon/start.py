"""The script of a worker, for a Blender or a Python that has the bpy module."""

import gc
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

_WORKERS = {
    "": "api.impostor.worker",
    "mesh": "api.impostor.late_meshes",
    "render": "blender.scene.elsewhere.worker",
    "self-test": "blender.bake.raster.self_test_worker",
}


def run_as_command(run: Callable[[list[str]], int]) -> None:
    import bpy

    if "--command" in sys.argv[:7]:
        bpy.utils.register_cli_command("octaview", run)
        return
    try:
        sys.exit(run(sys.argv[1:]))
    finally:
        # The module crashes or hangs as Python ends, if the open file has a driver that Python has compiled.
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def serve(arguments: list[str]) -> int:
    """Factory settings know none of the user's repositories, so this process is given one that holds us."""
    import bpy

    package = Path(__file__).parent
    assert bpy.context.preferences
    repository = bpy.context.preferences.extensions.repos.new(
        name="Octaview worker", module="octaview_worker", custom_directory=str(package.parent)
    )
    worker = _WORKERS["".join(arguments)]
    gc.disable()  # modules are no garbage, and looking through them takes a sixth of their import
    module = import_module(f"bl_ext.{repository.module}.{package.name}.{worker}")
    gc.freeze()
    gc.enable()
    return module.serve()


if __name__ == "__main__":
    run_as_command(serve)
