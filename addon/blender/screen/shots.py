"""The image that a camera renders, or that an Unreal viewport would show of it."""

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import ArrayLike

from ...core.camera.lenses import UNREAL_NEAR, Axis
from ...core.camera.panorama import Panorama
from ...core.camera.unreal_camera import UnrealCamera
from ...core.camera.view import View
from ...core.camera.viewports import Rect, split_screen
from ...core.screen.positions import Shot
from ...errors import OctaviewError
from ...formats.screen_settings import UnrealViewport
from ..scene.cameras import camera_view, render_size, unit_scale
from ..typed import present


def camera_shot(camera: Object | None, scene: Scene, viewport: UnrealViewport | None = None) -> Shot:
    """The image that the camera renders, border included, or else what an Unreal viewport shows."""
    view = camera_view(camera, scene)  # which refuses None
    name = present(camera).name
    if viewport is not None:
        return _in_unreal(name, view, unit_scale(scene), viewport)
    if not scene.render.use_border:
        return Shot(name, view, render_size(scene))
    border = border_rect(scene)
    if scene.render.use_crop_to_border:
        return Shot(name, view.cropped(border).viewport_relative(), (int(border.width), int(border.height)))
    return Shot(name, view.cropped(border), render_size(scene))


def border_rect(scene: Scene) -> Rect:
    """The pixels of the whole image that are rendered."""
    render, (width, height) = scene.render, render_size(scene)
    if not render.use_border:
        return Rect(0, 0, width, height)
    # Single precision, then truncation, as the renderer does it.
    shares = np.array([render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y])
    left, right, bottom, top = (
        (shares * (width, width, height, height)).astype(np.float32).astype(int).tolist()
    )
    if right <= left or top <= bottom:
        raise OctaviewError("The render region holds no pixel. Enlarge it, or switch it off.")
    return Rect(left, height - top, right - left, top - bottom)


def flat_view(name: str, view: View | Panorama) -> View:
    if not isinstance(view, View):
        raise OctaviewError(
            f"Camera '{name}' is panoramic, which no matrix or Unreal camera describes. "
            "Use a perspective or orthographic camera."
        )
    return view


def unreal_camera(
    name: str, view: View | Panorama, scale: float, previous: ArrayLike | None = None
) -> UnrealCamera:
    """`previous` is the rotator of the frame before."""
    in_unreal = flat_view(name, view).to_unreal_world(unit_scale=scale)
    try:
        return UnrealCamera.from_view(in_unreal, previous_rotation=previous)
    except ValueError as error:
        raise OctaviewError(
            f"Camera '{name}' is mirrored or sheared by its own or a parent's scale, "
            "which Unreal cannot show. Make that scale even and positive."
        ) from error


def _in_unreal(name: str, view: View | Panorama, scale: float, viewport: UnrealViewport) -> Shot:
    camera = unreal_camera(name, view, scale)
    if camera.fov is not None:
        camera = replace(camera, near=UNREAL_NEAR, far=math.inf)
    size = (viewport.width, viewport.height)
    player = split_screen(size, viewport.split_screen)[viewport.player - 1]
    axis: Axis = "y" if viewport.aspect == "constrained" else viewport.aspect
    shown = camera.view(player, constrain_aspect=viewport.aspect == "constrained", axis=axis)
    shown = shown.to_blender_world(unit_scale=scale)
    if viewport.viewport_relative:
        shown, size = shown.viewport_relative(), shown.size
    return Shot(name, shown, size, in_unreal=True)
