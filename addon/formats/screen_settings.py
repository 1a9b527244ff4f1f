"""The settings of `project` and `camera`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..errors import UsageError
from ..settings.declaration import LAST_FRAME, Settings, setting

if TYPE_CHECKING:  # the launcher imports this module, perhaps without numpy
    from ..core.camera.clip_space import Api, Vectors
    from ..core.camera.viewports import SplitScreen
    from ..core.screen.positions import Coords

PositionFormat = Literal["table", "json", "csv", "coco", "yolo", "after-effects", "nuke", "fusion"]
CameraFormat = Literal["unreal", "opencv", "matrices", "fbx"]
PointKind = Literal["origins", "centers", "vertices", "bones", "instances", "corners", "pins"]
DecimalMark = Literal["auto", "point", "comma"]

# A .blend stores the place of a format in these, so new ones go last.
POSITION_FORMATS = {
    "table": "Aligned text, for reading",
    "json": "Every value, for scripts",
    "csv": "One row for each point and frame, for spreadsheets",
    "coco": "Boxes as a COCO detection data set",
    "yolo": "Boxes as YOLO labels, one file for each frame",
    "after-effects": "Points or corner pins as keyframe data, to paste onto layers",
    "nuke": "Points as a Tracker, or corner pins as CornerPin nodes",
    "fusion": "Points or corner pins as tools, for Fusion and DaVinci Resolve",
}
CAMERA_FORMATS = {
    "unreal": "Location, rotator, field of view and filmback",
    "opencv": "K, R and t",
    "matrices": "View and projection matrices",
    "fbx": "A baked camera with its lens, focus and cuts, for Unreal's Sequencer",
}
COMPOSITING_FORMATS = ("after-effects", "nuke", "fusion")
# What each format's file holds, and the suffixes that say so. The first is the usual one.
FILE_CONTENTS = {
    "table": ("a table", ".txt", ".table"),
    "json": ("JSON", ".json"),
    "csv": ("CSV", ".csv"),
    "coco": ("COCO's JSON", ".json", ".coco"),
    "yolo": ("YOLO labels", ".txt", ".yolo"),
    "after-effects": ("After Effects' keyframe data", ".txt"),
    "nuke": ("a Nuke script", ".nk"),
    "fusion": ("Fusion's tools", ".setting"),
    **dict.fromkeys(("unreal", "opencv", "matrices"), ("JSON", ".json")),
    "fbx": ("FBX", ".fbx"),
}
KINDS_WITH_BOXES = ("origins", "centers", "instances")

_SPLIT_SCREEN_LOOKS = {
    "none": "One player",
    "two-horizontal": "One above the other",
    "two-vertical": "Side by side",
    "three-favor-top": "One above two",
    "three-favor-bottom": "Two above one",
    "three-vertical": "Three columns",
    "three-horizontal": "Three rows",
    "four-grid": "Two by two",
    "four-vertical": "Four columns",
    "four-horizontal": "Four rows",
}


@dataclass(frozen=True)
class ProjectSettings(Settings):
    points: PointKind = setting(
        "origins",
        "Points",
        "What to project",
        choices={
            "origins": "Each object's origin and box",
            "centers": "The centre of each object's bounds, and its box",
            "vertices": "Every vertex, after modifiers",
            "bones": "The head and tail of every bone",
            "instances": "The origin and box of every instance",
            "corners": "The eight corners of each object's 3D box",
            "pins": "Corner pins: the four corners of each flat mesh, or four empties",
        },
    )
    pin_order: Literal["upright", "own"] = setting(
        "upright",
        "Corner Order",
        "Which corner of a pin is the upper left, for the whole shot",
        choices={
            "upright": "So that a picture stands upright where the camera first sees the pin",
            "own": "As a mesh's UV map lays a picture on it; empties clockwise from the upper left",
        },
    )
    group: Literal["auto", "none", "parents", "collections"] = setting(
        "auto",
        "Group",
        "What makes one row and one box",
        choices={
            "auto": "Each object; in COCO and YOLO, a parent that is chosen or has a category is one",
            "none": "Each object",
            "parents": "Each topmost parent, with its children",
            "collections": "Each collection",
        },
    )
    coords: Coords = setting(
        "unreal",
        "Coordinates",
        "Where pixels are counted from",
        choices={
            "unreal": "From the top-left corner, y down",
            "blender": "From the bottom-left corner, y up",
            "opencv": "From the centre of the top-left pixel, y down",
            "ndc": "From -1 to 1, y up",
        },
    )
    visibility: bool = setting(
        False,
        "Visibility",
        "Measure the unhidden share of each object, and whether each point is hidden. "
        "COCO and YOLO do so unasked",
    )
    renderer: Literal["auto", "raster", "cycles"] = setting(
        "auto",
        "Renderer",
        "What measures visibility",
        choices={
            "auto": "The rasteriser where it can, and else Cycles",
            "raster": "Fast, and needs a graphics driver",
            "cycles": "Any material and camera",
        },
    )
    indicators: bool = setting(
        False, "Edge Indicators", "Give the position and angle of an arrow for each point that is off screen"
    )
    frame_offset: int = setting(
        0,
        "Frame Offset",
        "Added to the frame numbers for After Effects and Fusion, which start at 0, and for Nuke",
        limits=(-LAST_FRAME, LAST_FRAME),
    )
    points_space: Literal["blender", "unreal"] = setting(
        "blender",
        "Space",
        "The coordinates in a points file",
        choices={"blender": "Blender's axes, in scene units", "unreal": "Unreal's axes, in centimetres"},
    )
    decimal: DecimalMark = setting(
        "auto",
        "Decimal Mark",
        "The decimal mark in a points file",
        choices={"auto": "Whichever the numbers show", "point": "As in 1.5", "comma": "As in 1,5"},
    )


@dataclass(frozen=True)
class AnnotationSettings(Settings):
    names: bool = setting(True, "Names", "Label points with their names")
    numbers: bool = setting(True, "Coordinates", "Label points with their coordinates")
    boxes: bool = setting(True, "Boxes", "Draw 2D boxes")
    arrows: bool = setting(True, "Edge Arrows", "Draw an arrow towards each point that is off screen")
    render: Literal["preview", "final"] = setting(
        "preview",
        "Render",
        "How the picture under the annotation is rendered",
        choices={
            "preview": "Few samples; needs no graphics card",
            "final": "The scene's own engine and samples",
        },
    )


@dataclass(frozen=True)
class UnrealLayout(Settings):
    aspect: Literal["constrained", "y", "x", "major"] = setting(
        "constrained",
        "Aspect",
        "What Unreal does where the viewport's shape differs from the camera's",
        choices={
            "constrained": "Constrain Aspect Ratio: add black bars",
            "y": "Maintain Y-Axis FOV",
            "x": "Maintain X-Axis FOV",
            "major": "Maintain Major Axis FOV",
        },
    )
    split_screen: SplitScreen = setting(
        "none",
        "Split Screen",
        "How players share the window",
        choices=_SPLIT_SCREEN_LOOKS,
    )
    player: int = setting(1, "Player", "Whose part of a split screen the camera fills", limits=(1, 4))
    viewport_relative: bool = setting(
        False, "Viewport Relative", "Count pixels from the corner of the player's own picture"
    )

    def __post_init__(self) -> None:
        from ..core.camera.viewports import SPLIT_SCREENS

        super().__post_init__()
        if self.player > len(SPLIT_SCREENS[self.split_screen]):
            raise UsageError(
                f"The split screen '{self.split_screen}' has no player {self.player}. "
                "Choose another layout or player."
            )


@dataclass(frozen=True)
class UnrealViewport(UnrealLayout):
    width: int = setting(1920, "Width", "The width of the game's window in pixels", limits=(4, 65536))
    height: int = setting(1080, "Height", "The height of the game's window in pixels", limits=(4, 65536))


@dataclass(frozen=True)
class MatrixSettings(Settings):
    api: Api = setting(
        "opengl",
        "API",
        "Whose conventions the matrices follow",
        choices={
            "opengl": "Depth from -1 to 1, as in WebGL too",
            "direct3d": "Depth from 0 to 1, as in Metal and WebGPU too",
            "vulkan": "Depth from 0 to 1, y down",
            "unreal": "Reversed depth, for Unreal's axes and centimetres",
        },
    )
    vectors: Vectors = setting(
        "column",
        "Vectors",
        "Which side of a matrix the vector stands on",
        choices={"column": "matrix @ point", "row": "point @ matrix, as Unreal and Direct3D write it"},
    )
