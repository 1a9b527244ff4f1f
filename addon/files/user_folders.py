"""Where a checkout or a pip install keeps what it can make again."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    default = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / default).absolute() / "octaview"
