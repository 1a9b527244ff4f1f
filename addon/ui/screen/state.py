"""The panel's settings, which are saved with the scene, and its last result, which is not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ...blender import compat
from ...errors import OctaviewError
from ...formats.screen_settings import POSITION_FORMATS, AnnotationSettings, ProjectSettings, UnrealViewport
from ..properties import properties_for, values_of


def format_property(formats: Mapping[str, str], **details: Any) -> Any:
    titles = {"table": "Table", "unreal": "Unreal", "opencv": "OpenCV", "matrices": "Matrices"}
    items = [(name, titles.get(name, name.upper()), meaning) for name, meaning in formats.items()]
    return props.EnumProperty(name="Format", items=items, **details)


def path_property(name: str, description: str = "") -> Any:
    return props.StringProperty(
        name=name, description=description, subtype="FILE_PATH", options=compat.path_options()
    )


def redraw(_: Any, context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


class OctaviewUnrealViewport(bpy.types.PropertyGroup):
    __annotations__ = properties_for(UnrealViewport)


class OctaviewUnrealCamera(bpy.types.PropertyGroup):
    __annotations__ = {
        "location": props.FloatVectorProperty(
            name="Location", description="In Unreal's axes and centimetres", subtype="XYZ", options=set()
        ),
        **{
            name: props.FloatProperty(name=name.title(), description="In degrees", options=set())
            for name in ("pitch", "yaw", "roll")
        },
        "fov": props.FloatProperty(
            name="Field of View",
            description="Horizontal, in degrees",
            default=90,
            min=0.1,
            max=179,
            options=set(),
        ),
        "ortho_width": props.FloatProperty(
            name="Ortho Width", description="In centimetres. 0 for a perspective camera", min=0, options=set()
        ),
    }


class OctaviewScreenSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        **properties_for(ProjectSettings),
        **properties_for(AnnotationSettings),
        "source": props.EnumProperty(
            name="Source",
            items=[
                ("SELECTION", "Selection", "The selected objects"),
                ("FILE", "File", "Points from a CSV file"),
                ("SCENE", "All", "Everything that renders"),
            ],
            options=set(),
        ),
        "points_file": path_property("File", "A CSV file with the columns name, x, y, z"),
        "span": props.EnumProperty(
            name="Frames",
            items=[
                ("CURRENT", "Current", "The current frame"),
                ("SCENE", "Scene Range", "From the scene's first frame to its last"),
                ("CUSTOM", "Custom", "A range of your own"),
            ],
            options=set(),
        ),
        "first": props.IntProperty(name="First", description="The first frame", default=1, options=set()),
        "last": props.IntProperty(name="Last", description="The last frame", default=250, options=set()),
        "format": format_property(POSITION_FORMATS, options=set()),
        "background": path_property(
            "Background", "An image to draw on, with #### for the frame in a sequence. Leave empty to render"
        ),
        "overlay": props.BoolProperty(
            name="Overlay",
            description="Show the positions live in the viewport",
            update=redraw,
            options=set(),
        ),
        "use_viewport": props.BoolProperty(
            name="Unreal Viewport",
            description="Give pixels as an Unreal window would, in place of the render's",
            update=redraw,
            options=set(),
        ),
        "viewport": props.PointerProperty(type=OctaviewUnrealViewport),
        "unreal_camera": props.PointerProperty(type=OctaviewUnrealCamera),
    }


CLASSES = (OctaviewUnrealViewport, OctaviewUnrealCamera, OctaviewScreenSettings)


@dataclass
class LastResult:
    heading: str = ""
    rows: list[tuple[str, ...]] = field(default_factory=list)
    more: int = 0
    picture: Path | None = None


last = LastResult()


def panel_viewport(panel: Any) -> UnrealViewport | None:
    return UnrealViewport(**values_of(panel.viewport, UnrealViewport)) if panel.use_viewport else None


def panel_frames(panel: Any) -> str | None:
    return {"CURRENT": None, "SCENE": "all", "CUSTOM": f"{panel.first}-{panel.last}"}[panel.span]


def file_path(text: str) -> Path | None:
    """A path as Blender's fields hold it."""
    if text.startswith("//") and not bpy.data.filepath:
        raise OctaviewError(
            f"'{text}' is relative to the .blend file. Save that first, or give a whole path."
        )
    return Path(bpy.path.abspath(text)).expanduser() if text else None


@bpy.app.handlers.persistent
def _forget(*_: Any) -> None:
    vars(last).update(vars(LastResult()))


def register() -> None:
    scene: Any = bpy.types.Scene
    scene.octaview_screen = props.PointerProperty(type=OctaviewScreenSettings)
    bpy.app.handlers.load_post.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_forget)
    delattr(bpy.types.Scene, "octaview_screen")
