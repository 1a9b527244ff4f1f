"""The panel's settings and its last bake, which are saved with the scene."""

from typing import Any

import bpy
from bpy import props

from ...formats.bake_settings import BakeSettings
from ..properties import properties_for


class OctaviewBakeSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        **properties_for(BakeSettings),
        "directory": props.StringProperty(
            name="Folder",
            description="Where each impostor gets a folder. Leave empty for 'impostors' beside the .blend "
            "file, or in your home folder while that is unsaved",
            subtype="DIR_PATH",
        ),
        "last_sidecar": props.StringProperty(options={"HIDDEN"}),
        "last_summary": props.StringProperty(options={"HIDDEN"}),
    }


CLASSES = (OctaviewBakeSettings,)


def register() -> None:
    scene: Any = bpy.types.Scene
    scene.octaview_bake = props.PointerProperty(type=OctaviewBakeSettings)


def unregister() -> None:
    delattr(bpy.types.Scene, "octaview_bake")
