"""Choose the Blender to run in."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ..errors import OctaviewError
from ..workers.process import script_command
from . import provision

_OLDEST = (4, 2)


def blender_command(script: Path) -> list[str]:
    """The start of a command line that runs the script, in a Blender or with the bpy wheel."""
    if os.environ.get("BPY_PYTHON") and not os.environ.get("BLENDER"):
        return [_program_in("BPY_PYTHON"), "-P", str(script)]
    blender = installed_blender()
    python = None if blender else provision.bpy_python()
    if python:
        return [str(python), "-I", str(script)]
    return script_command(blender or str(provision.debian_blender()), script)


def installed_blender() -> str | None:
    """The executable in $BLENDER, else one installed that is new enough."""
    if os.environ.get("BLENDER"):
        return _program_in("BLENDER")
    return next((str(path) for path in _candidates() if _version(path) >= _OLDEST), None)


def _program_in(variable: str) -> str:
    chosen = os.environ[variable]
    program = shutil.which(chosen)
    if not program:
        raise OctaviewError(f"${variable} is '{chosen}', which is not a program. Correct it or unset it.")
    return program


def _candidates() -> Iterator[Path]:
    on_path = shutil.which("blender")
    if on_path:
        yield Path(on_path)
    if sys.platform == "win32":
        folders = [
            Path(os.environ[name]) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)") if name in os.environ
        ]
        patterns = ["Blender Foundation/*/blender.exe", "Steam/steamapps/common/Blender/blender.exe"]
    elif sys.platform == "darwin":
        folders = [Path("/Applications"), Path.home() / "Applications"]
        patterns = ["Blender*.app/Contents/MacOS/Blender"]
    else:
        folders = [Path("/opt"), Path.home(), Path("/var/lib"), Path.home() / ".local/share"]
        patterns = ["blender*/blender", "flatpak/exports/bin/org.blender.Blender"]
    for folder in folders:
        for pattern in patterns:
            yield from sorted(folder.glob(pattern), reverse=True)


def _version(blender: Path) -> tuple[int, ...]:
    try:
        banner = subprocess.run([blender, "--version"], capture_output=True, check=False).stdout
    except OSError:
        return ()
    found = re.search(rb"Blender (\d+)\.(\d+)", banner)
    return tuple(map(int, found.groups())) if found else ()
