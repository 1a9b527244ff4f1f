"""Lock files, for processes that share a folder. The system lets go of one when its holder dies."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_NO_LOCKS_HERE = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)  # the last two differ on macOS
_TAKEN = (errno.EAGAIN, errno.EACCES, errno.EDEADLK, errno.ENOENT, errno.ESTALE)
_SECONDS_PER_WAIT = 0.02
# Windows denies access to a file while it is being deleted, with the same error as for want of rights.
_WAITS_FOR_ACCESS = 100 if sys.platform == "win32" else 0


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
        time.sleep(_SECONDS_PER_WAIT)


def _acquire(path: Path, without_locks: bool) -> int | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor = _open(path)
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
        if error.errno not in (*_TAKEN, *_NO_LOCKS_HERE):
            os.close(descriptor)
            raise  # waiting would not cure it
        held = without_locks and error.errno in _NO_LOCKS_HERE
    if held:
        return descriptor
    os.close(descriptor)
    return None


def _open(path: Path) -> int:
    attempt = partial(os.open, path, os.O_RDWR | os.O_CREAT, 0o666)
    for _ in range(_WAITS_FOR_ACCESS):
        with suppress(PermissionError):
            return attempt()
        time.sleep(_SECONDS_PER_WAIT)
    return attempt()
