"""Lock files, for processes that share a folder. The system lets go of one when its holder dies."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_NO_LOCKS_HERE = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def try_lock(path: Path, *, without_locks: bool = True) -> Iterator[bool]:
    """Yield whether it was free, or `without_locks` on a file system that has none."""
    descriptor = _acquire(path, without_locks)
    try:
        yield descriptor is not None
    finally:
        if descriptor is not None:
            # Windows removes no open file. Elsewhere it has to go while it is still held.
            with suppress(OSError):
                path.unlink()
            os.close(descriptor)
            if sys.platform == "win32":
                with suppress(OSError):
                    path.unlink()


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Wait for it."""
    while True:
        with try_lock(path) as held:
            if held:
                yield
                return
        time.sleep(0.02)


def _acquire(path: Path, without_locks: bool) -> int | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except FileNotFoundError:
        if path.parent.exists():
            raise
        return None  # another process has just tidied the empty folder away
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed the file since we opened it.
        held = os.path.samestat(os.fstat(descriptor), path.stat())
    except OSError as error:
        held = without_locks and error.errno in _NO_LOCKS_HERE
    if held:
        return descriptor
    os.close(descriptor)
    return None
