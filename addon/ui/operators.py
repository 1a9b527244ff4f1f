"""What all our operators share: expected failures become reports."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Literal

import bpy
from bpy.types import Context, Operator

from ..errors import OctaviewError

Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class ReportingOperator(Operator):
    """Subclasses give `run`."""

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        return self.attempt(lambda: self.run(context))

    def attempt(self, action: Callable[[], Status | None]) -> Status:
        """An action that gives no status has finished."""
        try:
            return action() or {"FINISHED"}
        except OctaviewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def report_notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.report({"WARNING"}, note)


def invoke_operator(name: str, **properties: object) -> None:
    """Start one as its button would. `name` is its bl_idname."""
    try:
        attrgetter(name)(bpy.ops)("INVOKE_DEFAULT", **properties)
    except RuntimeError as error:  # how bpy.ops passes on a reported error
        raise OctaviewError(str(error).strip().removeprefix("Error: ")) from error
