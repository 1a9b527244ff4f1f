"""The panel's settings, which are saved with the scene, and its last result, which is not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import bpy
from bpy import props
from bpy.types import Scene

from ...api.path_fields import path_property
from ...api.screen.track import ShortTable
from ...formats.screen_settings import (
    COMPOSITING_FORMATS,
    POSITION_FORMATS,
    AnnotationSettings,
    PointKind,
    PositionFormat,
    ProjectSettings,
    UnrealViewport,
)
from ..context import viewports
from ..handlers import Handlers, add_handlers, remove_handlers
from ..properties import properties_for, title, values_of

_SCENE_PROPERTY = "octaview_screen"
_ACRONYMS = ("json", "csv", "coco", "yolo", "fbx")


def format_property(formats: Mapping[str, str], **details: Any) -> object:
    items = [
        (name, name.upper() if name in _ACRONYMS else title(name).replace("-", " "), meaning)
        for name, meaning in formats.items()
    ]
    return props.EnumProperty(name="Format", items=items, **details)


def redraw(_group: object = None, _context: object = None) -> None:
    for area in viewports():
        area.tag_redraw()


def _show_default_span(panel: "OctaviewScreenSettings", _context: object) -> None:
    if panel.format in COMPOSITING_FORMATS and not panel.is_property_set("span"):
        panel.span = "SCENE"


class OctaviewUnrealViewport(bpy.types.PropertyGroup):
    __annotations__ = properties_for(UnrealViewport)
    if TYPE_CHECKING:  # Blender would take these for properties
        split_screen: str
        player: int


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
    if TYPE_CHECKING:
        location: Sequence[float]
        pitch: float
        yaw: float
        roll: float
        fov: float
        ortho_width: float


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
        "format": format_property(POSITION_FORMATS, update=_show_default_span, options=set()),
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
    if TYPE_CHECKING:
        points: PointKind
        visibility: bool
        source: Literal["SELECTION", "FILE", "SCENE"]
        points_file: str
        span: Literal["CURRENT", "SCENE", "CUSTOM"]
        first: int
        last: int
        format: PositionFormat
        background: str
        overlay: bool
        use_viewport: bool
        viewport: OctaviewUnrealViewport
        unreal_camera: OctaviewUnrealCamera


CLASSES = (OctaviewUnrealViewport, OctaviewUnrealCamera, OctaviewScreenSettings)


@dataclass
class LastResult:
    table: ShortTable | None = None
    picture: Path | None = None


last = LastResult()


def screen_panel(scene: Scene) -> OctaviewScreenSettings:
    return getattr(scene, _SCENE_PROPERTY)


def panel_viewport(panel: OctaviewScreenSettings) -> UnrealViewport | None:
    return UnrealViewport(**values_of(panel.viewport, UnrealViewport)) if panel.use_viewport else None


def panel_frames(scene: Scene) -> str | None:
    """None until the user has chosen, so that each format has its own default."""
    panel = screen_panel(scene)
    current = str(scene.frame_current) if panel.is_property_set("span") else None
    return {"CURRENT": current, "SCENE": "all", "CUSTOM": f"{panel.first}-{panel.last}"}[panel.span]


def _forget(*_: object) -> None:
    last.table = last.picture = None


_HANDLERS: Handlers = {"load_post": _forget}


def register() -> None:
    setattr(Scene, _SCENE_PROPERTY, props.PointerProperty(type=OctaviewScreenSettings))
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    delattr(Scene, _SCENE_PROPERTY)
