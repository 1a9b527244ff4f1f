"""A batch's progress and outcomes on standard error."""

from __future__ import annotations

import re
from typing import TextIO

from ..batch.outcomes import Outcome
from ..batch.run import Batch
from ..steps import Progress
from .progress import StatusLine

_BAR_WIDTH = 20


class BatchPrinter:
    """A line for each outcome, over a bar with the time left. Sidecars' paths go to `results`."""

    def __init__(self, batch: Batch, results: TextIO) -> None:
        self._batch, self._results, self._line = batch, results, StatusLine(30.0 if batch.reports else 5.0)

    def progress(self, _: Progress) -> None:
        batch = self._batch
        if not self._line.is_due:
            return
        doing = (
            f"{printable(asset.short_label)}: {stage} {done}/{total}"
            for asset, (stage, done, total) in batch.at_work
        )
        filled = int(_BAR_WIDTH * batch.share_done)
        bar = f"[{'#' * filled:-<{_BAR_WIDTH}}] " if self._line.on_terminal else ""
        count = f"{batch.done}/{batch.total}"
        self._line.show(bar + "  ".join(filter(None, (count, batch.time_left, *doing))))

    def outcome(self, outcome: Outcome) -> None:
        batch = self._batch
        left = "" if self._line.on_terminal else batch.time_left and f", {batch.time_left}"
        count = f"[{len(batch.outcomes)}/{batch.total}{left}] " if batch.total > 1 else ""
        if not outcome.sidecar:
            self._line.say(count + failure_line(outcome))
            return
        hint = " (--force bakes it again)" if outcome.status == "current" and not count else ""
        text = outcome.message + hint
        if outcome.verdict:
            text = f"{text.removesuffix('.')}. {outcome.verdict.headline}."
        self._line.say(count + printable(f"{outcome.asset.label}: {text}"))
        print(outcome.sidecar, file=self._results, flush=True)

    def notes(self) -> None:
        for note in self._batch.notes:
            self._line.say(printable(note))

    def close(self) -> None:
        self._line.clear()


def failure_line(outcome: Outcome) -> str:
    return f"octaview: {printable(outcome.asset.label)}: " + "\n  ".join(
        map(printable, outcome.message.splitlines())
    )


def printable(text: str) -> str:
    """Users' text without the characters that would steer a terminal or break a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)
