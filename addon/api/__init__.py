"""What scripts call. Everything here runs inside Blender."""

from .baking import bake, bake_steps
from .cameras import CameraTrack, camera_from_unreal, export_camera
from .exporting import export
from .impostor import Impostor
from .library import bake_library
from .placing import add_impostor, swap, unswap
from .quality import check, check_steps
from .screen import ProjectJob, project
from .track import Track

__all__ = [
    "CameraTrack",
    "Impostor",
    "ProjectJob",
    "Track",
    "add_impostor",
    "bake",
    "bake_library",
    "bake_steps",
    "camera_from_unreal",
    "check",
    "check_steps",
    "export",
    "export_camera",
    "project",
    "swap",
    "unswap",
]
