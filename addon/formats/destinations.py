"""Names for numbered files, and the check that an output replaces only an earlier output."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import OctaviewError
from .datasets import CLASSES_FILE

PNG_TEXT = {"Software": "Octaview annotation"}

# How each of our files begins.
_OURS = re.compile(
    rb'\{"format": 1, "(coords|camera_format)": |\{"info": \{"description": "Written by Octaview"'
    rb"|frame,camera,width,height,name,x,y,depth,|Frame -?\d+, camera .*, \w+ coordinates\n"
    rb"|\x89PNG[\s\S]{33}tEXtSoftware\0Octaview annotation"
)
_YOLO_LINE = re.compile(rb"\d+( \d\.\d{6}){4}\n")


def numbered(path: Path, frames: Sequence[int]) -> list[Path]:
    """A file for each frame. The last run of # becomes its number, as in Blender's output paths."""
    if hashes := re.fullmatch(r"(.*?)(#+)([^#]*)", path.name):
        return [path.with_name(f"{hashes[1]}{frame:0{len(hashes[2])}}{hashes[3]}") for frame in frames]
    return [path] if len(frames) == 1 else numbered(path.with_name(f"{path.stem}_####{path.suffix}"), frames)


def require_writable(paths: Iterable[Path], inputs: Iterable[Path], *, overwrite: bool) -> None:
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
        elif not overwrite and not _is_ours(path):
            raise OctaviewError(
                f"'{path}' exists and Octaview did not write it. Choose another name, or allow overwriting "
                "(--overwrite)."
            )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1024)
    # Any tool's YOLO labels look alike; ours have our list of classes beside them.
    labels = _YOLO_LINE.match(start) and path.with_name(CLASSES_FILE).exists()
    return bool(not start or labels or _OURS.match(start))
