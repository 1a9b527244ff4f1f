"""Operators that take cameras to and from Unreal."""

import re
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context

from ...api.path_fields import field_path
from ...api.screen.cameras import (
    CameraTrack,
    camera_from_unreal,
    export_camera,
    export_camera_steps,
    transform_on_clipboard,
)
from ...formats.screen_settings import CAMERA_FORMATS, FILE_CONTENTS, CameraFormat, MatrixSettings
from ...steps import Steps
from ..context import scene_of, window_manager
from ..layout import layout_of
from ..operators import ReportingOperator, invoke_operator
from ..properties import properties_for, values_of
from ..running import StepsOperator
from . import state
from .delivery import DELIVERY_PROPERTIES, DIALOG_PROPERTIES, SaveDialog, argument, deliver, given
from .state import screen_panel

_FORMAT_PROPERTIES = {"format": state.format_property(CAMERA_FORMATS), **properties_for(MatrixSettings)}


class OCTAVIEW_OT_export_camera(StepsOperator[CameraTrack]):
    """Give the camera's values in each frame as JSON, or bake it to an FBX"""

    bl_idname = "octaview.export_camera"
    bl_label = "Export Camera"
    __annotations__ = {**DELIVERY_PROPERTIES, **_FORMAT_PROPERTIES}

    def steps(self, context: Context) -> Steps[CameraTrack]:
        return export_camera_steps(
            argument(self, "format", None),
            camera=argument(self, "camera", "") or None,
            frames=argument(self, "frames", state.panel_frames(scene_of(context))) or None,
            output=field_path(argument(self, "filepath", "")),
            overwrite=argument(self, "overwrite", False),
            **{name: getattr(self, name) for name in MatrixSettings.declared() if given(self, name)},
        )

    def show(self, context: Context, result: CameraTrack) -> None:
        output = field_path(argument(self, "filepath", ""))
        if not deliver(self, result, [output] if output else []):
            print(result.text(), end="")


class OCTAVIEW_OT_save_camera(SaveDialog):
    """Save the camera's values in each frame for Unreal, OpenCV or a graphics API"""

    bl_idname = "octaview.save_camera"
    bl_label = "Save Camera"
    __annotations__ = {**DIALOG_PROPERTIES, **_FORMAT_PROPERTIES}
    if TYPE_CHECKING:  # Blender would take this for a property
        format: CameraFormat

    def file_name(self, context: Context) -> str:
        return "camera" + FILE_CONTENTS[self.format][1]

    def check(self, context: Context) -> bool:
        """The file's ending follows the format."""
        before, self.filepath = self.filepath, self._path()
        return before != self.filepath

    def _path(self) -> str:
        stem = re.sub(r"(?i)\.(json|fbx)$", "", self.filepath)
        return stem + FILE_CONTENTS[self.format][1] if bpy.path.basename(stem) else self.filepath

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        for name in ("format", *self._options(), "overwrite"):
            layout.prop(self, name)

    def _options(self) -> dict[str, object]:
        return values_of(self, MatrixSettings) if self.format == "matrices" else {}

    def run(self, context: Context) -> None:
        invoke_operator(
            "octaview.export_camera",
            filepath=self._path(),
            format=self.format,
            overwrite=self.overwrite,
            **self._options(),
        )


class OCTAVIEW_OT_copy_for_unreal(ReportingOperator):
    """Copy the camera's location or rotation, to paste onto that row of Unreal's Details panel"""

    bl_idname = "octaview.copy_for_unreal"
    bl_label = "Copy for Unreal"
    __annotations__ = {
        "value": props.EnumProperty(items=[(v, v.title(), "") for v in ("location", "rotation")])
    }

    def run(self, context: Context) -> None:
        track = export_camera("unreal")
        self.report_notes(track.notes)
        camera = track.frames[0]
        window_manager().clipboard = text = camera[argument(self, "value", "location") + "_text"]
        lens = (
            f"field of view to {camera['fov']:.2f}"
            if camera["fov"]
            else f"ortho width to {camera['ortho_width']:.1f}"
        )
        self.report({"INFO"}, f"Copied {text}. Set the {lens}")


class OCTAVIEW_OT_paste_from_unreal(ReportingOperator):
    """Fill these fields from a location or rotation that you copied in Unreal"""

    bl_idname = "octaview.paste_from_unreal"
    bl_label = "Paste from Unreal"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        pasted, camera = transform_on_clipboard(), screen_panel(scene_of(context)).unreal_camera
        if "location" in pasted:
            camera.location = pasted["location"]
        if "rotation" in pasted:
            camera.pitch, camera.yaw, camera.roll = pasted["rotation"]
        self.report({"INFO"}, f"Pasted the {' and '.join(pasted)}")


class OCTAVIEW_OT_camera_from_unreal(ReportingOperator):
    """Add a camera that shows what this Unreal camera shows, and make it the active one"""

    bl_idname = "octaview.camera_from_unreal"
    bl_label = "Add Camera"
    bl_options = {"UNDO"}
    __annotations__ = {
        "location": props.StringProperty(name="Location", description="As Unreal copies it: (X=1,Y=2,Z=3)"),
        "rotation": props.StringProperty(
            name="Rotation", description="As Unreal copies it: (Pitch=1,Yaw=2,Roll=3)"
        ),
        **{name: state.OctaviewUnrealCamera.__annotations__[name] for name in ("fov", "ortho_width")},
    }

    def run(self, context: Context) -> None:
        typed_in = screen_panel(scene_of(context)).unreal_camera
        camera = camera_from_unreal(
            argument(self, "location", typed_in.location[:]),
            argument(self, "rotation", (typed_in.pitch, typed_in.yaw, typed_in.roll)),
            argument(self, "fov", typed_in.fov),
            ortho_width=argument(self, "ortho_width", typed_in.ortho_width) or None,
        )
        self.report({"INFO"}, f"'{camera.name}' is now the active camera")


CLASSES = (
    OCTAVIEW_OT_export_camera,
    OCTAVIEW_OT_save_camera,
    OCTAVIEW_OT_copy_for_unreal,
    OCTAVIEW_OT_paste_from_unreal,
    OCTAVIEW_OT_camera_from_unreal,
)
