"""The panel's settings and its last bake, which are saved with the scene."""

from typing import TYPE_CHECKING

import bpy
import bpy.utils.previews
from bpy import props
from bpy.types import Scene

from ...api.impostor.last_bake import Placement
from ...api.path_fields import path_property
from ...settings.bake import PLAIN_GRID, PLAIN_SIZE, BakeSettings, Layout, Quality, Target
from ..properties import optional_property, properties_for, values_of
from .first_look import forget_first_look
from .motion import MotionGroup, assign_motion, motion_property, motion_values

PLACES = [
    ("NONE", "Nowhere", "Only write the files", 0),
    ("BESIDE", "Beside the Source", "Add the impostor to the scene, next to what was baked", 1),
    ("IN_PLACE", "At the Source", "Add the impostor to the scene, exactly where what was baked stands", 2),
]
_SCENE_PROPERTY = "octaview_bake"
_previews: list[bpy.utils.previews.ImagePreviewCollection] = []
# They count as left out until they are set.
_SIZES = {"grid": PLAIN_GRID, "size": PLAIN_SIZE}


def _use_size(panel: bpy.types.PropertyGroup, is_used: bool) -> None:
    for name in _SIZES:
        if is_used:
            setattr(panel, name, getattr(panel, name))
        else:
            panel.property_unset(name)


class OctaviewLastBake(bpy.types.PropertyGroup):
    """The API's LastBake, and what the panel says of it."""

    __annotations__ = {
        **{
            name: props.StringProperty()
            for name in ("sidecar", "albedo", "blend", "notes", "recipe", "summary", "verdict")
        },
        **{name: props.FloatProperty() for name in ("radius", "frame_texels")},
    }
    if TYPE_CHECKING:  # Blender would take these for properties
        sidecar: str
        albedo: str
        blend: str
        notes: str  # a sentence on each line
        recipe: str
        summary: str  # JSON: values by their label
        verdict: str  # JSON, or empty
        radius: float
        frame_texels: float


class OctaviewBakeSettings(MotionGroup):
    __annotations__ = {
        **properties_for(BakeSettings),
        "frame": properties_for(BakeSettings, "HIDDEN")["frame"],
        **{name: optional_property(BakeSettings.declared()[name], usual) for name, usual in _SIZES.items()},
        "motion": motion_property("STILL"),
        "use_size": props.BoolProperty(
            name="Custom Size",
            description="Choose the grid and the size yourself. Otherwise a fit sizes them to the model",
            get=lambda panel: any(map(panel.is_property_set, _SIZES)),
            set=_use_size,
            options=set(),
        ),
        "use_frame": props.BoolProperty(
            name="Fixed Frame",
            description="Bake a chosen frame of the animation, in place of the current one",
            options=set(),
        ),
        "directory": path_property(
            "Folder",
            "Where each impostor gets a folder. Leave empty for 'impostors' beside the .blend "
            "file, or in your home folder while that is unsaved",
            "DIR_PATH",
        ),
        "place": props.EnumProperty(
            name="Add",
            description="Where the impostor goes in the scene",
            items=PLACES,
            default="BESIDE",
            options=set(),
        ),
        "preview": props.BoolProperty(
            name="Preview Views",
            description="Show the bounding sphere of the selection, and a mark for each view direction",
            options=set(),
        ),
        "swap_distance": props.FloatProperty(
            name="Distance",
            description="From the camera, in scene units. With 0, where a pixel of the atlas shrinks "
            "to one of the render",
            min=0,
            subtype="DISTANCE",
            options=set(),
        ),
        "swap_cycles": props.BoolProperty(
            name="Cycles Renders",
            description="Swap in Cycles' final renders too, where impostors are slower than instanced meshes",
            options=set(),
        ),
        "preset_name": props.StringProperty(description="The preset that was last used or saved"),
        "preset_values": props.StringProperty(description="The settings as that preset left them, in JSON"),
        "last": props.PointerProperty(type=OctaviewLastBake),
    }
    if TYPE_CHECKING:
        layout: Layout
        grid: int
        size: int
        views: int
        elevation: float
        auto: bool
        quality: Quality
        target: set[Target]
        frame: int
        use_frame: bool
        use_size: bool
        directory: str
        place: Placement
        preview: bool
        swap_distance: float
        swap_cycles: bool
        preset_name: str
        preset_values: str
        last: OctaviewLastBake


CLASSES = (OctaviewLastBake, OctaviewBakeSettings)


def bake_panel(scene: Scene) -> OctaviewBakeSettings:
    return getattr(scene, _SCENE_PROPERTY)


def panel_values(panel: OctaviewBakeSettings) -> dict[str, object]:
    left_out = [name for name in _SIZES if not panel.is_property_set(name)]
    if not panel.use_frame or panel.motion != "STILL":
        left_out.append("frame")
    return {**values_of(panel, BakeSettings), **motion_values(panel), **dict.fromkeys(left_out)}


def panel_settings(scene: Scene) -> BakeSettings:
    return BakeSettings.from_values(panel_values(bake_panel(scene)))


def set_panel(panel: OctaviewBakeSettings, settings: BakeSettings) -> None:
    panel.use_frame = settings.frame is not None
    frame = panel.frame  # which stays as it is for settings without one
    assign_motion(panel, settings, "STILL")
    panel.frame = frame if settings.frame is None else settings.frame


def atlas_icon(path: str) -> int:
    (previews,) = _previews
    return (previews.get(path) or previews.load(path, path, "IMAGE", True)).icon_id


def forget_icons() -> None:
    _previews[0].clear()


def register() -> None:
    setattr(Scene, _SCENE_PROPERTY, props.PointerProperty(type=OctaviewBakeSettings))
    _previews.append(bpy.utils.previews.new())


def unregister() -> None:
    forget_first_look()
    bpy.utils.previews.remove(_previews.pop())
    delattr(Scene, _SCENE_PROPERTY)
