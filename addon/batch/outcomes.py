"""How an asset fared in a run."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

from ..files.names import name_of
from ..formats.impostor.sources import Asset
from ..formats.impostor.verdict import Verdict
from ..workers.process import Message

Status = Literal["baked", "current", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


@dataclass(frozen=True)
class Outcome:
    asset: Asset
    status: Status
    sidecar: Path | None = None  # or a sprite sheet's JSON file
    message: str = ""  # how it was baked, or why it was not
    seconds: float = 0.0
    peak_memory_mb: int | None = None  # of the process that baked it, so far
    finished: str = field(default_factory=timestamp)
    verdict: Verdict | None = None  # only of an impostor in a folder with reports


def outcome_of(asset: Asset, reply: Message, seconds: float) -> Outcome:
    """Of a worker's bake."""
    cost = seconds, reply.get("peak_memory_mb")
    if "error" in reply:
        return Outcome(asset, "failed", None, reply["error"], *cost)
    sidecar, message = Path(reply["sidecar"]), reply["message"]
    if (name := reply.get("name") or name_of(sidecar)) != asset.name:
        message += f"; named '{name}' to keep it apart from another '{asset.name}'"
    return judged(Outcome(asset, "baked", sidecar, message, *cost), reply)


def judged(outcome: Outcome, reply: Message) -> Outcome:
    """With the verdict in a worker's reply. An impostor that could not be judged is still of use."""
    if cause := reply.get("unjudged") or reply.get("error"):
        return replace(outcome, message=f"{outcome.message}; there is no verdict: {cause}")
    return replace(outcome, verdict=Verdict(**reply["verdict"])) if "verdict" in reply else outcome


def tally(outcomes: Sequence[Outcome]) -> str:
    baked, current, failed = (sum(outcome.status == status for outcome in outcomes) for status in STATUSES)
    return f"{baked} baked, {current} up to date, {failed} failed"
