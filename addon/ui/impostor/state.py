"""The panel's settings and its last bake, which are saved with the scene."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy import props

from ...blender.compat import path_options
from ...blender.impostor.moved_projects import DEFAULT_FOLDER
from ...settings.bake import BakeSettings
from ..properties import assign, properties_for, values_of
from ..screen.state import file_path

PLACES = [
    ("NONE", "Nowhere", "Only write the files", 0),
    ("BESIDE", "Beside the Source", "Add the impostor to the scene, next to what was baked", 1),
    ("IN_PLACE", "At the Source", "Add the impostor to the scene, exactly where what was baked stands", 2),
]
_previews: list[Any] = []


class OctaviewLastBake(bpy.types.PropertyGroup):
    __annotations__ = {
        "sidecar": props.StringProperty(),
        "albedo": props.StringProperty(),
        "blend": props.StringProperty(),  # where this file was then, for `locations.follow`
        "notes": props.StringProperty(),  # a sentence on each line
        "recipe": props.StringProperty(),  # JSON: the settings, and the names of the objects
        "summary": props.StringProperty(),  # JSON: what the panel says of it, by label
        "radius": props.FloatProperty(),
        "frame_texels": props.FloatProperty(),
    }


class OctaviewBakeSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        **properties_for(BakeSettings),
        "frame": properties_for(BakeSettings, "HIDDEN")["frame"],
        "use_frame": props.BoolProperty(
            name="Fixed Frame",
            description="Bake a chosen frame of the animation, in place of the current one",
            options=set(),
        ),
        "directory": props.StringProperty(
            name="Folder",
            description="Where each impostor gets a folder. Leave empty for 'impostors' beside the .blend "
            "file, or in your home folder while that is unsaved",
            subtype="DIR_PATH",
            options=path_options(),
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
        "last": props.PointerProperty(type=OctaviewLastBake),
    }


CLASSES = (OctaviewLastBake, OctaviewBakeSettings)


def panel_values(panel: Any) -> dict[str, Any]:
    return {**values_of(panel, BakeSettings), "frame": panel.frame if panel.use_frame else None}


def panel_settings(scene: Any) -> BakeSettings:
    return BakeSettings.from_values(panel_values(scene.octaview_bake))


def set_panel(panel: Any, settings: BakeSettings) -> None:
    panel.use_frame = settings.frame is not None
    assign(panel, settings if panel.use_frame else replace(settings, frame=panel.frame))


def output_folder(text: str) -> Path:
    home = Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home()
    return file_path(text) or home / DEFAULT_FOLDER


def atlas_icon(path: str) -> int:
    (previews,) = _previews
    return (previews.get(path) or previews.load(path, path, "IMAGE", True)).icon_id


def forget_icons() -> None:
    _previews[0].clear()


def register() -> None:
    scene: Any = bpy.types.Scene
    scene.octaview_bake = props.PointerProperty(type=OctaviewBakeSettings)
    _previews.append(bpy.utils.previews.new())


def unregister() -> None:
    bpy.utils.previews.remove(_previews.pop())
    delattr(bpy.types.Scene, "octaview_bake")
