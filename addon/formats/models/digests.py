"""Digests of the files that a job reads, which tell whether its output is up to date."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ...files.places import relative_path
from .finding import ANYWHERE, namesakes

# What point caches, oceans, fluids and Geometry Nodes write into their folders.
_CACHES = (
    "*.bphys",
    "*_[0-9][0-9][0-9][0-9].exr",
    *(f"{kind}/*_[0-9]*" for kind in ("data", "mesh", "noise", "particles")),
    *(depth + files for depth in ("", "*/", "*/*/") for files in ("meta/*.json", "blobs/*.blob")),
)


def digest(path: Path) -> str | None:
    """Of a file's content, the caches in a folder, or what a search finds. None where there is nothing."""
    try:
        if path.parent.name == ANYWHERE:
            return _joint_digest(path.parents[1], namesakes(path.parents[1], path.name))
        if path.is_dir():
            return _joint_digest(path, [file for pattern in _CACHES for file in path.glob(pattern)])
        status = path.stat()
        return (
            _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path.is_file() else None
        )
    except (OSError, ValueError):
        return None


def _joint_digest(folder: Path, files: list[Path]) -> str | None:
    listing = sorted((relative_path(file, folder), digest(file)) for file in files if file.is_file())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest() if listing else None


@lru_cache(maxsize=1024)  # a library's assets share textures
def _digest(path: Path, *_stamp: int) -> str:
    """`_stamp` changes when the file does, and so keeps the cache fresh."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def reference_digests(file: Path, references: Iterable[Path]) -> dict[str, str | None]:
    return {relative_path(path, file.resolve().parent): digest(path) for path in sorted(references)}
