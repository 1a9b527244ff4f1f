"""The Blenders that the command tests start: Debian's, or a Python that has the bpy module."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"}
NO_GRAPHICS = {**NO_EGL, "VK_DRIVER_FILES": "none"}


@dataclass(frozen=True)
class Blender:
    program: Path
    is_module: bool = False

    @property
    def executable(self):
        if self.is_module:
            pytest.skip("the bpy module has no window, and is no `blender` executable")
        return self.program

    @property
    def choice(self):
        """The variables that make the launcher take this one."""
        return {"BLENDER": "", "BPY_PYTHON" if self.is_module else "BLENDER": str(self.program)}

    def environment(self, **more):
        return {**os.environ, **self.choice, **more}

    def run_script(self, script, *arguments, cwd=None):
        """In the factory's scene. Gives what it prints."""
        options = [] if self.is_module else ["-b", "--factory-startup", "--python-exit-code", 1, "--python"]
        command = list(map(str, [self.program, *options, script, "--", *arguments]))
        result = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def run_code(self, code, folder):
        (folder / "script.py").write_text(f"import bpy\n{code}", encoding="utf-8")
        return self.run_script("script.py", cwd=folder)
