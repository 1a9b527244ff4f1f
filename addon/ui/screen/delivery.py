"""Send an operator's text to the clipboard, a text block or a file that the user picks."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props

from ...files.ownership import fingerprint
from .state import path_property

_MADE_BY_US, _WRITTEN = "octaview_result", "octaview_written"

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


def given(operator: Any, name: str) -> bool:
    """Whether this very call set a property. Blender also remembers those of the call before."""
    return operator.properties.is_property_set(name, ghost=False)


def argument(operator: Any, name: str, default: Any = None) -> Any:
    return getattr(operator, name) if given(operator, name) else default


def deliver(operator: Any, context: Any, result: Any, written: list[Path]) -> bool:
    """Show the result's notes, send its text where the operator asks, and say whether it went anywhere."""
    done = [f"Wrote {written[-1]}" + f" and {len(written) - 1} more" * (len(written) > 1)] if written else []
    if argument(operator, "clipboard"):
        context.window_manager.clipboard = result.text()
        done.append("Copied to the clipboard")
    if name := argument(operator, "text_block"):
        done.append(f"Wrote the text block '{_text_block(name, result.text()).name}'")
    if done:
        operator.report({"INFO"}, ". ".join(done))
    report_notes(operator, result.notes)
    return bool(done)


def report_notes(operator: Any, notes: list[str]) -> None:
    for note in notes:
        operator.report({"WARNING"}, note)


def _text_block(name: str, text: str) -> Any:
    """An earlier result of that name is replaced, but never a text that the user wrote or changed."""
    earlier = (block for block in bpy.data.texts if block.get(_MADE_BY_US) == name and not block.library)
    block = next((block for block in earlier if block.get(_WRITTEN) == _content(block)), None)
    block = block or bpy.data.texts.new(name)
    block.from_string(text.replace("\r\n", "\n"))
    block[_MADE_BY_US], block[_WRITTEN] = name, _content(block)
    return block


def _content(block: Any) -> str:
    return fingerprint(block.as_string().encode())


class SaveDialog(bpy.types.Operator):
    """Asks for a file, and then starts the operator that writes it, so that it can show progress."""

    bl_options = {"INTERNAL"}
    if TYPE_CHECKING:  # Blender would take these for properties
        filepath: str
        overwrite: bool

    def file_name(self, context: Any) -> str:
        raise NotImplementedError

    def start(self, context: Any) -> None:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self.filepath, self.overwrite = self.file_name(context), False
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[Any]:
        try:
            self.start(context)
        except RuntimeError as error:  # how bpy.ops passes on a reported error
            self.report({"ERROR"}, str(error).strip().removeprefix("Error: "))
            return {"CANCELLED"}
        return {"FINISHED"}


DIALOG_PROPERTIES = {name: DELIVERY_PROPERTIES[name] for name in ("filepath", "overwrite")}
