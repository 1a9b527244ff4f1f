"""A sprite sheet's folder. Its files arrive together, and replace only our own."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import OctaviewError
from ...files import godot_text
from ...files.json_file import encode_object, read_object
from ...files.ownership import fingerprint, is_intact, refusal, standing
from ...files.staging import files_in, staged_folder, writing
from ...settings.sprites import SpriteSettings
from ..impostor.folder_names import Product
from ..impostor.sources import Asset, is_record_of
from .sheet import sheet_path

# Hidden, and apart from the sheet's JSON, as that is published with a game and this names the author's files.
_RECORD = ".octaview.sprites"
_REMEDY = "Move it away or delete it, or choose another folder."


class Record(NamedTuple):
    source: dict[str, Any]
    written: dict[str, str]  # the fingerprint of each file


def _read_record(path: Path) -> Record:
    try:
        content = read_object(path)
        written = {file: each for file, each in content["written"].items() if file == Path(file).name}
        return Record(dict(content["source"]), written)
    except (OctaviewError, AttributeError, KeyError, TypeError, ValueError):
        raise OctaviewError(f"'{path}' is damaged. Delete its folder, or choose another.") from None


def _record_path(directory: Path, name: str) -> Path:
    return directory / name / _RECORD


def _is_current(record: Record, folder: Path, asset: Asset, settings: SpriteSettings) -> bool:
    return is_record_of(record.source, asset, settings) and all(is_intact(folder / f) for f in record.written)


SHEETS = Product("sprites", _record_path, sheet_path, _read_record, _read_record, _is_current)


def preview_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}_animated.png")


def thumbnail_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}_thumbnail.png")


class SpriteFolder:
    """`path` is that of the JSON file."""

    def __init__(self, path: Path, source: dict[str, Any]) -> None:
        self.path, self._source = path, source

    def staging(self) -> AbstractContextManager[Path]:
        with writing(self.path):
            self._superseded([self.path.name])
        return staged_folder(self.path.parent, _RECORD, self._settle)

    def _superseded(self, new: Iterable[str]) -> list[str]:
        """Those files and our earlier ones. It refuses if any is the user's."""
        record = self.path.with_name(_RECORD)
        written = _read_record(record).written if os.path.lexists(record) else {}
        files = sorted({*new, *written})
        for file in files:
            path = self.path.with_name(file)
            if (found := standing(path, [written[file]] if file in written else [])).is_theirs:
                raise refusal(path, found, _REMEDY)
        return files

    def _settle(self, staging: Path) -> list[str]:
        superseded, written = self._superseded(files_in(staging)), {}
        for file in files_in(staging):
            new, old = staging / file, self.path.with_name(file)
            written[file] = fingerprint(new.read_bytes(), old)
            if old.suffix in godot_text.SUFFIXES and old.is_file():
                new.write_bytes(godot_text.with_uid_of(old.read_bytes(), new.read_bytes()))
        (staging / _RECORD).write_bytes(encode_object(Record(self._source, written)._asdict()))
        return [_RECORD, *superseded]
