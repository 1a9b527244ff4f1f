"""Wait for a process, but not for ever."""

from __future__ import annotations

import time
from subprocess import Popen


def end_within(process: Popen[bytes], seconds: float) -> bool:
    """Whether it ends by itself. If not, it is killed. `Popen.wait` would look only every 50 ms."""
    deadline = time.monotonic() + seconds
    try:
        while process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
        return process.returncode is not None
    finally:
        process.kill()
        process.wait()
