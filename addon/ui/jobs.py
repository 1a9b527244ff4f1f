"""The jobs that buttons have started, and what interrupts them."""

import time
from typing import Generic, TypeVar

import bpy
from bpy.types import Operator, UILayout

from ..steps import Progress, Steps, interrupters
from .context import viewports
from .handlers import Handlers, add_handlers, remove_handlers

T = TypeVar("T")

_SECONDS_PER_SLICE = 0.1
_LONGEST_WAIT = 10.0  # seconds


class Job(Generic[T]):
    """Steps that run a slice at a time, from when it is made until `stop`."""

    result: T  # once `advance` says that it has ended

    def __init__(self, steps: Steps[T], operator: type[Operator]) -> None:
        self._steps, self.operator = steps, operator
        self.progress = Progress("Starting", 0, 1)
        self.is_in_step = False
        _running.append(self)

    @property
    def is_running(self) -> bool:
        return self in _running

    def advance(self) -> bool:
        """Run one slice, and say whether the steps have ended."""
        deadline, self.is_in_step = time.monotonic() + _SECONDS_PER_SLICE, True
        try:
            while time.monotonic() < deadline:
                self.progress = next(self._steps)
        except StopIteration as end:
            self.result = end.value
            return True
        finally:
            self.is_in_step = False
        redraw_panels()
        return False

    def stop(self) -> None:
        if self.is_running:
            self.is_in_step = True  # cleaning up may itself set off a handler
            try:
                self._steps.close()
            finally:
                _running.remove(self)
            redraw_panels()


_running: list[Job] = []


def is_busy() -> bool:
    return bool(_running)


def interrupt(*_: object) -> None:
    """Stop the jobs that are between two steps. One in a step may itself save, or run another to its end."""
    for job in list(_running):
        if not job.is_in_step:
            job.stop()


def draw_progress(layout: UILayout, operator: type[Operator]) -> bool:
    """Draw a progress bar if that operator is running, and say whether it is."""
    for job in _running:
        if issubclass(job.operator, operator):
            stage, done, total = job.progress
            layout.progress(factor=done / max(total, 1), text=f"{stage} {done}/{total}")
            layout.label(text="Press Esc to cancel")
            return True
    return False


def redraw_panels() -> None:
    for area in viewports():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def _before_render(*_: object) -> None:
    if not bpy.app.is_job_running("RENDER"):
        interrupt()
        return
    # This is the render's own thread, which must not touch the data. The job's timer is about to cancel it.
    deadline = time.monotonic() + _LONGEST_WAIT
    while _running and time.monotonic() < deadline:
        time.sleep(0.01)


# Otherwise a job's temporary data would be saved, rendered, or freed under it.
_HANDLERS: Handlers = {
    **dict.fromkeys(("load_pre", "save_pre", "undo_pre", "redo_pre"), interrupt),
    "render_init": _before_render,
}


def register() -> None:
    interrupters.append(interrupt)
    add_handlers(_HANDLERS, first=True)


def unregister() -> None:
    interrupt()
    remove_handlers(_HANDLERS)
    interrupters.remove(interrupt)
