"""The names of `octaview.api`."""

from .diagnosis import Diagnosis, doctor
from .impostor.baking import bake, bake_steps
from .impostor.checking import check, check_steps
from .impostor.distance_swap import swap, unswap
from .impostor.exporting import export
from .impostor.handle import Impostor, ImpostorSet
from .impostor.library import bake_library, sprite_library
from .impostor.live_swaps import Swap, swaps
from .impostor.placing import add_impostor
from .impostor.sprites import SpriteSheet, actions, sprite_steps, sprites
from .screen.cameras import CameraTrack, camera_from_unreal, export_camera
from .screen.datasets import Dataset, DatasetJob, dataset
from .screen.projecting import ProjectJob, project
from .screen.track import Track

__all__ = [
    "CameraTrack",
    "Dataset",
    "DatasetJob",
    "Diagnosis",
    "Impostor",
    "ImpostorSet",
    "ProjectJob",
    "SpriteSheet",
    "Swap",
    "Track",
    "actions",
    "add_impostor",
    "bake",
    "bake_library",
    "bake_steps",
    "camera_from_unreal",
    "check",
    "check_steps",
    "dataset",
    "doctor",
    "export",
    "export_camera",
    "project",
    "sprite_library",
    "sprite_steps",
    "sprites",
    "swap",
    "swaps",
    "unswap",
]
