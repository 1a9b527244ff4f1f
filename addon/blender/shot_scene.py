"""A replica of the user's scene that renders the picture of a shot."""

from contextlib import suppress
from typing import Any

import bpy

from ..core.panorama import Panorama
from ..core.positions import Shot
from .camera import set_camera
from .evaluation import Scratch
from .scene.reader import EvaluatedFrame, SceneReader
from .scene.replica import Replica

_PICTURE_SETTINGS = (
    *("resolution_x", "resolution_y", "resolution_percentage", "pixel_aspect_x", "pixel_aspect_y"),
    *("use_border", "use_crop_to_border", "border_min_x", "border_max_x", "border_min_y", "border_max_y"),
)


class ShotScene:
    """An Unreal viewport is rendered without its bars. With `sharp`, there is no depth of field."""

    def __init__(self, scratch: Scratch, reader: SceneReader, *, sharp: bool = False) -> None:
        self.replica, self._sharp = Replica(scratch, reader), sharp
        scene = self.replica.scene
        for name in _PICTURE_SETTINGS:
            setattr(scene.render, name, getattr(reader.scene.render, name))
        # An object's own transform cannot shear, but the one between it and a parent can.
        scene.camera.parent = scratch.own(bpy.data.objects.new(".Octaview", None))

    def aim(self, evaluated: EvaluatedFrame, shot: Shot) -> None:
        scene, source = self.replica.scene, evaluated.camera
        if shot.in_unreal and not isinstance(shot.view, Panorama):
            set_camera(scene.camera, scene, shot.view)
            return
        lens = scene.camera.data
        scene.camera.matrix_parent_inverse = source.matrix_world
        copy_settings(source.data, lens)
        copy_settings(source.data.dof, lens.dof)
        lens.dof.use_dof &= not self._sharp
        if focus := source.data.dof.focus_object:
            offset = focus.matrix_world.translation - source.matrix_world.translation
            lens.dof.focus_distance = abs(offset.dot(source.matrix_world.col[2].xyz.normalized()))


def copy_settings(source: Any, target: Any, *left_out: str) -> None:
    """Every plain property, but those that all data-blocks have."""
    skipped = {*left_out, *bpy.types.ID.bl_rna.properties.keys()}
    for declared in source.bl_rna.properties:
        name = declared.identifier
        if not (declared.is_readonly or declared.type in ("POINTER", "COLLECTION") or name in skipped):
            # Some choices exist only while another setting has a certain value, and then do not matter.
            with suppress(TypeError):
                if getattr(target, name) != getattr(source, name):
                    setattr(target, name, getattr(source, name))
