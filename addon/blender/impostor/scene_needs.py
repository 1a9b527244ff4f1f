"""What impostors need of the scene that they stand in."""

import bpy
from bpy.types import Scene

from .bounces import raise_bounces
from .main_light import follow_main_light
from .shell import FLOOR_ATTRIBUTE


def prepare_scene(scene: Scene) -> None:
    raise_bounces(scene)
    shells = (mesh for mesh in bpy.data.meshes if mesh.users and FLOOR_ATTRIBUTE in mesh.attributes)
    follow_main_light(scene, has_impostors=any(shells))
