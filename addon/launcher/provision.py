"""Set up a Blender in the user's cache folder: the bpy wheel, or a Debian root run through bubblewrap."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import OctaviewError
from ..files.user_folders import cache_folder

# Blender's major version: the Debian suite that has it.
SUITES = {4: "trixie", 5: "sid"}
_BLENDER_PACKAGES = (
    *("blender", "python3-numpy", "python3-requests", "python3-cattr"),
    *("libgl1-mesa-dri", "libegl1", "libegl-mesa0", "libgles2", "mesa-vulkan-drivers"),
    *("python3-pytest", "xvfb", "xauth"),
)
_ROOT_TOOLS = {"mmdebstrap": "mmdebstrap", "bwrap": "bubblewrap"}
_RUN_IN_ROOT = """#!/bin/sh
root=$(dirname "$(readlink -f "$0")")/root
exec bwrap --die-with-parent --dev-bind / / --ro-bind "$root/usr" /usr --ro-bind "$root/etc" /etc \\
    --bind-try /usr/src /usr/src --setenv PATH /usr/bin --unsetenv PYTHONPATH --unsetenv PYTHONHOME {}"$@"
"""


def bpy_python() -> Path | None:
    """A Python with the bpy wheel. None if there is no wheel for this one, or it lacks system libraries."""
    is_arm_linux = sys.platform == "linux" and platform.machine() != "x86_64"
    if sys.version_info[:2] not in ((3, 11), (3, 13)) or is_arm_linux:
        return None
    python = python_with("bpy", ["bpy>=4.2"])
    proof = python.parents[1] / "imports"
    if (
        not proof.exists()
        and subprocess.run([python, "-c", "import bpy"], capture_output=True, check=False).returncode == 0
    ):
        proof.touch()
    return python if proof.exists() else None


def python_with(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of a cached virtual environment."""
    python = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"

    def build(folder: Path) -> None:
        run_step([sys.executable, "-m", "venv", folder], "On Debian or Ubuntu, install python3-venv.")
        run_step([folder / python, "-m", "pip", "install", "--quiet", *requirements])

    return cached(f"{name}-py{sys.version_info[1]}", requirements, build) / python


def debian_blender(major: int = 4) -> Path:
    """An executable that runs Debian's Blender. The `run` beside it starts any other program of that root."""
    return debian_root(f"blender-{major}", SUITES[major], _BLENDER_PACKAGES) / "blender"


def debian_root(name: str, suite: str, packages: Sequence[str]) -> Path:
    def build(folder: Path) -> None:
        _require_root_tools()
        # Only the host knows how it reaches its mirror: proxies, retries and the like.
        dump = subprocess.run(["apt-config", "dump"], capture_output=True, text=True, check=True).stdout
        options = re.findall(r'^Acquire::(?!IndexTargets|Changelogs|CompressionTypes)\S+ ".+";$', dump, re.M)
        archive = folder / "root.tar"
        run_step(
            [
                *("mmdebstrap", "--quiet", "--variant=apt", "--include=" + ",".join(packages)),
                *(f"--aptopt={option}" for option in options),
                *(suite, archive),
            ],
            "Without root rights, mmdebstrap needs the uidmap package and user namespaces.",
        )
        (folder / "root").mkdir()
        run_step(["tar", "-xf", archive, "-C", folder / "root", "./usr", "./etc"])
        archive.unlink()
        (folder / "root/etc/mtab").unlink(missing_ok=True)
        (folder / "root/etc/mtab").symlink_to("/proc/self/mounts")
        (folder / "root/usr/src").mkdir(exist_ok=True)
        for script, program in (("run", ""), ("blender", "blender ")):
            (folder / script).write_text(_RUN_IN_ROOT.format(program))
            (folder / script).chmod(0o755)
        # The root is read-only when it runs, and compiling Blender's scripts takes most of each start.
        scripts = folder / "root/usr/share/blender"
        if scripts.exists():
            subprocess.run([folder / "run", "python3", "-m", "compileall", "-qq", scripts], check=False)

    folder = cached(name, [suite, *packages], build)
    _require_root_tools()
    return folder


def cached(name: str, recipe: Sequence[str], build: Callable[[Path], None]) -> Path:
    """Build aside and rename, so that an interrupted or a second set-up leaves nothing half made."""
    folder = cache_folder() / name
    stamp, wanted = folder / "recipe.txt", "\n".join(recipe)

    def is_current() -> bool:
        return stamp.exists() and stamp.read_text() == wanted

    if not is_current():
        print(f"octaview: setting up {name} in {folder}. This happens once.", file=sys.stderr, flush=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as aside:
            fresh = Path(aside) / name
            fresh.mkdir()
            build(fresh)
            (fresh / stamp.name).write_text(wanted)
            if not is_current():
                shutil.rmtree(folder, ignore_errors=True)
                fresh.rename(folder)
    return folder


def _require_root_tools() -> None:
    missing = [package for program, package in _ROOT_TOOLS.items() if not shutil.which(program)]
    if not missing:
        return
    remedy = "Install Blender 4.2 or later, or set $BLENDER to its executable"
    if sys.platform == "win32" or not shutil.which("apt-get"):
        raise OctaviewError(f"No Blender was found, and none can be set up here. {remedy}.")
    install = ["apt-get", "install", "--yes", *missing, "uidmap", "debian-archive-keyring"]
    if os.geteuid() != 0:
        raise OctaviewError(f"No Blender was found. {remedy}, or run: sudo {' '.join(install)}")
    run_step(["apt-get", "update", "-qq"])
    run_step([*install, "-qq"])


def run_step(command: Sequence[str | Path], remedy: str = "Its own message is above.") -> None:
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
        raise OctaviewError(f"Set-up failed in '{Path(command[0]).name}'. {remedy}")
