"""Blender cameras as views of the core, and back."""

import math
from fractions import Fraction
from typing import Literal

import numpy as np
from bpy.types import Camera, EnumProperty, Object, Scene
from mathutils import Matrix

from ...core.camera.axes import blender_pose
from ...core.camera.panorama import Equirectangular, EquisolidFisheye, Fisheye, Panorama, PolynomialFisheye
from ...core.camera.view import View
from ...core.camera.viewports import Rect
from ...errors import OctaviewError, nearest_hint
from ..typed import expect, present
from .members import scene_objects

_NEAREST_CLIP = 1e-6
_FARTHEST_CLIP = 1e6  # stands in for infinity


def render_size(scene: Scene) -> tuple[int, int]:
    render = scene.render
    width, height = (
        n * render.resolution_percentage // 100 for n in (render.resolution_x, render.resolution_y)
    )
    if not width or not height:
        raise OctaviewError(f"The render is {width} x {height} pixels. Raise the resolution percentage.")
    return width, height


def find_camera(scene: Scene, chosen: Object | str | None) -> Object | None:
    """A camera from itself or its name, or None for the scene's own, of which there must be one."""
    if isinstance(chosen, str):
        cameras = {obj.name: obj for obj in scene_objects(scene) if obj.type == "CAMERA"}
        if chosen not in cameras:
            raise OctaviewError(
                f"Scene '{scene.name}' has no camera '{chosen}'. {nearest_hint(chosen, cameras)}"
            )
        return cameras[chosen]
    if not (chosen or scene.camera or any(marker.camera for marker in scene.timeline_markers)):
        require_camera(scene, None)
    return chosen


def require_camera(scene: Scene, camera: Object | None) -> Object:
    if camera is None:
        raise OctaviewError(f"Scene '{scene.name}' has no active camera. Add one, or make one active.")
    if camera.type != "CAMERA":
        raise OctaviewError(f"'{camera.name}' is not a camera. Make a camera the active one.")
    return camera


def unit_scale(scene: Scene) -> float:
    """Metres in one scene unit."""
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def frame_rate(scene: Scene) -> Fraction:
    """Exact, as the base was typed: 24 over 1.001 is 24000/1001."""
    return scene.render.fps / Fraction(str(np.float32(scene.render.fps_base)))


def focus_distance(camera: Object) -> float:
    """Of an evaluated camera, along its view axis, as a render works it out."""
    focus = present(expect(camera.data, Camera).dof)
    if not (target := focus.focus_object):
        return focus.focus_distance
    bone = target.pose.bones.get(focus.focus_subtarget) if target.pose else None
    place = target.matrix_world @ bone.head if bone else target.matrix_world.translation
    matrix = np.array(camera.matrix_world)
    return float(abs((np.array(place) - matrix[:3, 3]) @ matrix[:3, 2]) / np.linalg.norm(matrix[:3, 2]))


def camera_view(camera: Object | None, scene: Scene) -> View | Panorama:
    """What a camera object shows in the scene's whole frame. For animation, pass an evaluated object."""
    camera = require_camera(scene, camera)
    data, size, matrix = expect(camera.data, Camera), render_size(scene), np.array(camera.matrix_world, float)
    pixel_aspect = (scene.render.pixel_aspect_x, scene.render.pixel_aspect_y)
    if data.type not in ("PERSP", "ORTHO", "PANO"):
        raise _unsupported(camera, "type")
    try:
        if data.type == "PANO":
            return _panorama(camera, matrix, size, pixel_aspect)
        return View.from_blender(
            matrix,
            size,
            lens=data.lens,
            sensor=(data.sensor_width, data.sensor_height),
            sensor_fit=data.sensor_fit,
            shift=(data.shift_x, data.shift_y),
            pixel_aspect=pixel_aspect,
            ortho_scale=data.ortho_scale if data.type == "ORTHO" else None,
            clip=(data.clip_start, data.clip_end),
        )
    except ValueError as error:
        raise OctaviewError(f"Camera '{camera.name}' shows nothing: {error}. Correct that.") from error


