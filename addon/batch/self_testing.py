"""On the very first bake, a second Blender runs the driver's self-tests while the worker starts."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from ..files.user_folders import SELF_TESTS, SELF_TESTS_UNDER_WAY, cache_folder
from ..workers.process import BlenderProcess


@contextmanager
def self_testing(command: Sequence[str]) -> Iterator[Sequence[str]]:
    """Gives `command` back. Nothing waits for that Blender: a worker that finds no pass tests for itself."""
    if not _is_first():
        yield command
        return
    os.environ[SELF_TESTS_UNDER_WAY] = "1"
    with closing(BlenderProcess([*command, "self-test"], timeout=0, verbose=False)) as blender:
        blender.send({})
        yield command


def _is_first() -> bool:
    """True only once, and never where a pass could not be recorded."""
    try:
        (cache_folder() / SELF_TESTS).mkdir(parents=True)
    except (OSError, RuntimeError):  # the second is for a user with no home folder
        return False
    return True
