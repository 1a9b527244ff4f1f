"""`bpy.ops.octaview.project`, and the file dialogs that start it."""

from pathlib import Path
from typing import Any

import bpy

from ...api.screen.projecting import ProjectJob
from ...api.screen.track import Track
from ...errors import OctaviewError
from ...formats.screen.tables import summary
from ...formats.screen_settings import POSITION_FORMATS, AnnotationSettings, ProjectSettings
from ...steps import Steps
from ..properties import properties_for
from ..running import StepsOperator
from . import state
from .delivery import DELIVERY_PROPERTIES, DIALOG_PROPERTIES, SaveDialog, argument, deliver, given

_SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "coco": ".json", "yolo": ".txt"}
_ROWS_IN_PANEL = 12


class OCTAVIEW_OT_project(StepsOperator):
    """Find where the selected objects are in the camera's picture"""

    bl_idname = "octaview.project"
    bl_label = "Project Selection"
    # What a call leaves out comes from the panel.
    __annotations__ = {
        **properties_for(ProjectSettings),
        **properties_for(AnnotationSettings),
        **DELIVERY_PROPERTIES,
        "format": state.format_property(POSITION_FORMATS),
        "points_file": state.path_property("Points File"),
        "annotate": state.path_property("Annotated Picture"),
        "background": state.path_property("Background"),
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.clipboard:
            return "Project, and copy the result to the clipboard"
        return "Project, and put the result in a text block" if properties.text_block else ""

    def steps(self, context: Any) -> Steps[Track]:
        panel = context.scene.octaview_screen

        def chosen(names: Any) -> dict[str, Any]:
            return {name: argument(self, name, getattr(panel, name)) for name in names}

        settings = chosen(ProjectSettings.declared())
        from_file = panel.source == "FILE" and not given(self, "points_file")
        if from_file and not panel.points_file:
            raise OctaviewError("No points file is chosen. Choose one, or project the selection.")
        points_file = state.file_path(panel.points_file if from_file else argument(self, "points_file", ""))
        if points_file and not given(self, "points"):
            del settings["points"]
        if not (given(self, "visibility") or panel.visibility):  # labels then still come from pixels
            del settings["visibility"]
        output, annotate = (state.file_path(argument(self, name, "")) for name in ("filepath", "annotate"))
        # A script's file name says more about the format than the panel does, and a picture needs none.
        delivered = argument(self, "clipboard") or argument(self, "text_block")
        selected = sorted(context.view_layer.objects.selected, key=lambda obj: obj.name)
        return ProjectJob(
            None if points_file or panel.source == "SCENE" else selected,
            everything=panel.source == "SCENE",
            camera=argument(self, "camera") or None,
            frames=argument(self, "frames", state.panel_frames(panel)) or None,
            points_file=points_file,
            viewport=state.panel_viewport(panel),
            format=argument(self, "format", panel.format if delivered and not output else None),
            output=output,
            annotate=annotate,
            background=state.file_path(argument(self, "background", panel.background if annotate else "")),
            drawing=AnnotationSettings(**chosen(AnnotationSettings.declared())),
            overwrite=argument(self, "overwrite", False),
            **settings,
        ).steps()

    def show(self, context: Any, result: Track) -> None:
        shown = min(result.pixels, key=lambda positions: abs(positions.frame - context.scene.frame_current))
        heading, rows = summary(shown.converted(result.coords), result.coords, _ROWS_IN_PANEL)
        picture = next((path for path in result.written if path.suffix.lower() == ".png"), None)
        vars(state.last).update(vars(state.LastResult(heading, rows, len(shown.xy) - len(rows), picture)))
        if not deliver(self, context, result, result.written):
            self.report({"INFO"}, f"Projected {len(shown.xy):,} point(s) in {len(result.pixels):,} frame(s)")
            if bpy.app.background:
                print(result.text(), end="")


class OCTAVIEW_OT_save_positions(SaveDialog):
    """Project, and save the result as a file"""

    bl_idname = "octaview.save_positions"
    bl_label = "Save Positions"
    __annotations__ = dict(DIALOG_PROPERTIES)

    def file_name(self, context: Any) -> str:
        return "positions" + _SUFFIXES[context.scene.octaview_screen.format]

    def start(self, context: Any) -> None:
        operators: Any = bpy.ops
        chosen = context.scene.octaview_screen.format
        path = (
            self.filepath
            if Path(self.filepath).suffix or chosen == "yolo"
            else self.filepath + _SUFFIXES[chosen]
        )
        operators.octaview.project("INVOKE_DEFAULT", filepath=path, format=chosen, overwrite=self.overwrite)


class OCTAVIEW_OT_save_annotation(SaveDialog):
    """Draw the positions on a render or on the background image, and save it as PNG"""

    bl_idname = "octaview.save_annotation"
    bl_label = "Save Annotated Picture"
    __annotations__ = dict(DIALOG_PROPERTIES)

    def file_name(self, context: Any) -> str:
        return "annotated.png"

    def start(self, context: Any) -> None:
        operators: Any = bpy.ops
        path = bpy.path.ensure_ext(self.filepath, ".png")
        operators.octaview.project("INVOKE_DEFAULT", annotate=path, overwrite=self.overwrite)


CLASSES = (OCTAVIEW_OT_project, OCTAVIEW_OT_save_positions, OCTAVIEW_OT_save_annotation)
