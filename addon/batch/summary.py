"""`octaview-summary.json` and the contact sheet: how each asset of an output folder last fared."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from ..files.ledger import Writer
from ..files.locks import lock
from ..files.names import name_of, safe_name
from ..files.ownership import BLANK_SEAL, sealed
from ..files.staging import lock_path, writing
from ..formats.impostor.folder_names import folded
from ..formats.impostor.sources import Asset
from .contact_sheet import contact_sheet

SUMMARY, CONTACT_SHEET = "octaview-summary.json", "octaview-contact-sheet.html"
Status = Literal["baked", "current", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)
_WRITER = Writer("Move it away or delete it, or choose another folder.")


@dataclass(frozen=True)
class Outcome:
    asset: Asset
    status: Status
    sidecar: Path | None = None
    message: str = ""  # how it was baked, or why it was not
    seconds: float = 0.0
    peak_memory_mb: int | None = None  # of the process that baked it, so far
    finished: str = field(default_factory=lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))


def tally(outcomes: Sequence[Outcome]) -> str:
    baked, current, failed = (sum(outcome.status == status for outcome in outcomes) for status in STATUSES)
    return f"{baked} baked, {current} up to date, {failed} failed"


def require_own_reports(directory: Path) -> None:
    _WRITER.require([directory / SUMMARY, directory / CONTACT_SHEET])


def write_reports(
    directory: Path, outcomes: Sequence[Outcome], whole_files: Collection[str], share: str = ""
) -> None:
    """Add to what other runs and farm tasks reported. Earlier failures in `whole_files` are forgotten.

    `share` is the run's set, if any. A source may be in several, and have an impostor of its own too.
    """
    with writing(directory / SUMMARY), lock(lock_path(directory, SUMMARY)):
        require_own_reports(directory)
        entries = [_entry(outcome) for outcome in outcomes]
        keys, sidecars = set(map(_key, entries)), {entry["sidecar"] for entry in entries}
        for entry in _earlier_entries(directory):
            is_replaced = _key(entry) in keys
            if entry["status"] == "failed":
                stands = entry["file"] not in whole_files and os.path.lexists(entry["file"])
            else:
                stands = entry["sidecar"] not in sidecars and (directory / entry["sidecar"]).is_file()
                is_replaced &= _set_of(Path(entry["sidecar"])) == folded(share and safe_name(share))
            if stands and not is_replaced:
                entries.append(entry)
        entries.sort(key=_key)
        counts: dict[str, int] = {
            status: sum(entry["status"] == status for entry in entries) for status in STATUSES
        }
        summary = {"octaview_summary": 1, "seal": BLANK_SEAL, **counts, "assets": entries}
        text = json.dumps(summary, indent=1, ensure_ascii=False) + "\n"
        files = {
            SUMMARY: text.encode(errors="backslashreplace"),
            CONTACT_SHEET: contact_sheet(directory, entries).encode(errors="replace"),
        }
        _WRITER.write((directory / name, sealed(data)) for name, data in files.items())


def _entry(outcome: Outcome) -> dict[str, Any]:
    values, path = asdict(outcome), outcome.sidecar
    asset, name = values.pop("asset"), path and name_of(path)
    values["sidecar"] = path and f"{path.parent.name}/{path.name}"
    return {"name": name, **{key: asset[key] for key in ("file", "kind", "part")}, **values}


def _set_of(sidecar: Path) -> str:
    return "" if name_of(sidecar) == sidecar.parent.name else folded(sidecar.parent.name)


def _key(entry: dict[str, Any]) -> tuple[str, str, str]:
    return entry["file"], entry["part"], entry["kind"]


def _earlier_entries(directory: Path) -> list[dict[str, Any]]:
    try:
        entries = json.loads((directory / SUMMARY).read_bytes())["assets"]
        keys = _entry(Outcome(Asset("", ""), "failed")).keys()
        return [entry for entry in entries if entry.keys() >= keys]
    except (FileNotFoundError, ValueError, KeyError):  # a damaged report must not cost this run its own
        return []
