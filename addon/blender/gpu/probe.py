"""Try the driver in another process, where it can crash or hang without harm."""

import subprocess
import sys
from pathlib import Path

import bpy

from ...workers.waiting import end_within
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
            if not end_within(self._process, _MOST_SECONDS):
                self._problem = f"the graphics driver did not start within {_MOST_SECONDS} seconds"
            elif self._process.returncode == 0:
                self._problem, self._waiting = "", []
            self._start_next()
        return self._problem

    def abandon(self) -> bool:
        """Leave no process behind. Whether that cut a trial short, so that the answer means nothing."""
        return bool(self._process and not end_within(self._process, 0))

    def _start_next(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        while self._waiting and not self._process:
            nowhere = subprocess.DEVNULL
            try:
                self._process = subprocess.Popen(
                    self._waiting.pop(0), stdin=nowhere, stdout=nowhere, stderr=nowhere
                )
            except OSError as error:
                self._problem = f"the graphics driver could not be tried ({error})"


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
