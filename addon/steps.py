"""Long jobs are generators: they yield their progress, return their result, and are cancelled by close()."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    stage: str
    done: int
    total: int


Steps = Generator[Progress, None, T]

FITTING = "Fitting"  # the stage that takes most of a fitted bake's time


# What stops the jobs that an interface is running in slices.
interrupters: list[Callable[[], None]] = []


def make_way() -> None:
    """Stop any job that is between two steps: other work would meet its temporary data."""
    for interrupt in interrupters:
        interrupt()


def staged_as(progress: Progress, steps: Steps[T]) -> Steps[T]:
    """Report a small job as one part of a larger."""
    with closing(steps):
        while True:
            try:
                next(steps)
            except StopIteration as end:
                return end.value
            yield progress


def finish(steps: Steps[T], on_progress: Callable[[Progress], None] | None = None) -> T:
    """Run a job to its end."""
    make_way()
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as end:
                return end.value
            if on_progress:
                on_progress(progress)
