"""Run a job in steps from an operator: with progress and Esc from a button, to the end from a script."""

from typing import Generic, TypeVar

import bpy
from bpy.types import Context, Event, Operator, Timer

from ..steps import Steps, finish
from .context import layer_of, scene_of, window_manager
from .jobs import Job, interrupt, is_busy
from .operators import ReportingOperator, Status, invoke_operator

T = TypeVar("T")

# Other events are held back: an edit or an undo would pull data from under the job.
_NAVIGATION = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}
_timers: list[Timer] = []


class StepsOperator(ReportingOperator, Generic[T]):
    """Subclasses give `steps`, and `show` for their result."""

    cancelled = "Cancelled"

    def steps(self, context: Context) -> Steps[T]:
        """The job. It outlives this context, so it must not keep it."""
        raise NotImplementedError

    def show(self, context: Context, result: T) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        self.show(context, finish(self.steps(context)))

    def invoke(self, context: Context, event: Event) -> Status:
        interrupt()
        return self.attempt(lambda: self._start(context))

    def modal(self, context: Context, event: Event) -> Status:
        displaced = _layer_key(context) != self._layer or bpy.app.is_job_running("RENDER")
        if not self._job.is_running or displaced or event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, self.cancelled)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type in _NAVIGATION else "RUNNING_MODAL"}
        return self.attempt(lambda: self._advance(context))

    def cancel(self, context: Context) -> None:
        self._job.stop()
        _remove_timer(self._timer)

    def _start(self, context: Context) -> Status:
        steps = self.steps(context)
        self._layer: tuple[int, str] = _layer_key(context)
        self._timer: Timer = _go_modal(self, context)
        self._job: Job[T] = Job(steps, type(self))
        for window in window_manager().windows:
            if window != context.window:
                with context.temp_override(window=window):
                    invoke_operator(OCTAVIEW_OT_hold_window.bl_idname)
        return {"RUNNING_MODAL"}

    def _advance(self, context: Context) -> Status:
        try:
            if not self._job.advance():
                return {"RUNNING_MODAL"}
        except BaseException:
            self.cancel(context)
            raise
        self.cancel(context)
        self.show(context, self._job.result)
        return {"FINISHED"}


class OCTAVIEW_OT_hold_window(Operator):
    """Hold back edits in another window while a job runs. Their undo steps would keep its temporary data"""

    bl_idname = "octaview.hold_window"
    bl_label = "Wait for Octaview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Status:
        self._timer = _go_modal(self, context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        saves_or_undoes = event.type in ("S", "Z") and (event.ctrl or event.oskey)
        if event.type == "ESC" or saves_or_undoes:
            interrupt()
        if not is_busy():
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        return {"PASS_THROUGH" if event.type in _NAVIGATION or "TIMER" in event.type else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        _remove_timer(self._timer)


def _go_modal(operator: Operator, context: Context) -> Timer:
    """Gives its timer. Blender puts off its autosave for as long as a modal operator runs."""
    _timers.append(window_manager().event_timer_add(0.01, window=context.window))
    window_manager().modal_handler_add(operator)
    return _timers[-1]


def _remove_timer(timer: Timer) -> None:
    if any(timer is known for known in _timers):
        _timers[:] = [known for known in _timers if known is not timer]
        window_manager().event_timer_remove(timer)


def _layer_key(context: Context) -> tuple[int, str]:
    return scene_of(context).session_uid, layer_of(context).name


def register() -> None:
    bpy.utils.register_class(OCTAVIEW_OT_hold_window)


def unregister() -> None:
    for timer in list(_timers):
        _remove_timer(timer)
    bpy.utils.unregister_class(OCTAVIEW_OT_hold_window)
