"""Run and time whole processes. A file of this folder whose heading lists arguments runs inside Blender."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from checkout import ROOT
from octaview.launcher.find import installed_blender
from octaview.launcher.provision import debian_blender

BLENDER = str(installed_blender() or debian_blender(5))
_IMPORTS = f"import sys; sys.path[:0] = {[str(ROOT / 'scripts'), str(ROOT / 'tests')]}; import checkout"


class Run(NamedTuple):
    seconds: float
    results: list[str]  # the lines that start with RESULT, less that word


def run(*command: object, **environment: str) -> Run:
    started, settings = time.monotonic(), {**os.environ, "BLENDER": BLENDER, **environment}
    done = subprocess.run(list(map(str, command)), env=settings, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return Run(time.monotonic() - started, re.findall(r"^RESULT (.*)", done.stdout, re.M))


def octaview(*arguments: object, **environment: str) -> Run:
    return run(sys.executable, ROOT / "scripts/octaview", *arguments, **environment)


def in_blender(script: str, *arguments: object, **environment: str) -> Run:
    start = BLENDER, "--background", "--factory-startup", "--python-exit-code", 1, "--python-expr", _IMPORTS
    return run(*start, "--python", Path(__file__).with_name(script), "--", *arguments, **environment)


def asset_file(asset: str, folder: str | Path) -> Path:
    """A file as it is, or else a name from sample_assets.py, which is made in the folder."""
    if Path(asset).suffix:
        return Path(asset)
    path = Path(folder, asset + ".blend")
    if not path.exists():
        in_blender("sample_assets.py", folder, asset)
    return path


def heading(*names: str) -> None:
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
