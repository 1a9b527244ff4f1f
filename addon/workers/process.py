"""A Blender that takes one request after another. Requests and replies are lines of JSON."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from .endings import crash_message, start_error
from .waiting import end_within

START_SCRIPT = Path(__file__).parents[1] / "start.py"
MARK = b"octaview-reply "  # Blender prints on the same stream before a script can stop it
_SECONDS_TO_START, _SECONDS_TO_DIE = 300, 5

# A reply is {"progress": [stage, done, total]}, or else the last, which may be {"error"}.
Message = dict[str, Any]


def script_command(blender: str, script: Path) -> list[str]:
    """How a Blender executable runs a script that calls `start.run_as_command`."""
    return [blender, "--factory-startup", "--python", str(script), "--command", "octaview"]


def _hang_message(timeout: float) -> str:
    return (
        f"Blender hung: it made no progress for {timeout} s, and was stopped. "
        "Check the file in Blender, or raise the timeout if it is only slow."
    )


class _Output:
    """A process's stream, by way of a file: on Windows a pipe cannot be read without waiting."""

    def __init__(self, path: Path) -> None:
        self.sink = path.open("wb")
        self._source, self._unfinished = path.open("rb", buffering=0), b""

    def new_lines(self) -> list[bytes]:
        *lines, self._unfinished = (self._unfinished + self._source.read()).split(b"\n")
        return lines

    def close(self) -> None:
        self.sink.close()
        self._source.close()


class BlenderProcess:
    """`command` runs START_SCRIPT."""

    def __init__(self, command: Sequence[str], timeout: float, *, verbose: bool) -> None:
        self._program, self._timeout, self._verbose = command[0], timeout, verbose
        self._replies: deque[Message] = deque()
        self._last_words: deque[str] = deque(maxlen=3)
        self._started, self._heard_at = False, time.monotonic()
        if sys.platform != "win32":
            # As Python and Blender 5 do. In Blender 4, a request to a dead worker would kill the sender.
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        with ExitStack() as stack:
            # A process that dies cannot remove its own temporary files.
            temporary = tempfile.mkdtemp(prefix="octaview-")
            stack.callback(shutil.rmtree, temporary, ignore_errors=True)
            self._outputs = [
                stack.enter_context(closing(_Output(Path(temporary, n)))) for n in ("out", "err")
            ]
            out, err = (output.sink for output in self._outputs)
            environment = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)}
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=out, stderr=err, env=environment
            )
            self._files = stack.pop_all()
        assert self._process.stdin
        self._requests = self._process.stdin

    def send(self, request: Message) -> None:
        self._heard_at = time.monotonic()
        with suppress(OSError):  # `receive` tells of its death
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()

    def receive(self) -> Message | None:
        """The next reply, if there is one yet. After one with "lost", this Blender is of no more use."""
        status = self._process.poll()  # first, so that all it said before it died is read
        self._listen()
        if self._replies:
            return self._replies.popleft()
        patience = self._timeout if self._started else _SECONDS_TO_START
        if status is None and time.monotonic() - self._heard_at < patience:
            return None
        if not self._started:
            raise start_error(self._program, status, self._last_words)
        if status is None:
            return {"error": _hang_message(self._timeout), "lost": "hung"}
        return {"error": crash_message(status), "lost": "crashed"}

    def close(self) -> None:
        if self._requests.closed:
            return
        # The end of its input stops a Blender that a kill would miss, behind a wrapper script.
        with suppress(OSError):
            self._requests.close()
        with self._files:
            self._listen()
            end_within(self._process, _SECONDS_TO_DIE if self._started else 0)  # it holds locks till then

    def _listen(self) -> None:
        for line in (line for output in self._outputs for line in output.new_lines()):
            if line.startswith(MARK):
                self._heard_at, self._started = time.monotonic(), True
                self._replies.append(json.loads(line[len(MARK) :]))
            elif text := line.decode(errors="replace").rstrip():
                self._last_words.append(text)
                if self._verbose:
                    print(text, file=sys.stderr)
