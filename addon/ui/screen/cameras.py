"""Operators that take cameras to and from Unreal."""

from typing import Any

import bpy
from bpy import props

from ...api.screen.cameras import CameraTrack, camera_from_unreal, export_camera, export_camera_steps
from ...errors import OctaviewError
from ...formats.screen.unreal_text import parse_transform
from ...formats.screen_settings import CAMERA_FORMATS, MatrixSettings
from ...steps import Steps
from ..properties import properties_for, values_of
from ..running import StepsOperator
from . import state
from .delivery import (
    DELIVERY_PROPERTIES,
    DIALOG_PROPERTIES,
    SaveDialog,
    argument,
    deliver,
    given,
    report_notes,
)

_FORMAT_PROPERTIES = {"format": state.format_property(CAMERA_FORMATS), **properties_for(MatrixSettings)}


class OCTAVIEW_OT_export_camera(StepsOperator):
    """Give the camera's values in each frame as JSON"""

    bl_idname = "octaview.export_camera"
    bl_label = "Export Camera"
    __annotations__ = {**DELIVERY_PROPERTIES, **_FORMAT_PROPERTIES}

    def steps(self, context: Any) -> Steps[CameraTrack]:
        return export_camera_steps(
            argument(self, "format", "unreal"),
            camera=argument(self, "camera") or None,
            frames=argument(self, "frames", state.panel_frames(context.scene.octaview_screen)) or None,
            output=state.file_path(argument(self, "filepath", "")),
            overwrite=argument(self, "overwrite", False),
            **{name: getattr(self, name) for name in MatrixSettings.declared() if given(self, name)},
        )

    def show(self, context: Any, result: CameraTrack) -> None:
        output = state.file_path(argument(self, "filepath", ""))
        if not deliver(self, context, result, [output] if output else []):
            print(result.text(), end="")


class OCTAVIEW_OT_save_camera(SaveDialog):
    """Save the camera's values in each frame for Unreal, OpenCV or a graphics API"""

    bl_idname = "octaview.save_camera"
    bl_label = "Save Camera"
    __annotations__ = {**DIALOG_PROPERTIES, **_FORMAT_PROPERTIES}

    def file_name(self, context: Any) -> str:
        return "camera.json"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for name in ("format", *self._options(), "overwrite"):
            layout.prop(self, name)

    def _format(self) -> str:
        fields: Any = self.properties
        return fields.format

    def _options(self) -> dict[str, Any]:
        return values_of(self, MatrixSettings) if self._format() == "matrices" else {}

    def start(self, context: Any) -> None:
        operators: Any = bpy.ops
        operators.octaview.export_camera(
            "INVOKE_DEFAULT",
            filepath=bpy.path.ensure_ext(self.filepath, ".json"),
            format=self._format(),
            overwrite=self.overwrite,
            **self._options(),
        )


class _Immediate(bpy.types.Operator):
    """Subclasses give `run`, which returns what to report."""

    def run(self, context: Any) -> str:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            self.report({"INFO"}, self.run(context))
        except OctaviewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class OCTAVIEW_OT_copy_for_unreal(_Immediate):
    """Copy the camera's location or rotation, to paste onto that row of Unreal's Details panel"""

    bl_idname = "octaview.copy_for_unreal"
    bl_label = "Copy for Unreal"
    __annotations__ = {
        "value": props.EnumProperty(items=[(v, v.title(), "") for v in ("location", "rotation")])
    }

    def run(self, context: Any) -> str:
        track = export_camera("unreal")
        report_notes(self, track.notes)
        camera = track.frames[0]
        context.window_manager.clipboard = text = camera[argument(self, "value", "location") + "_text"]
        lens = (
            f"field of view to {camera['fov']:.2f}"
            if camera["fov"]
            else f"ortho width to {camera['ortho_width']:.1f}"
        )
        return f"Copied {text}. Set the {lens}"


class OCTAVIEW_OT_paste_from_unreal(_Immediate):
    """Fill these fields from a location or rotation that you copied in Unreal"""

    bl_idname = "octaview.paste_from_unreal"
    bl_label = "Paste from Unreal"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> str:
        location, rotation = parse_transform(context.window_manager.clipboard)
        fields = context.scene.octaview_screen.unreal_camera
        if location:
            fields.location = location
        if rotation:
            fields.pitch, fields.yaw, fields.roll = rotation
        return "Pasted the " + " and ".join(["location"] * bool(location) + ["rotation"] * bool(rotation))


class OCTAVIEW_OT_camera_from_unreal(_Immediate):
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

    def run(self, context: Any) -> str:
        fields = context.scene.octaview_screen.unreal_camera
        camera = camera_from_unreal(
            argument(self, "location", fields.location[:]),
            argument(self, "rotation", (fields.pitch, fields.yaw, fields.roll)),
            argument(self, "fov", fields.fov),
            ortho_width=argument(self, "ortho_width", fields.ortho_width) or None,
        )
        return f"'{camera.name}' is now the active camera"


CLASSES = (
    OCTAVIEW_OT_export_camera,
    OCTAVIEW_OT_save_camera,
    OCTAVIEW_OT_copy_for_unreal,
    OCTAVIEW_OT_paste_from_unreal,
    OCTAVIEW_OT_camera_from_unreal,
)
