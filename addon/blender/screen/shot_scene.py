"""A replica of the user's scene that renders the picture of a shot."""

import bpy
from bpy.types import Camera

from ...core.camera.panorama import Panorama
from ...core.screen.positions import Shot
from ..properties import copy_settings
from ..scene.cameras import set_camera
from ..scene.reader import EvaluatedFrame, SceneReader
from ..scene.replica import Replica
from ..scratch import Scratch
from ..typed import expect, present, untyped

_PICTURE_SETTINGS = (
    *("resolution_x", "resolution_y", "resolution_percentage", "pixel_aspect_x", "pixel_aspect_y"),
    *("use_border", "use_crop_to_border", "border_min_x", "border_max_x", "border_min_y", "border_max_y"),
)


class ShotScene:
    """An Unreal viewport is rendered without its bars. With `sharp`, there is no depth of field."""

    def __init__(self, scratch: Scratch, reader: SceneReader, *, sharp: bool = False) -> None:
        self.replica, self.sharp = Replica(scratch, reader), sharp
        scene = self.replica.scene
        for name in _PICTURE_SETTINGS:
            setattr(scene.render, name, getattr(reader.scene.render, name))
        # An object's own transform cannot shear, but the one between it and a parent can.
        present(scene.camera).parent = scratch.own(bpy.data.objects.new(".Octaview", None))

    def aim(self, evaluated: EvaluatedFrame, shot: Shot) -> None:
        scene = self.replica.scene
        camera, source = present(scene.camera), present(evaluated.camera)
        if shot.in_unreal and not isinstance(shot.view, Panorama):
            set_camera(camera, scene, shot.view)
            return
        lens, source_lens = expect(camera.data, Camera), expect(source.data, Camera)
        dof, source_dof = present(lens.dof), present(source_lens.dof)
        camera.matrix_parent_inverse = source.matrix_world
        copy_settings(source_lens, lens)
        copy_settings(source_dof, dof)
        dof.use_dof &= not self.sharp
        if focus := source_dof.focus_object:
            offset = focus.matrix_world.translation - source.matrix_world.translation
            dof.focus_distance = abs(offset.dot(untyped(source.matrix_world).col[2].xyz.normalized()))
