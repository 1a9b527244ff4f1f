"""Progress on standard error."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..steps import Progress


class ProgressPrinter:
    """One line that updates on a terminal, and a plain line every few seconds in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if now - self._shown_at < (0.1 if self._terminal else 5.0):
            return
        self._shown_at = now
        line = f"{progress.stage}: {progress.done}/{progress.total}"
        # The cursor goes back to the start of the line, so that whatever is printed next replaces it.
        sys.stderr.write(f"{line:<40}\r" if self._terminal else line + "\n")
        sys.stderr.flush()
