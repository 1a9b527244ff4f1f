"""Where an input lies, recorded so that it is found again in a moved or copied project."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..errors import OctaviewError


def require_file(path: Path) -> None:
    if not path.is_file():
        raise OctaviewError(f"There is no file '{path}'. Check the path.")


def relative_path(path: Path | str, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()


def place_record(file: str, directory: Path) -> dict[str, Any]:
    """Where a source lies. The second path stays true in a moved or copied project."""
    return {"file": file, "from_output": relative_path(file, directory)}


def source_file(record: dict[str, Any], directory: Path) -> Path | None:
    """Where the source of an output in that folder is now: in the same project first, else where it was."""
    file, from_output = record.get("file"), record.get("from_output")
    if not (file and isinstance(file, str)):
        return None
    directory = Path(os.path.abspath(directory))  # noqa: PTH100  (as relative_path, it follows no links)
    if isinstance(from_output, str):
        nearby = [Path(os.path.normpath(directory / from_output))]
    else:
        nearby = _counterparts(Path(file), directory)
    return next(filter(os.path.isfile, nearby), Path(file))


def _counterparts(file: Path, directory: Path) -> list[Path]:
    """The first release's panel stored one path. Give it as it would be in a moved or copied project."""
    if directory.is_relative_to(file.parent):
        return []
    return [
        here / file.relative_to(there)
        for there in file.parents[:2]
        for here in (directory, *directory.parents[:3])
        if not file.exists() or (here != directory and (there / directory.relative_to(here)).is_dir())
    ]


def names_file(record: dict[str, Any], file: str, directory: Path) -> bool:
    """Whether a `place_record` in that folder is of this file."""
    places = filter(None, (record.get("file"), source_file(record, directory)))
    return os.path.realpath(file) in (os.path.realpath(str(place)) for place in places)
