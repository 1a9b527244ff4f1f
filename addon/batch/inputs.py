"""Find the model files in a library."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import OctaviewError
from ..files.places import require_file
from ..formats.impostor.set_sidecar import read_index
from ..formats.impostor.sources import sidecar_path
from ..formats.models.finding import ASSET_SUFFIXES


def require_asset(path: Path) -> None:
    """Of what `find_files` gave."""
    if not path.is_dir():
        require_file(path)
    elif not os.access(path, os.R_OK | os.X_OK):
        raise OctaviewError(f"The folder '{path}' cannot be read. Check its permissions.")
    else:
        raise OctaviewError(f"'{path}' holds no assets. Octaview reads {', '.join(ASSET_SUFFIXES)}.")


def find_files(inputs: Sequence[Path]) -> list[Path]:
    """Absolute paths, each file once. An empty or unreadable folder is among them, to fail in its turn."""
    files: dict[str, Path] = {}
    for given in (match for pattern in inputs for match in _matches(pattern)):
        path = given.resolve() if ".." in given.parts else given.absolute()
        found = list(_search(path, set(), set())) if path.is_dir() else [path]
        if not found and len(inputs) == 1:
            require_asset(path)
        for file in found or [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def shard(files: Sequence[Path], number: int, count: int) -> list[Path]:
    """Counting from 1. Machines agree, wherever they mount the library and however their shells sort."""
    chosen = set(sorted(files, key=lambda file: file.parts[::-1])[number - 1 :: count])
    return [file for file in files if file in chosen]


def _matches(pattern: Path) -> list[Path]:
    """Windows shells leave * and ? to the program. A name that matches nothing stays, to fail in its turn."""
    if os.path.lexists(pattern):
        return [pattern]
    return list(map(Path, sorted(glob.glob(str(pattern).replace("[", "[[]"))))) or [pattern]  # noqa: PTH207


def _search(folder: Path, visited: set[Path], baked: set[Path]) -> Iterator[Path]:
    """Passes over hidden files, and over the models that a bake wrote for its targets."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        # Names, since paths compare without case on Windows.
        paths = [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]  # noqa: PTH208
    except OSError:
        yield folder
        return
    sidecar = sidecar_path(folder.parent, folder.name)
    if sidecar in paths:
        with suppress(OctaviewError):
            baked.update(folder / name for name in read_index(sidecar).files())
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where permission is denied)
            yield from _search(path, visited, baked)
        elif path.suffix.lower() in ASSET_SUFFIXES and path not in baked:
            yield path