def set_camera(camera: Object, scene: Scene | None, view: View) -> None:
    """Make a camera object and the scene's resolution show a view of Blender's world.

    With no scene, only the camera is set. Blender cannot clip behind a camera, so where an
    orthographic view does, the camera moves back.
    """
    _place_camera(camera, view)
    if scene is None:
        return
    render = scene.render
    render.resolution_x, render.resolution_y = view.size
    render.resolution_percentage = 100
    render.use_border = False
    tallness = abs(view.focal[0] / view.focal[1])
    render.pixel_aspect_x, render.pixel_aspect_y = max(1, 1 / tallness), max(1, tallness)


def _place_camera(camera: Object, view: View) -> None:
    data, (zoom_x, zoom_y) = expect(camera.data, Camera), view.scale
    retreat = 0.0 if view.perspective else max(0.0, _NEAREST_CLIP - view.near)
    matrix = np.eye(4)
    matrix[:3, :3] = np.linalg.inv(view.axes * [[1], [1], [-1]])
    matrix[:3, 3] = np.array(view.eye) - retreat * np.array(view.forward)
    camera.matrix_world = Matrix(matrix.tolist())
    data.type = "PERSP" if view.perspective else "ORTHO"
    data.sensor_fit = "HORIZONTAL"
    if view.perspective:
        data.sensor_width = max(data.sensor_width, 2 / zoom_x)  # no lens is shorter than 1 mm
        data.lens = data.sensor_width * zoom_x / 2
    else:
        data.ortho_scale = 2 / zoom_x
    data.shift_x, data.shift_y = view.offset[0] / 2, view.offset[1] / 2 * zoom_x / zoom_y
    data.clip_start = view.near + retreat
    data.clip_end = _FARTHEST_CLIP if math.isinf(view.far) else view.far + retreat


def _panorama(
    camera: Object, matrix: np.ndarray, size: tuple[int, int], pixel_aspect: tuple[float, float]
) -> Panorama:
    data, (width, height) = expect(camera.data, Camera), size
    lens_rect = Rect(-data.shift_x * width, data.shift_y * height, width, height)
    shape = np.multiply(size, pixel_aspect)
    fitted = {"AUTO": shape.max(), "HORIZONTAL": shape[0], "VERTICAL": shape[1]}[data.sensor_fit]
    millimetres = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    sensor = tuple(shape * millimetres / fitted)
    limit = min(data.fisheye_fov / 2, math.pi)
    lens: Equirectangular | Fisheye
    if data.panorama_type == "EQUIRECTANGULAR":
        turn = data.shift_x * (data.longitude_max - data.longitude_min)  # a sideways shift wraps around
        longitude = (data.longitude_min + turn, data.longitude_max + turn)
        lens, lens_rect = (
            Equirectangular(longitude, (data.latitude_min, data.latitude_max)),
            lens_rect._replace(x=0),
        )
    elif data.panorama_type == "FISHEYE_EQUIDISTANT":
        lens = Fisheye((data.fisheye_fov, data.fisheye_fov), limit)
    elif data.panorama_type == "FISHEYE_EQUISOLID":
        lens = EquisolidFisheye(sensor, limit, data.fisheye_lens)
    elif data.panorama_type == "FISHEYE_LENS_POLYNOMIAL":
        terms = tuple(getattr(data, f"fisheye_polynomial_k{power}") for power in range(5))
        # Cycles negates the polynomial, so a rising one turns the picture half round.
        lens = PolynomialFisheye((-sensor[0], -sensor[1]) if terms[1] > 0 else sensor, limit, terms)
    else:
        raise _unsupported(camera, "panorama_type")
    eye, axes = blender_pose(matrix)
    return Panorama(eye, axes, lens, data.clip_start, data.clip_end, lens_rect, Rect(0, 0, width, height))


def _unsupported(camera: Object, setting: Literal["type", "panorama_type"]) -> OctaviewError:
    kind = (
        expect(Camera.bl_rna.properties[setting], EnumProperty).enum_items[getattr(camera.data, setting)].name
    )
    return OctaviewError(
        f"Camera '{camera.name}' is of the type '{kind}', which Octaview cannot project through. "
        "Use a perspective, orthographic, equirectangular or fisheye camera."
    )
