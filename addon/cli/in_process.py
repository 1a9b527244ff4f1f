"""Bake one asset in the Blender that runs the command, which spares starting another."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..api.impostor.worker import Baker
from ..batch.summary import Outcome
from ..batch.workers import Message, crash_message, hang_message
from ..files.staging import recover
from ..formats.impostor.sources import Asset
from ..steps import Steps
from .progress import failure_line

_MOST_OPEN_FILES = 4096


class ThisBlender:
    """A worker with nobody above it. It names a hang or a crash itself, and exits with status 1."""

    def __init__(self, directory: Path, timeout: int) -> None:
        self._directory, self._timeout, self._stderr = directory, timeout, sys.stderr
        self._new_folders = [folder for folder in (directory, *directory.parents) if not folder.exists()]
        self._steps: Steps[Message] | None = None

    def send(self, request: Message) -> None:
        self._asset, self._steps = Asset(**request["asset"]), self._guarded(request)

    def receive(self) -> Message:
        assert self._steps
        self._heard_at = time.monotonic()
        try:
            return {"progress": next(self._steps)}
        except StopIteration as end:
            return end.value

    def close(self) -> None:
        if self._steps:
            self._steps.close()

    def _guarded(self, request: Message) -> Steps[Message]:
        ended = threading.Event()
        threading.Thread(target=self._watch, args=(ended,), daemon=True).start()
        try:
            with _on_crash(lambda number: self._die(crash_message(-number))):
                return (yield from Baker().answer(request))
        finally:
            ended.set()

    def _watch(self, ended: threading.Event) -> None:
        while not ended.wait(0.5):
            if time.monotonic() - self._heard_at > self._timeout:
                self._die(hang_message(self._timeout))

    def _die(self, cause: str) -> None:
        print(failure_line(Outcome(self._asset, "failed", message=cause)), file=self._stderr, flush=True)
        with suppress(OSError):
            os.closerange(
                3, _MOST_OPEN_FILES
            )  # lets go of our locks, so that our staging counts as abandoned
            recover(self._directory)
            for folder in self._new_folders:
                folder.rmdir()
        os._exit(1)


@contextmanager
def _on_crash(handle: Callable[[int], None]) -> Iterator[None]:
    """A handler from the signal module would wait for the failing instruction to pass, for ever."""
    if sys.platform == "win32":
        yield
        return
    handler, install = ctypes.CFUNCTYPE(None, ctypes.c_int)(handle), ctypes.CDLL(None).signal
    install.argtypes, install.restype = (ctypes.c_int, ctypes.c_void_p), ctypes.c_void_p
    crashes = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
    earlier = {number: install(number, handler) for number in crashes}
    try:
        yield
    finally:
        for number, address in earlier.items():
            install(number, address)
