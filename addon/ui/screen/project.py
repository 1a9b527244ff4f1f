"""`bpy.ops.octaview.project`, and the file dialogs that start it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, OperatorProperties

from ...api.path_fields import field_path, path_property
from ...api.screen.projecting import ProjectJob
from ...api.screen.track import Track
from ...errors import OctaviewError
from ...formats.screen_settings import FILE_CONTENTS, POSITION_FORMATS, AnnotationSettings, ProjectSettings
from ...steps import Steps
from ..context import scene_of, selection
from ..operators import invoke_operator
from ..properties import properties_for
from ..running import StepsOperator
from . import state
from .delivery import DELIVERY_PROPERTIES, DIALOG_PROPERTIES, SaveDialog, argument, deliver, given
from .state import screen_panel

_ROWS_IN_PANEL = 12


class OCTAVIEW_OT_project(StepsOperator[Track]):
    """Find where the selected objects are in the camera's picture"""

    bl_idname = "octaview.project"
    bl_label = "Project Selection"
    # What a call leaves out comes from the panel.
    __annotations__ = {
        **properties_for(ProjectSettings),
        **properties_for(AnnotationSettings),
        **DELIVERY_PROPERTIES,
        "format": state.format_property(POSITION_FORMATS),
        "points_file": path_property("Points File"),
        "annotate": path_property("Annotated Picture"),
        "background": path_property("Background"),
    }

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        if getattr(properties, "clipboard", False):
            return "Project, and copy the result to the clipboard"
        return "Project, and put the result in a text block" if getattr(properties, "text_block", "") else ""

    def steps(self, context: Context) -> Steps[Track]:
        panel = screen_panel(scene_of(context))

        def chosen(names: Iterable[str]) -> dict[str, Any]:
            return {name: argument(self, name, getattr(panel, name)) for name in names}

        settings = chosen(ProjectSettings.declared())
        from_file = panel.source == "FILE" and not given(self, "points_file")
        if from_file and not panel.points_file:
            raise OctaviewError("No points file is chosen. Choose one, or project the selection.")
        points_file = field_path(panel.points_file if from_file else argument(self, "points_file", ""))
        if points_file and not given(self, "points"):
            del settings["points"]
        if not (given(self, "visibility") or panel.visibility):  # labels then still come from pixels
            del settings["visibility"]
        output, annotate = (field_path(argument(self, name, "")) for name in ("filepath", "annotate"))
        # A script's file name says more about the format than the panel does, and a picture needs none.
        delivered = argument(self, "clipboard", False) or argument(self, "text_block", "")
        selected = sorted(selection(context), key=lambda obj: obj.name)
        return ProjectJob(
            None if points_file or panel.source == "SCENE" else selected,
            everything=panel.source == "SCENE",
            camera=argument(self, "camera", "") or None,
            frames=argument(self, "frames", state.panel_frames(scene_of(context))) or None,
            points_file=points_file,
            viewport=state.panel_viewport(panel),
            format=argument(self, "format", panel.format if delivered and not output else None),
            output=output,
            annotate=annotate,
            background=field_path(argument(self, "background", panel.background if annotate else "")),
            drawing=AnnotationSettings(**chosen(AnnotationSettings.declared())),
            overwrite=argument(self, "overwrite", False),
            **settings,
        ).steps()

    def show(self, context: Context, result: Track) -> None:
        state.last.table = table = result.short_table(scene_of(context).frame_current, _ROWS_IN_PANEL)
        state.last.picture = next((path for path in result.written if path.suffix.lower() == ".png"), None)
        if not deliver(self, result, result.written):
            self.report({"INFO"}, f"Projected {table.points:,} point(s) in {len(result.pixels):,} frame(s)")
            if bpy.app.background:
                print(result.text(), end="")


class OCTAVIEW_OT_save_positions(SaveDialog):
    """Project, and save the result as a file"""

    bl_idname = "octaview.save_positions"
    bl_label = "Save Positions"
    __annotations__ = dict(DIALOG_PROPERTIES)

    def file_name(self, context: Context) -> str:
        return "positions" + FILE_CONTENTS[screen_panel(scene_of(context)).format][1]

    def run(self, context: Context) -> None:
        chosen = screen_panel(scene_of(context)).format
        path = (
            self.filepath
            if Path(self.filepath).suffix or chosen == "yolo"
            else self.filepath + FILE_CONTENTS[chosen][1]
        )
        invoke_operator("octaview.project", filepath=path, format=chosen, overwrite=self.overwrite)


class OCTAVIEW_OT_save_annotation(SaveDialog):
    """Draw the positions on a render or on the background image, and save it as PNG"""

    bl_idname = "octaview.save_annotation"
    bl_label = "Save Annotated Picture"
    __annotations__ = dict(DIALOG_PROPERTIES)

    def file_name(self, context: Context) -> str:
        return "annotated.png"

    def run(self, context: Context) -> None:
        path = bpy.path.ensure_ext(self.filepath, ".png")
        invoke_operator("octaview.project", annotate=path, overwrite=self.overwrite)


CLASSES = (OCTAVIEW_OT_project, OCTAVIEW_OT_save_positions, OCTAVIEW_OT_save_annotation)
