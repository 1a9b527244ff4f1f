"""Keep our own renders from the console, and from other scripts' handlers."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

import bpy


@contextmanager
def quiet() -> Iterator[None]:
    """Drop what Blender prints on standard output: some forty lines for each render."""
    sys.stdout.flush()
    saved, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    try:
        # Python's stream to a Windows console fails while its descriptor is anything but a console.
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
        os.close(null)


@contextmanager
def muted_handlers() -> Iterator[None]:
    """Scripts that move objects with the frame, or shut the machine down after a render, do not mean ours."""
    names = (name for name in dir(bpy.app.handlers) if name.startswith(("render_", "frame_change_")))
    lists = [getattr(bpy.app.handlers, name) for name in names]
    saved = [list(handlers) for handlers in lists]
    for handlers in lists:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, earlier in zip(lists, saved, strict=True):
            handlers[:0] = earlier
