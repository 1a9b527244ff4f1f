"""Run a job in steps from an operator: with progress and Esc from a button, to the end from a script."""

import time
from typing import Any

import bpy

from ..errors import OctaviewError
from ..steps import Progress, Steps, finish

_SECONDS_PER_SLICE = 0.1
# Other events are held back: an edit or an undo would pull data from under the job.
_NAVIGATION = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}
_running: list["StepsOperator"] = []


class StepsOperator(bpy.types.Operator):
    """Subclasses give `steps` and `show`."""

    _progress = Progress("Starting", 0, 1)

    def steps(self, context: Any) -> Steps[Any]:
        """The job. It outlives this context, so it must not keep it."""
        raise NotImplementedError

    def show(self, context: Any, result: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            self.show(context, finish(self.steps(context)))
        except OctaviewError as error:
            return self._fail(error)
        return {"FINISHED"}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        try:
            self._steps = self.steps(context)
        except OctaviewError as error:
            return self._fail(error)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        _running.append(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if self not in _running:
            return {"CANCELLED"}
        if event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type in _NAVIGATION else "RUNNING_MODAL"}
        try:
            return self._advance(context)
        except OctaviewError as error:
            self.cancel(context)
            return self._fail(error)
        except BaseException:
            self.cancel(context)
            raise

    def cancel(self, context: Any) -> None:
        if self in _running:
            _running.remove(self)
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            _redraw(context)

    def _advance(self, context: Any) -> set[Any]:
        deadline = time.monotonic() + _SECONDS_PER_SLICE
        try:
            while time.monotonic() < deadline:
                self._progress = next(self._steps)
        except StopIteration as end:
            self.cancel(context)
            self.show(context, end.value)
            return {"FINISHED"}
        _redraw(context)
        return {"RUNNING_MODAL"}

    def _fail(self, error: OctaviewError) -> set[Any]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def is_busy() -> bool:
    return bool(_running)


def draw_progress(layout: Any, operator: type[StepsOperator]) -> bool:
    """Draw a progress bar if that operator is running, and say whether it is."""
    for job in _running:
        if isinstance(job, operator):
            stage, done, total = job._progress
            layout.progress(factor=done / max(total, 1), text=f"{stage} {done}/{total}")
            layout.label(text="Press Esc to cancel")
            return True
    return False


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


@bpy.app.handlers.persistent
def _cancel_all(*_: Any) -> None:
    for job in list(_running):
        job.cancel(bpy.context)


def register() -> None:
    bpy.app.handlers.load_pre.append(_cancel_all)


def unregister() -> None:
    _cancel_all()
    bpy.app.handlers.load_pre.remove(_cancel_all)
