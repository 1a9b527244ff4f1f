"""What Unreal's and Blender's camera settings, or an orthographic box, mean for the projection."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .checks import require_positive
from .viewports import Rect

Axis = Literal["x", "y", "major"]
SensorFit = Literal["AUTO", "HORIZONTAL", "VERTICAL"]

UNREAL_NEAR = 10.0
UNREAL_ORTHO_FAR = 2097152.0


class Lens(NamedTuple):
    """A `View` without its place in the world and its rectangle."""

    scale: Sequence[float]
    offset: Sequence[float]
    clip: Sequence[float]  # near and far
    perspective: bool


def unreal_lens(
    rect: Rect,
    *,
    fov: float,
    aspect: float,
    constrain_aspect: bool,
    axis: Axis,
    ortho_width: float | None,
    off_center: Sequence[float],
    near: float | None,
    far: float | None,
) -> Lens:
    """For the viewport `rect`. The rest is as in `View.from_unreal`."""
    require_positive(aspect=aspect, width=rect.width, height=rect.height)
    if axis not in ("x", "y", "major"):
        raise ValueError(f"axis must be 'x', 'y' or 'major', not {axis!r}")
    if ortho_width is not None:
        require_positive(ortho_width=ortho_width)
        zoom, clip = 2 / ortho_width, (0.0, UNREAL_ORTHO_FAR)
    elif 0 < fov < 180:
        zoom, clip = 1 / math.tan(math.radians(fov) / 2), (UNREAL_NEAR, math.inf)
    else:
        raise ValueError(f"fov must lie between 0 and 180 degrees, not {fov!r}")

    if constrain_aspect:
        scale = (zoom, zoom * aspect)
    elif axis == "x" or (axis == "major" and rect.width > rect.height):
        scale = (zoom, zoom * rect.width / rect.height)
    else:
        scale = (zoom * aspect * rect.height / rect.width, zoom * aspect)
    clip = (clip[0] if near is None else near, clip[1] if far is None else far)
    return Lens(scale, off_center, clip, perspective=ortho_width is None)


def blender_lens(
    size: Sequence[int],
    *,
    lens: float,
    sensor: Sequence[float],
    sensor_fit: SensorFit,
    shift: Sequence[float],
    pixel_aspect: Sequence[float],
    ortho_scale: float | None,
    clip: Sequence[float],
) -> Lens:
    """For a picture of `size` pixels. The rest are the camera's and the render's properties."""
    if sensor_fit not in ("AUTO", "HORIZONTAL", "VERTICAL"):
        raise ValueError(f"sensor_fit must be AUTO, HORIZONTAL or VERTICAL, not {sensor_fit!r}")
    require_positive(width=size[0], height=size[1], lens=lens, sensor=min(sensor))
    width, height = size[0] * pixel_aspect[0], size[1] * pixel_aspect[1]
    fitted = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}[sensor_fit]
    millimetres = sensor[1] if sensor_fit == "VERTICAL" else sensor[0]
    span = millimetres / lens if ortho_scale is None else ortho_scale
    require_positive(ortho_scale=span)
    across, upward = 2 * fitted / width, 2 * fitted / height  # NDC for each span
    return Lens(
        scale=(across / span, upward / span),
        offset=(across * shift[0], upward * shift[1]),
        clip=clip,
        perspective=ortho_scale is None,
    )


def box_lens(box: Sequence[float]) -> Lens:
    """Orthographic, for the box (left, right, bottom, top, near, far)."""
    x_min, x_max, y_min, y_max, near, far = box
    width, height = x_max - x_min, y_max - y_min
    if width == 0 or height == 0:
        raise ValueError(f"the box {tuple(box)} has no width or no height")
    return Lens(
        scale=(2 / width, 2 / height),
        offset=((x_min + x_max) / width, (y_min + y_max) / height),
        clip=(near, far),
        perspective=False,
    )
