"""Try the driver in another process, where it can crash or hang without harm."""

import atexit
import subprocess
import sys
from pathlib import Path

import bpy

from ..like_this import backend_arguments, wanted_backend

_MOST_SECONDS = 120
_TRIAL = """import bpy, gpu
if hasattr(gpu, 'init'):
    gpu.init()
else:
    render = bpy.context.scene.render
    render.engine, render.resolution_percentage = 'BLENDER_WORKBENCH', 1
    bpy.ops.render.render()
"""
_NO_DRIVER = "there is no usable OpenGL 4.3, Vulkan or Metal here"


class Probe:
    """Starts the first command at once. The others are tried in turn if it fails."""

    def __init__(self, commands: list[list[str]]) -> None:
        self._waiting = list(commands)
        self._problem = _NO_DRIVER
        self._start_next()

    def problem(self) -> str:
        """Waits. Empty if the driver starts."""
        while self._process:
            try:
                if self._process.wait(_MOST_SECONDS) == 0:
                    self._problem, self._waiting = "", []
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._problem = f"the graphics driver did not start within {_MOST_SECONDS} seconds"
            self._start_next()
        return self._problem

    def _start_next(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        while self._waiting and not self._process:
            nowhere = subprocess.DEVNULL
            try:
                process = subprocess.Popen(
                    self._waiting.pop(0), stdin=nowhere, stdout=nowhere, stderr=nowhere
                )
            except OSError as error:
                self._problem = f"the graphics driver could not be tried ({error})"
            else:
                self._process = process
                atexit.register(process.kill)  # a job may end without having waited


def probe_commands() -> list[list[str]]:
    """On Linux EGL is asked first, which spares a render farm a second start of Blender."""
    if sys.platform != "linux":
        return [blender_trial()]
    egl = [sys.executable, "-I", "-S", str(Path(__file__).with_name("egl_probe.py"))]
    return [egl] if wanted_backend() == "opengl" else [egl, blender_trial()]


def blender_trial() -> list[str]:
    if not bpy.app.binary_path:
        return [sys.executable, "-c", _TRIAL]
    return [
        *(bpy.app.binary_path, "--background", "--factory-startup", "--disable-crash-handler"),
        *backend_arguments(),
        *("--python-exit-code", "1", "--python-expr", _TRIAL),
    ]
