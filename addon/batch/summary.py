"""An output folder's reports: `octaview-summary.json` and the contact sheet."""

from __future__ import annotations

import json
import os
from collections import Counter
from pathlib import Path

from ..errors import OctaviewError
from ..files.ledger import Writer
from ..files.locks import lock
from ..files.ownership import BLANK_SEAL, sealed
from ..files.staging import lock_path, writing
from ..formats.impostor.verdict import Verdict
from .cards import read_card
from .contact_sheet import contact_sheet
from .entries import Entry, News, asset_of, current_entries
from .outcomes import STATUSES, Outcome

SUMMARY, CONTACT_SHEET = "octaview-summary.json", "octaview-contact-sheet.html"
_WRITER = Writer("Move it away or delete it, or choose another folder.")


def has_reports(directory: Path) -> bool:
    return any(os.path.lexists(directory / name) for name in (SUMMARY, CONTACT_SHEET))


def require_own_reports(directory: Path) -> None:
    _WRITER.require([directory / SUMMARY, directory / CONTACT_SHEET])


def write_reports(directory: Path, news: News) -> None:
    """Add to what other runs and farm tasks reported."""
    with writing(directory / SUMMARY), lock(lock_path(directory, SUMMARY)):
        require_own_reports(directory)
        entries = current_entries(directory, _earlier_entries(directory), news)
        files = {
            SUMMARY: _summary(entries).encode(errors="backslashreplace"),
            CONTACT_SHEET: contact_sheet(directory.name, entries).encode(errors="replace"),
        }
        _WRITER.write((directory / name, sealed(data)) for name, data in files.items())


def update_reports(directory: Path, news: News) -> list[str]:
    """If the folder has any. A job on one asset does not fail for their sake, so this gives notes."""
    try:
        if has_reports(directory):
            write_reports(directory, news)
    except OctaviewError as error:
        return [stale_note(error)]
    return []


def list_output(product: str, path: Path, message: str, verdict: Verdict | None = None) -> list[str]:
    """`path` is that of a new sidecar or sheet. Gives notes for the user."""
    directory = path.parents[1]
    outcome = Outcome(asset_of(read_card(product, path), directory), "baked", path, message, verdict=verdict)
    return update_reports(directory, News([outcome], product))


def stale_note(error: OctaviewError) -> str:
    return f"The contact sheet is not up to date: {error}"


def known_verdicts(directory: Path) -> dict[str, Verdict]:
    """By `bake_mark`."""
    return {
        each.card.bake: each.verdict for each in _earlier_entries(directory) if each.card and each.verdict
    }


def _summary(entries: list[Entry]) -> str:
    """With a line for each asset."""
    counts = Counter(entry.status for entry in entries)
    head: dict[str, object] = {"octaview_summary": 1, "seal": BLANK_SEAL}
    head.update((status, counts[status]) for status in STATUSES)
    lines = ",\n".join(json.dumps(entry.as_json(), ensure_ascii=False) for entry in entries)
    return f'{json.dumps(head)[:-1]}, "assets": [\n{lines}\n]}}\n'


def _earlier_entries(directory: Path) -> list[Entry]:
    try:
        return list(map(Entry.from_json, json.loads((directory / SUMMARY).read_bytes())["assets"]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):  # a damaged one must not stop a run
        return []
