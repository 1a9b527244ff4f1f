"""Keep what Blender prints from the console."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal


@contextmanager
def quiet() -> Iterator[None]:
    """Drop what Blender prints on standard output: some forty lines for each render."""
    with Path(os.devnull).open("wb") as null, _diverted(1, null):
        yield


@contextmanager
def overheard() -> Iterator[io.StringIO]:
    """Afterwards, it holds what Blender and its libraries printed on either stream."""
    text = io.StringIO()
    with TemporaryFile() as file:
        try:
            with _diverted(1, file), _diverted(2, file):
                yield text
        finally:
            file.seek(0)
            text.write(file.read().decode(errors="replace"))


@contextmanager
def _diverted(descriptor: Literal[1, 2], file: IO[bytes]) -> Iterator[None]:
    stream, redirect = (sys.stdout, redirect_stdout) if descriptor == 1 else (sys.stderr, redirect_stderr)
    stream.flush()
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        # Python's stream to a Windows console fails while its descriptor is anything but a console.
        with redirect(io.StringIO()):
            yield
    finally:
        with suppress(OSError):
            stream.flush()
        os.dup2(saved, descriptor)
        os.close(saved)
