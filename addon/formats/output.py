"""Files appear whole or not at all."""

import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import OctaviewError

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 120


def safe_name(name: str) -> str:
    """A user's text as one file name that every system accepts."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", name)
    name = name.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _RESERVED_ON_WINDOWS.match(name) else name


@contextmanager
def _staging_beside(path: Path) -> Iterator[Path]:
    """An empty folder on the same file system as path. Parents made for it go too, if left empty."""
    staging = path.parent / f".octaview-{uuid.uuid4().hex[:12]}"
    new_parents = [parent for parent in staging.parents if not parent.exists()]
    try:
        staging.mkdir(parents=True)
        yield staging
    except OSError as error:
        raise OctaviewError(
            f"Cannot write '{path}': {error.strerror}. Choose another place, or fix that."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for parent in new_parents:
            with suppress(OSError):
                parent.rmdir()


def write_file(path: Path, data: bytes) -> None:
    with _staging_beside(path) as staging:
        (staging / path.name).write_bytes(data)
        (staging / path.name).replace(path)


@contextmanager
def staged_folder(folder: Path, index: str, ours: Collection[str]) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` when the block succeeds.

    They supersede the files named in `ours`, and everything else in `folder` stays. `index` names the file
    that lists the others. It leaves first and arrives last, so it never stands beside a mixed set.
    """
    with _staging_beside(folder) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        if not folder.exists():
            new.rename(folder)
            return
        names = [path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file()]
        refuse_foreign_files(folder, names, ours)
        leaving = [name for name in sorted(ours, key=index.__ne__) if (folder / name).is_file()]
        moves = [(folder / name, old / name) for name in leaving]
        moves += [(new / name, folder / name) for name in sorted(names, key=index.__eq__)]
        _move_all_or_none(moves)


def refuse_foreign_files(folder: Path, names: Collection[str], ours: Collection[str]) -> None:
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise OctaviewError(
                f"'{folder / name}' exists and Octaview did not write it. Move it, or choose another folder."
            )


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            shutil.move(target, source)
        raise
