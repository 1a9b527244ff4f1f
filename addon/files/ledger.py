"""Write loose files under the rule of `ownership`.

A file whose format has room for it is sealed with its own fingerprint. The others are listed in a hidden
ledger in their folder, whose name matches no pattern by which a tool looks for labels, presets or assets.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import OctaviewError, UsageError
from . import first_release
from .json_file import encode_object, read_object
from .locks import lock
from .ownership import Standing, fingerprint, holds, refusal, seal_of, standing
from .staging import lock_path, recover, staging_in, writing

LEDGER = ".octaview.ledger"
# For each file: under "content" the fingerprints of our last two versions, under "from" its origin's marks.
Ledger = dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class Origin:
    """The scene and camera that labels are of. Two are the same if they share a mark."""

    marks: tuple[str, ...]
    is_saved: bool


@dataclass(frozen=True)
class Writer:
    remedy: str = "Move it away, or choose another name."
    overwrite: bool = False  # the user allows us to replace what is theirs
    origin: Origin | None = None  # given for a data set, which another origin's must not replace

    def require(self, paths: Iterable[Path]) -> None:
        """Refuse before any work, except where the new content may prove to be the same."""
        ledger_in = cache(_read_ledger)
        for path in paths:
            with writing(path):
                self._check(path, ledger_in(path.parent), None)

    def write(self, files: Iterable[tuple[Path, bytes]], amended: Collection[Path] = ()) -> None:
        """None is replaced before all are staged and allowed. Those `amended` hold all that they did."""
        with ExitStack() as stack:
            stagings: dict[Path, Path] = {}
            contents: dict[Path, tuple[str, bool]] = {}
            for path, data in files:
                folder = path.parent.resolve()
                with writing(path):
                    if folder not in stagings:
                        recover(folder)
                        stagings[folder] = stack.enter_context(staging_in(folder))
                    (stagings[folder] / path.name).write_bytes(data)
                content = fingerprint(data)
                contents[folder / path.name] = content, seal_of(data) == content
            exempt = {path.parent.resolve() / path.name for path in amended}
            owned = {path: value for path, value in contents.items() if path not in exempt}
            ledgers = {}
            for folder in sorted(stagings):
                with writing(folder):
                    stack.enter_context(lock(lock_path(folder, LEDGER)))
                ledgers[folder] = _read_ledger(folder)
            for path, (content, _) in owned.items():
                with writing(path):
                    self._check(path, ledgers[path.parent], content)
            # The ledger goes first and knows both versions, so that a kill leaves each file ours.
            for folder, ledger in ledgers.items():
                listed = {
                    p.name: c for p, (c, is_sealed) in owned.items() if p.parent == folder and not is_sealed
                }
                if listed:
                    with writing(folder / LEDGER):
                        (stagings[folder] / LEDGER).write_bytes(self._updated(ledger, folder, listed))
                        (stagings[folder] / LEDGER).replace(folder / LEDGER)
            for path in contents:
                with writing(path):
                    (stagings[path.parent] / path.name).replace(path)

    def _check(self, path: Path, ledger: Ledger, content: str | None) -> None:
        if self.overwrite or not os.path.lexists(path) or (content and holds(path, content)):
            return
        entry = ledger.get(path.name, {})
        found, marks = standing(path, entry.get("content", ())), entry.get("from")
        if found is Standing.LOST and marks:  # an empty file is a label too: it says that nothing shows
            found = Standing.OURS if fingerprint(b"") in entry["content"] else Standing.CHANGED
        if found is Standing.FOREIGN and path.is_file():
            data = path.read_bytes()
            if first_release.is_untouched_output(data) or (not content and first_release.may_be_output(data)):
                return
        if found.is_theirs:
            raise refusal(path, found, self.remedy)
        is_known = self.origin and (content or self.origin.is_saved)
        if is_known and self.origin and marks and not set(marks) & set(self.origin.marks):
            raise OctaviewError(f"'{path}' holds the labels of another scene or camera. {self.remedy}")

    def _updated(self, ledger: Ledger, folder: Path, contents: dict[str, str]) -> bytes:
        present = set(os.listdir(folder))  # noqa: PTH208
        entries = {name: entry for name, entry in ledger.items() if name in present}
        for name, content in contents.items():
            before = [each for each in entries.get(name, {}).get("content", ()) if holds(folder / name, each)]
            entries[name] = {"content": list(dict.fromkeys([content, *before]))}
            if self.origin:
                entries[name]["from"] = list(self.origin.marks)
        return encode_object(dict(sorted(entries.items())))


def _read_ledger(folder: Path) -> Ledger:
    """A damaged one proves nothing, so its files count as the user's."""
    with suppress(UsageError):
        entries = read_object(folder / LEDGER).items()
        return {name: entry for name, entry in entries if isinstance(entry, dict) and "content" in entry}
    return {}
