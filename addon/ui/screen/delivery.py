"""Send an operator's text to the clipboard, a text block or a file that the user picks."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from bpy import props
from bpy.types import Context, Event, Operator

from ...api.path_fields import path_property
from ...api.screen.cameras import CameraTrack
from ...api.screen.text_blocks import write_text_block
from ...api.screen.track import Track
from ..context import window_manager
from ..operators import ReportingOperator, Status

T = TypeVar("T")

DELIVERY_PROPERTIES = {
    "filepath": path_property("File", "Write the result here"),
    "overwrite": props.BoolProperty(
        name="Overwrite", description="Also replace files that Octaview did not write, or that were changed"
    ),
    "clipboard": props.BoolProperty(name="Clipboard", description="Copy the result to the clipboard"),
    "text_block": props.StringProperty(
        name="Text", description="Put the result in a text block of this name"
    ),
    "camera": props.StringProperty(name="Camera", description="Empty for the active camera"),
    "frames": props.StringProperty(name="Frames", description="A frame, a range such as 1-250, or 'all'"),
}


def given(operator: Operator, name: str) -> bool:
    """Whether this very call set a property. Blender also remembers those of the call before."""
    return operator.properties.is_property_set(name, ghost=False)


def argument(operator: Operator, name: str, default: T) -> T:
    return getattr(operator, name) if given(operator, name) else default


def deliver(operator: ReportingOperator, result: Track | CameraTrack, written: list[Path]) -> bool:
    """Show the result's notes, send its text where the operator asks, and say whether it went anywhere."""
    done = []
    if written:
        others = f" and {len(written) - 1} more" if len(written) > 1 else ""
        done.append(f"Wrote {written[-1]}{others}")
    if argument(operator, "clipboard", False):
        window_manager().clipboard = result.text()
        done.append("Copied to the clipboard")
    if name := argument(operator, "text_block", ""):
        done.append(f"Wrote the text block '{write_text_block(name, result.text()).name}'")
    if done:
        operator.report({"INFO"}, ". ".join(done))
    operator.report_notes(result.notes)
    return bool(done)


class SaveDialog(ReportingOperator):
    """Asks for a file. `run` then starts the operator that writes it, so that it can show progress."""

    bl_options = {"INTERNAL"}
    if TYPE_CHECKING:  # Blender would take these for properties
        filepath: str
        overwrite: bool

    def file_name(self, context: Context) -> str:
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Status:
        self.filepath, self.overwrite = self.file_name(context), False
        window_manager().fileselect_add(self)
        return {"RUNNING_MODAL"}


DIALOG_PROPERTIES = {name: DELIVERY_PROPERTIES[name] for name in ("filepath", "overwrite")}
