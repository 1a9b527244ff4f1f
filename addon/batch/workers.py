"""A Blender that takes one request after another. Requests and replies are lines of JSON."""

from __future__ import annotations

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import OctaviewError

START_SCRIPT = Path(__file__).parents[1] / "start.py"
MARK = b"octaview-reply "  # Blender prints on the same stream before a script can stop it
_SECONDS_TO_START, _SECONDS_TO_DIE = 300, 5

# A request has "asset" and "open", and either "list" or "name", "directory" and "settings".
# A reply is {"progress": [stage, done, total]}, or else the last: {"parts"}, {"sidecar"} or {"error"}.
Message = dict[str, Any]


def script_command(blender: str, script: Path) -> list[str]:
    """How a Blender executable runs a script that calls `start.run_as_command`."""
    return [blender, "--factory-startup", "--python", str(script), "--command", "octaview"]


def worker_like_this_blender() -> list[str]:
    import bpy

    blender = bpy.app.binary_path  # empty with the bpy module
    return script_command(blender, START_SCRIPT) if blender else [sys.executable, "-P", str(START_SCRIPT)]


def _hang_message(timeout: int) -> str:
    return (
        f"Blender hung: it made no progress for {timeout} s, and was stopped. "
        "Check the file in Blender, or raise the timeout if it is only slow."
    )


def _crash_message(status: int) -> str:
    # A wrapper script reports a signal as 128 more than its number.
    name = {code: sign.name for sign in signal.Signals for code in (-sign, 128 + sign)}.get(status)
    if name in ("SIGKILL", "SIGTERM"):
        return (
            f"Blender was killed ({name}). If the system ran out of memory, use fewer jobs or a smaller size."
        )
    return f"Blender crashed ({name or f'status {status}'}). Check the file in Blender, or export it again."


class BlenderProcess:
    """`command` runs START_SCRIPT. `news` is set whenever there is something to receive."""

    def __init__(self, command: Sequence[str], timeout: int, news: threading.Event, *, verbose: bool) -> None:
        self._program, self._timeout, self._news, self._verbose = command[0], timeout, news, verbose
        self._replies: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=3)
        self._started, self._heard_at = False, time.monotonic()
        # A process that dies cannot remove its own temporary files.
        self._temporary = tempfile.mkdtemp(prefix="octaview-")
        environment = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._temporary)}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        assert self._process.stdin
        self._requests = self._process.stdin
        self._listener = threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True)
        self._listener.start()
        threading.Thread(target=self._listen, args=(self._process.stderr,), daemon=True).start()

    def send(self, request: Message) -> None:
        self._heard_at = time.monotonic()
        with suppress(OSError):  # `receive` tells of its death
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()

    def receive(self) -> Message | None:
        """The next reply, if there is one yet. After one with "lost", this Blender is of no more use."""
        if not self._replies.empty():
            return self._replies.get()
        status = self._process.poll()
        patience = self._timeout if self._started else _SECONDS_TO_START
        if status is None and time.monotonic() - self._heard_at < patience:
            return None
        if not self._started:
            raise OctaviewError(
                f"'{self._program}' did not start Octaview. It needs Blender 4.2 or later."
                + "".join(f"\n  {line}" for line in list(self._last_words))
            )
        if status is None:
            return {"error": _hang_message(self._timeout), "lost": "hung"}
        return {"error": _crash_message(status), "lost": "crashed"}

    def close(self) -> None:
        # The end of its input also stops a Blender that the kill misses, behind a wrapper script.
        with suppress(OSError):
            self._requests.close()
        self._process.kill()
        self._process.wait()
        self._listener.join(_SECONDS_TO_DIE)  # until then, it still holds its locks
        shutil.rmtree(self._temporary, ignore_errors=True)

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                if line.startswith(MARK) and line.endswith(b"\n"):
                    self._heard_at, self._started = time.monotonic(), True
                    self._replies.put(json.loads(line[len(MARK) :]))
                    self._news.set()
                elif text := line.decode(errors="replace").rstrip():
                    self._last_words.append(text)
                    if self._verbose:
                        print(text, file=sys.stderr)
