"""Run a job in steps from an operator: with progress and Esc from a button, to the end from a script."""

import time
from typing import Any

import bpy

from ..errors import OctaviewError
from ..steps import Progress, Steps, finish, interrupters

_SECONDS_PER_SLICE = 0.1
# Other events are held back: an edit or an undo would pull data from under the job.
_NAVIGATION = {"MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}
# Before each of these the job is cancelled, or its temporary data would be saved or freed under it.
_INTERRUPTING = ("load_pre", "save_pre", "undo_pre", "redo_pre")
_LONGEST_WAIT = 10.0  # seconds
_running: list["StepsOperator"] = []
_timers: list[Any] = []


class StepsOperator(bpy.types.Operator):
    """Subclasses give `steps` and `show`."""

    _progress = Progress("Starting", 0, 1)
    _in_step = False
    cancelled = "Cancelled"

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
        _interrupt()
        try:
            self._steps = self.steps(context)
        except OctaviewError as error:
            return self._fail(error)
        self._layer = _layer_of(context)
        self._timer = _go_modal(self, context)
        _running.append(self)
        operators: Any = bpy.ops
        for window in context.window_manager.windows:
            if window != context.window:
                with context.temp_override(window=window):
                    operators.octaview.hold_window("INVOKE_DEFAULT")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        displaced = _layer_of(context) != self._layer or bpy.app.is_job_running("RENDER")
        if self not in _running or displaced or event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, self.cancelled)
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
        self.stop()
        _remove_timer(self._timer)

    def stop(self) -> None:
        """Close the job. The timer's next event ends the operator."""
        if self in _running:
            self._in_step = True  # cleaning up may itself set off a handler
            try:
                self._steps.close()
            finally:
                _running.remove(self)
            _redraw(bpy.context)

    def _advance(self, context: Any) -> set[Any]:
        deadline, self._in_step = time.monotonic() + _SECONDS_PER_SLICE, True
        try:
            while time.monotonic() < deadline:
                self._progress = next(self._steps)
        except StopIteration as end:
            self.cancel(context)
            self.show(context, end.value)
            return {"FINISHED"}
        finally:
            self._in_step = False
        _redraw(context)
        return {"RUNNING_MODAL"}

    def _fail(self, error: OctaviewError) -> set[Any]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class OCTAVIEW_OT_hold_window(bpy.types.Operator):
    """Hold back edits in another window while a job runs. Their undo steps would keep its temporary data"""

    bl_idname = "octaview.hold_window"
    bl_label = "Wait for Octaview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self._timer = _go_modal(self, context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        saves_or_undoes = event.type in ("S", "Z") and (event.ctrl or event.oskey)
        if event.type == "ESC" or saves_or_undoes:
            _interrupt()
        if not _running:
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        return {"PASS_THROUGH" if event.type in _NAVIGATION or "TIMER" in event.type else "RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        _remove_timer(self._timer)


def _go_modal(operator: Any, context: Any) -> Any:
    """Gives its timer. Blender puts off its autosave for as long as a modal operator runs."""
    _timers.append(context.window_manager.event_timer_add(0.01, window=context.window))
    context.window_manager.modal_handler_add(operator)
    return _timers[-1]


def _remove_timer(timer: Any) -> None:
    context: Any = bpy.context
    if any(timer is known for known in _timers):
        _timers[:] = [known for known in _timers if known is not timer]
        context.window_manager.event_timer_remove(timer)


def _layer_of(context: Any) -> tuple[int, str]:
    return context.scene.session_uid, context.view_layer.name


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
def _interrupt(*_: Any) -> None:
    """A job may itself save, or run another to its end."""
    for job in list(_running):
        if not job._in_step:
            job.stop()


@bpy.app.handlers.persistent
def _before_render(*_: Any) -> None:
    if not bpy.app.is_job_running("RENDER"):
        _interrupt()
        return
    # This is the render's own thread, which must not touch the data. The job's timer is about to cancel it.
    deadline = time.monotonic() + _LONGEST_WAIT
    while _running and time.monotonic() < deadline:
        time.sleep(0.01)


_HANDLERS = {**dict.fromkeys(_INTERRUPTING, _interrupt), "render_init": _before_render}


def register() -> None:
    bpy.utils.register_class(OCTAVIEW_OT_hold_window)
    interrupters.append(_interrupt)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).insert(0, handler)


def unregister() -> None:
    _interrupt()
    for timer in list(_timers):
        _remove_timer(timer)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    interrupters.remove(_interrupt)
    bpy.utils.unregister_class(OCTAVIEW_OT_hold_window)
