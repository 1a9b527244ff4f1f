"""A sequence of cameras as an FBX, from stand-ins that Blender's own exporter writes."""

from types import SimpleNamespace

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.camera.axes import FLIP_Y, rotator_to_axes
from ...formats.screen.camera_fbx import add_sequence
from ...formats.screen.sequence import CameraSequence, SequenceCamera
from ..fbx_files import write_fbx
from ..scratch import Scratch
from ..silence import quiet
from ..typed import present


def sequence_fbx(sequence: CameraSequence, like: Scene) -> bytes:
    """The operator is passed over: its add-on may be switched off, and it works on the user's own context."""
    from io_scene_fbx import export_fbx_bin, parse_fbx  # type: ignore[import-not-found]

    with Scratch() as scratch:
        scene, path = scratch.scene(like), scratch.folder / "camera.fbx"
        render = scene.render
        render.resolution_x, render.resolution_y = sequence.size
        render.pixel_aspect_x, render.pixel_aspect_y = like.render.pixel_aspect_x, like.render.pixel_aspect_y
        cameras = [_stand_in(scratch, camera) for camera in sequence.cameras]
        with quiet():
            # In Unreal's own unit and import axes, so that it converts nothing and no camera has a scale.
            export_fbx_bin.save_single(
                SimpleNamespace(report=print),
                scene,
                None,
                str(path),
                global_scale=0.01,
                axis_up="Z",
                axis_forward="Y",
                context_objects=cameras,
                object_types={"CAMERA"},
                bake_anim=False,
            )
        root, version = parse_fbx.parse(path)
        add_sequence(root, sequence, [(obj.name, present(obj.data).name) for obj in cameras])
        write_fbx(path, root, version)
        return path.read_bytes()


def _stand_in(scratch: Scratch, camera: SequenceCamera) -> Object:
    """At its first key, with a centimetre for a unit."""
    data = scratch.own(bpy.data.cameras.new(".Octaview FBX"))
    data.sensor_fit, (data.sensor_width, data.sensor_height) = "HORIZONTAL", camera.filmback
    data.lens, (data.clip_start, data.clip_end) = camera.focal_lengths[0], camera.clip
    data.shift_x = camera.off_center[0] / 2
    data.shift_y = camera.off_center[1] / 2 * camera.filmback[1] / camera.filmback[0]
    if camera.ortho_width:
        data.type, data.ortho_scale = "ORTHO", camera.ortho_width
    if data.dof:
        data.dof.use_dof, data.dof.focus_distance = any(camera.f_stops.values()), camera.focus_distances[0]
    axes = rotator_to_axes(camera.rotations[0]) * FLIP_Y * [[1], [1], [-1]]
    obj = scratch.own(bpy.data.objects.new(data.name, data))
    obj.matrix_world = Matrix.LocRotScale(
        (camera.locations[0] * FLIP_Y).tolist(), Matrix(axes.T.tolist()), None
    )
    return obj
