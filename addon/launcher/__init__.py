"""Start the command line inside a Blender, from any Python. Not part of the extension zip.

This package keeps to the standard library of Python 3.9, which is what macOS comes with.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from functools import cache
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from ..errors import OctaviewError
from ..workers.endings import start_error
from .find import blender_command

_OLDEST_FOR_THE_PACKAGE = (3, 11)


def main() -> int:
    os.environ["OCTAVIEW_PROGRAM"] = str(Path(sys.argv[0]).absolute())  # for job templates
    # As Blender writes to the same log. On Windows, Python would use the code page.
    cast(TextIOWrapper, sys.stderr).reconfigure(encoding="utf-8", errors="backslashreplace")
    if (
        sys.argv[1:2] in (["bake"], ["bake-task"], ["sprites"])
        and sys.version_info >= _OLDEST_FOR_THE_PACKAGE
    ):
        return _supervise()
    try:
        # Blender prints before any script can stop it, so results come back through a file.
        with TemporaryDirectory(prefix="octaview-") as folder:
            results = Path(folder) / "results"
            command = [*blender_command(Path(__file__).with_name("inside.py")), str(results), *sys.argv[1:]]
            status = _wait_for(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr))
            if not results.exists():
                if status == 130:  # cancelled while Blender started
                    return status
                raise start_error(command[0], status)
            with results.open("rb") as stream:
                shutil.copyfileobj(stream, sys.stdout.buffer)
            if status not in (0, 1, 2, 130):
                raise OctaviewError(f"Blender crashed or was killed (status {status}).")
            return status
    except (OctaviewError, OSError) as error:
        print(f"octaview: {error}", file=sys.stderr)
        return 1


def _supervise() -> int:
    """A bake is run from here, where it outlives a Blender that hangs or crashes."""
    from ..cli.main import run
    from ..workers.process import START_SCRIPT

    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="surrogateescape", closefd=False) as results:
        return run(sys.argv[1:], results, cache(lambda: blender_command(START_SCRIPT)))


def _wait_for(blender: subprocess.Popen) -> int:
    try:
        return blender.wait()
    except KeyboardInterrupt:  # Blender got it too, and is cleaning up
        blender.wait()
        return 130
