"""Say why a Blender process ended, from its exit status."""

from __future__ import annotations

import signal
from collections.abc import Iterable

from ..errors import OctaviewError


class StartCrashError(OctaviewError):
    """Blender died before it took a request, so the request is not to blame."""


def _crash_name(status: int) -> str | None:
    """None for a status that a program may have chosen."""
    if status > 255:
        return f"status 0x{status:X}"  # as Windows' own are looked up
    # A wrapper script reports a signal as 128 more than its number.
    return {code: sign.name for sign in signal.Signals for code in (-sign, 128 + sign)}.get(status)


def crash_message(status: int) -> str:
    """For a worker that died on an asset."""
    name = _crash_name(status) or f"status {status}"
    if name in ("SIGKILL", "SIGTERM"):
        return (
            f"Blender was killed ({name}). If the system ran out of memory, use fewer jobs or a smaller size."
        )
    return f"Blender crashed ({name}). Check the file in Blender, or export it again."


def start_error(program: str, status: int | None, last_words: Iterable[str] = ()) -> OctaviewError:
    """For a program in which Octaview never ran. The status is None while it still runs."""
    words = "".join(f"\n  {line}" for line in last_words)
    if status and (name := _crash_name(status)):
        return StartCrashError(
            f"'{program}' died as it started ({name}). "
            f"Check that it runs by itself, and that there is memory for it.{words}"
        )
    return OctaviewError(f"'{program}' did not start Octaview. It needs Blender 4.2 or later.{words}")
