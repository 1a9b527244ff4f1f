"""Files appear whole or not at all.

They are written in a hidden folder with a lock file beside it. A lock that nobody holds marks the remains of
a killed process, which `recover` clears up.
"""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import OctaviewError
from .locks import lock, try_lock
from .ownership import Standing, refusal

_JOURNAL = "moves.json"


def lock_path(folder: Path, subject: str | None = None) -> Path:
    """The lock for a subject, or else one that nobody else asks for."""
    key = uuid.uuid4() if subject is None else uuid.uuid5(uuid.NAMESPACE_URL, subject)
    return folder / f".octaview-{key.hex[:12]}.lock"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Explain the system's refusals."""
    try:
        yield
    except OSError as error:
        raise OctaviewError(
            f"Cannot write '{path}': {error.strerror}. Choose another place, or fix that."
        ) from error


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """An empty, hidden folder in that one. Parents made for it go too, if left empty."""
    guard = lock_path(folder)
    staging = guard.with_suffix("")
    new_parents = [parent for parent in staging.parents if not parent.exists()]
    try:
        with lock(guard):
            try:
                staging.mkdir()
                yield staging
            finally:
                _discard(staging)
    finally:
        for parent in new_parents:
            with suppress(OSError):
                parent.rmdir()


def recover(folder: Path) -> None:
    """Undo what killed processes left half done in this folder."""
    for guard in folder.glob(f".octaview-{'[0-9a-f]' * 12}.lock"):
        with suppress(OSError), try_lock(guard, without_locks=False) as abandoned:
            if abandoned:
                _discard(guard.with_suffix(""))


@contextmanager
def staged_folder(folder: Path, index: str, settle: Callable[[Path], Collection[str]]) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` when the block succeeds.

    `settle` is given it at the last moment, while no other process publishes there. It names the files of
    `folder` that are superseded, and everything else there stays. `index` names the file that lists the
    others. It leaves first and arrives last, so it never stands beside a mixed set.
    """
    with writing(folder), staging_in(folder.parent) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        with lock(lock_path(folder.parent, f"publishing {folder.name}")):
            superseded = settle(new)
            if not folder.exists():
                new.rename(folder)
                return
            names = files_in(new)
            for name in names:
                if name not in superseded and os.path.lexists(folder / name):
                    raise refusal(folder / name, Standing.FOREIGN, "Move it, or choose another folder.")
            leaving = [name for name in sorted(superseded, key=index.__ne__) if (folder / name).is_file()]
            moves = [(folder / name, old / name) for name in leaving]
            moves += [(new / name, folder / name) for name in sorted(names, key=index.__eq__)]
            _move_all_or_none(staging, moves)
            for parent in sorted({p for name in leaving for p in Path(name).parents}, reverse=True):
                with suppress(OSError):
                    (folder / parent).rmdir()


def files_in(folder: Path) -> list[str]:
    """At any depth, relative to it."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _move_all_or_none(staging: Path, moves: list[tuple[Path, Path]]) -> None:
    journal = [[path.relative_to(staging.parent).as_posix() for path in move] for move in moves]
    (staging / "draft").write_bytes(json.dumps(journal).encode())
    (staging / "draft").rename(staging / _JOURNAL)
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
    except BaseException:
        _move_back(staging)
        raise
    (staging / _JOURNAL).unlink()


def _move_back(staging: Path) -> None:
    for move in reversed(json.loads((staging / _JOURNAL).read_bytes())):
        source, target = (staging.parent / name for name in move)
        if os.path.lexists(target) and not os.path.lexists(source):
            shutil.move(target, source)
    (staging / _JOURNAL).unlink()


def _discard(staging: Path) -> None:
    if (staging / _JOURNAL).exists():
        _move_back(staging)
    shutil.rmtree(staging, ignore_errors=True)
