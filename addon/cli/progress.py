"""Progress on standard error."""

from __future__ import annotations

import os
import re
import sys
import time
import unicodedata
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from ..batch.run import Batch
    from ..batch.summary import Outcome
    from ..steps import Progress

_BAR_WIDTH = 20


class StatusLine:
    """One line that updates on a terminal, and a plain line every few seconds in a log."""

    def __init__(self, seconds_in_log: float = 5.0) -> None:
        self.on_terminal = sys.stderr.isatty()
        self._interval = 0.1 if self.on_terminal else seconds_in_log
        self._shown_at, self._width = time.monotonic(), 0

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._shown_at >= self._interval

    def show(self, line: str) -> None:
        if not self.on_terminal:
            self.say(line)
            return
        room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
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


class BatchPrinter:
    """A line for each outcome, over a bar with the time left. Sidecars' paths go to `results`."""

    def __init__(self, batch: Batch, results: TextIO) -> None:
        self._batch, self._results, self._line = batch, results, StatusLine(30.0 if batch.reports else 5.0)

    def progress(self, _: Progress) -> None:
        batch = self._batch
        if not self._line.is_due:
            return
        doing = (
            f"{plain(asset.short_label)}: {stage} {done}/{total}"
            for asset, (stage, done, total) in batch.at_work
        )
        filled = int(_BAR_WIDTH * batch.share_done)
        bar = f"[{'#' * filled:-<{_BAR_WIDTH}}] " if self._line.on_terminal else ""
        count = f"{len(batch.outcomes)}/{batch.total}"
        self._line.show(bar + "  ".join(filter(None, (count, batch.time_left, *doing))))

    def outcome(self, outcome: Outcome) -> None:
        batch = self._batch
        left = "" if self._line.on_terminal else batch.time_left and f", {batch.time_left}"
        count = f"[{len(batch.outcomes)}/{batch.total}{left}] " if batch.total > 1 else ""
        if not outcome.sidecar:
            self._line.say(count + failure_line(outcome))
            return
        hint = " (--force bakes it again)" if outcome.status == "current" and not count else ""
        self._line.say(count + plain(f"{outcome.asset.label}: {outcome.message}{hint}"))
        print(outcome.sidecar, file=self._results, flush=True)

    def close(self) -> None:
        self._line.clear()


def failure_line(outcome: Outcome) -> str:
    return f"octaview: {plain(outcome.asset.label)}: " + "\n  ".join(map(plain, outcome.message.splitlines()))


def plain(text: str) -> str:
    """Users' text without the characters that would steer a terminal or break a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def _columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
