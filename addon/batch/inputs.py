"""Find the model files in a library."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import OctaviewError
from ..files.places import require_file
from ..formats.impostor.sidecar import read_sidecar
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
    for given in inputs:
        path = given.resolve() if ".." in given.parts else given.absolute()
        found = list(_search(path, set(), set())) if path.is_dir() else [path]
        if not found and len(inputs) == 1:
            require_asset(path)
        for file in found or [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _search(folder: Path, visited: set[Path], baked: set[Path]) -> Iterator[Path]:
    """Passes over hidden files, and over the models that a bake wrote for its targets."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        yield folder
        return
    sidecar = sidecar_path(folder.parent, folder.name)
    if sidecar in paths:
        with suppress(OctaviewError):
            baked.update(folder / name for name in read_sidecar(sidecar).files())
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where permission is denied)
            yield from _search(path, visited, baked)
        elif path.suffix.lower() in ASSET_SUFFIXES and path not in baked:
            yield path
