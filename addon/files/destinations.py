"""The names of result files, and the checks on them that come before any work."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import OctaviewError, UsageError
from .ledger import Origin, Writer

PNG_TEXT = {"Software": "Octaview annotation"}
# Suffixes that promise no format: plain text, a version or frame number, or what mktemp makes up.
_NEUTRAL = re.compile(r"(\.(txt|text|log|out|dat|tmp|temp|part|new|v?[\d#]+|.{10,}))?")


def require_suffix(path: Path, content: str, *suffixes: str) -> None:
    """A file's name must not promise another format than it holds. The first suffix is the usual one."""
    if path.suffix.lower() not in suffixes and not _NEUTRAL.fullmatch(path.suffix.lower()):
        raise UsageError(
            f"'{path}' would hold {content}, and not what {path.suffix} promises. "
            f"End the name with {suffixes[0]}, or choose a format that fits it."
        )


def numbered(path: Path, frames: Sequence[int]) -> list[Path]:
    """A file for each frame. The last run of # becomes its number, as in Blender's output paths."""
    if hashes := re.fullmatch(r"(.*?)(#+)([^#]*)", path.name):
        return [path.with_name(f"{hashes[1]}{frame:0{len(hashes[2])}}{hashes[3]}") for frame in frames]
    return [path] if len(frames) == 1 else numbered(path.with_name(f"{path.stem}_####{path.suffix}"), frames)


def results_writer(
    paths: Sequence[Path], inputs: Iterable[Path], *, overwrite: bool, origin: Origin | None = None
) -> Writer:
    """Refuse, before any work, to replace an input, or unless `overwrite` a file that is not ours."""
    sources = {_identity(path) for path in inputs if path.exists()}
    for path in paths:
        if not path.exists():
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise OctaviewError(
                    f"Cannot write '{path}': '{folder}' is no writable folder. Choose another."
                )
        elif not path.is_file():
            raise OctaviewError(f"'{path}' is not a plain file. Name a file to write.")
        elif _identity(path) in sources:
            raise OctaviewError(f"'{path}' is an input, and would be lost. Choose another name.")
    writer = Writer("Choose another name, or allow overwriting (--overwrite).", overwrite, origin)
    writer.require(paths)
    return writer


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
