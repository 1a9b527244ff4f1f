"""Keep our own renders from the console."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress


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
