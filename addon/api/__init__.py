"""What scripts call. Everything here runs inside Blender."""

from .cameras import CameraTrack, camera_from_unreal, export_camera
from .impostor import Impostor, bake, bake_steps
from .screen import ProjectJob, project
from .track import Track

__all__ = [
    "CameraTrack",
    "Impostor",
    "ProjectJob",
    "Track",
    "bake",
    "bake_steps",
    "camera_from_unreal",
    "export_camera",
    "project",
]
