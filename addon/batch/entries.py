"""The list of an output folder's assets: those of this run, those of earlier ones, and any others there."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, cast

from ..errors import OctaviewError
from ..files.names import SIDECAR_SUFFIX, safe_name
from ..files.places import source_file
from ..formats.impostor.folder_names import IMPOSTORS, folded
from ..formats.impostor.set_sidecar import SetSidecar, member_path, read_index
from ..formats.impostor.sources import Asset, AssetKind
from ..formats.impostor.verdict import Verdict
from ..formats.sprites.folder import SHEETS
from .cards import Card, read_card
from .outcomes import Outcome, Status, timestamp


@dataclass(frozen=True)
class News:
    """What a run has to report."""

    outcomes: Sequence[Outcome] = ()
    product: str = IMPOSTORS.name
    share: str = ""  # its set. A source may be in several, and have an impostor of its own too.
    whole_files: Collection[str] = ()  # that it took in full, so that their earlier failures are over
    contents: Mapping[str, Collection[str]] = field(default_factory=dict)  # the possible parts of some files


@dataclass
class Entry:
    """An asset in the summary. Paths of outputs are from the output folder."""

    name: str | None
    file: str
    kind: str
    part: str
    status: Status
    sidecar: str | None
    message: str = ""
    seconds: float = 0.0
    peak_memory_mb: int | None = None
    finished: str = ""
    product: str = IMPOSTORS.name
    mebibytes: float | None = None
    verdict: Verdict | None = None
    viewer: str | None = None
    gone: Literal["file", "part"] | None = None  # what is no longer there, of its source
    card: Card | None = None

    @classmethod
    def of(cls, outcome: Outcome, product: str) -> Entry:
        values = dict(vars(outcome))
        asset, path = values.pop("asset"), values.pop("sidecar")
        values["sidecar"] = path and f"{path.parent.name}/{path.name}"
        return cls(None, asset.file, asset.kind, asset.part, product=product, **values)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Entry:
        verdict, card = values.pop("verdict", None), values.pop("card", None)
        return cls(**values, verdict=verdict and Verdict(**verdict), card=card and Card(**card))

    def as_json(self) -> dict[str, Any]:
        verdict, card = self.verdict, self.card
        return {**vars(self), "verdict": verdict and vars(verdict), "card": card and card._asdict()}

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.file, self.part, self.kind, self.product

    @property
    def folder(self) -> str:
        return (self.sidecar or "").partition("/")[0]

    @property
    def share(self) -> str:
        return "" if self.name == self.folder else folded(self.folder)


def current_entries(directory: Path, earlier: Sequence[Entry], news: News) -> list[Entry]:
    """In the order of their sources."""
    new = [Entry.of(outcome, news.product) for outcome in news.outcomes]
    cards = {entry.sidecar: entry.card for entry in earlier}
    for entry in new:
        entry.card = cards.get(entry.sidecar)
    entries = [each for entry in new if (each := _as_on_disk(directory, entry, is_new=True))]
    entries += filter(None, (_as_on_disk(directory, entry) for entry in _standing(earlier, new, news)))
    failed = {entry.key for entry in entries if entry.status == "failed"}
    entries += [each for each in _unlisted(directory, entries) if each.key not in failed]
    for entry in entries:
        _look_for_source(directory, entry, news.contents)
    return sorted(entries, key=lambda entry: (entry.key, entry.sidecar or ""))


def _standing(earlier: Sequence[Entry], new: Sequence[Entry], news: News) -> Iterator[Entry]:
    """The earlier entries that the new ones do not overtake."""
    sidecars, failed = {e.sidecar for e in new}, {e.key for e in new if e.status == "failed"}
    share, failures = folded(news.share and safe_name(news.share)), []
    for entry in earlier:
        if entry.status == "failed":
            failures.append(entry)
        elif entry.sidecar not in sidecars and not (entry.key in failed and entry.share == share):
            yield entry
    if not failures:
        return
    # Blender and a shell may know one file by two paths.
    whole_files = {*map(os.path.realpath, news.whole_files)}
    tried = {(os.path.realpath(entry.file), part) for entry in new for part in (entry.part, "")}
    for entry in failures:
        file = os.path.realpath(entry.file)
        is_over = entry.product == news.product and (file in whole_files or (file, entry.part) in tried)
        if not is_over and os.path.lexists(entry.file):
            yield entry


def _as_on_disk(directory: Path, entry: Entry, *, is_new: bool = False) -> Entry | None:
    """None if its output is gone, or is another than it tells of."""
    if not entry.sidecar:
        return entry
    folder, card = f"{directory}/{entry.folder}", entry.card
    if not (card and card.is_fresh(folder)):
        if not os.path.isfile(directory / entry.sidecar):  # noqa: PTH113
            return None
        try:
            card = read_card(entry.product, directory / entry.sidecar)
        except OctaviewError as error:
            source = entry.file, entry.kind, entry.part
            return Entry(
                None, *source, "failed", None, str(error), finished=timestamp(), product=entry.product
            )
        if entry.card and entry.card.bake != card.bake and not is_new:
            return None
    entry.name, entry.card, entry.mebibytes = card.name, card, round(card.mebibytes, 4)
    has_viewer = card.viewer and os.path.isfile(f"{folder}/{card.viewer}")  # noqa: PTH113
    entry.viewer = f"{entry.folder}/{card.viewer}" if has_viewer else None
    return entry


def _unlisted(directory: Path, entries: Sequence[Entry]) -> Iterator[Entry]:
    """What was baked before the folder had reports, or by a run that was killed."""
    listed = {entry.sidecar for entry in entries}
    for name in os.listdir(directory):  # noqa: PTH208
        found: list[tuple[str, Path]] = []
        if f"{name}/{name}{SIDECAR_SUFFIX}" not in listed:
            with suppress(OctaviewError):
                index = read_index(path := IMPOSTORS.path(directory, name))
                names = index.assets if isinstance(index, SetSidecar) else [name]
                found += [(IMPOSTORS.name, member_path(path, each)) for each in names]
        if os.path.isfile(SHEETS.path(directory, name)):  # noqa: PTH113
            found.append((SHEETS.name, SHEETS.main_path(directory, name)))
        for product, path in found:
            if f"{name}/{path.name}" not in listed:
                with suppress(OctaviewError, OSError):
                    yield from filter(None, [_found(directory, product, path)])


def _found(directory: Path, product: str, path: Path) -> Entry | None:
    card = read_card(product, path)
    outcome = Outcome(asset_of(card, directory), "baked", path, finished=timestamp(path.stat().st_mtime))
    return _as_on_disk(directory, replace(Entry.of(outcome, product), card=card))


def asset_of(card: Card, directory: Path) -> Asset:
    file = str(source_file(card.source, directory) or "")
    return Asset(file, card.name, cast(AssetKind, card.source["kind"]), card.source["part"])


def _look_for_source(directory: Path, entry: Entry, contents: Mapping[str, Collection[str]]) -> None:
    if not (entry.card and entry.file):
        return
    if not os.path.isfile(entry.file):  # noqa: PTH113
        moved = source_file(entry.card.source, directory)
        if not (moved and os.path.isfile(moved)):  # noqa: PTH113
            entry.gone = "file"
            return
        entry.file = str(moved)
    if entry.part and entry.file in contents:
        entry.gone = None if entry.part in contents[entry.file] else "part"
    elif entry.gone == "file":
        entry.gone = None
