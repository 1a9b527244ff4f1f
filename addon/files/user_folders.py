"""Where a checkout or a pip install keeps what it can make again."""

import os
import sys
from pathlib import Path

SELF_TESTS = "self-tests"  # the folder that records a driver's passes
SELF_TESTS_UNDER_WAY = "OCTAVIEW_SELF_TESTS_UNDER_WAY"  # in the environment, if another process is filling it


def cache_folder() -> Path:
    default = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / default).absolute() / "octaview"
