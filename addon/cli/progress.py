"""Progress on standard error."""

from __future__ import annotations

import os
import sys
import time
import unicodedata

from ..steps import Progress


class StatusLine:
    """One line that updates on a terminal, and a plain line every few seconds in a log."""

    def __init__(self, seconds_in_log: float = 5.0) -> None:
        self.on_terminal = _terminal_width() is not None
        self._interval = 0.1 if self.on_terminal else seconds_in_log
        self._shown_at, self._width = time.monotonic(), 0

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._shown_at >= self._interval

    def show(self, line: str) -> None:
        if not self.on_terminal:
            self.say(line)
            return
        room = (_terminal_width() or 80) - 1
        while _columns(line) > room:
            line = line[:-1]
        # The cursor goes back to the start of the line, so that whatever is printed next replaces it.
        print(line + " " * (min(self._width, room) - _columns(line)), end="\r", file=sys.stderr, flush=True)
        self._shown_at, self._width = time.monotonic(), _columns(line)

    def clear(self) -> None:
        if self._width:
            self.show("")

    def say(self, line: str) -> None:
        self.clear()
        print(line, file=sys.stderr, flush=True)
        self._shown_at = time.monotonic()


class ProgressPrinter(StatusLine):
    def __call__(self, progress: Progress) -> None:
        if self.is_due:
            self.show(f"{progress.stage}: {progress.done}/{progress.total}")


def _terminal_width() -> int | None:
    """None for anything else. `isatty` will not do: on Windows it is true of NUL."""
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns
    except (OSError, ValueError):
        return None


def _columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
