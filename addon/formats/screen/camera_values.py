"""A camera's values in one frame, for Unreal, OpenCV or a graphics API, and the JSON that lists them."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ...core.camera.axes import CENTIMETRES_PER_METRE
from ...core.camera.clip_space import Api, Vectors
from ...core.camera.unreal_camera import UnrealCamera
from ...core.camera.view import View
from ..screen_settings import CameraFormat
from .unreal_text import location_text, rotation_text


def unreal_values(camera: UnrealCamera, focal_length: float) -> dict[str, Any]:
    """The filmback is the part of the sensor that the picture covers, at the lens' own focal length."""
    filmback = None
    if camera.fov is not None:
        width = 2 * focal_length * math.tan(math.radians(camera.fov) / 2)
        height = width / camera.aspect
        filmback = {
            "sensor_width": width,
            "sensor_height": height,
            "sensor_horizontal_offset": camera.off_center[0] * width / 2,
            "sensor_vertical_offset": camera.off_center[1] * height / 2,
        }
    return {
        "projection": "perspective" if filmback else "orthographic",
        "location": camera.location,
        "rotation": camera.rotation,
        "fov": camera.fov,
        "ortho_width": camera.ortho_width,
        "aspect": camera.aspect,
        "constrain_aspect": True,
        "off_center": camera.off_center,
        "near": camera.near,
        "far": camera.far,
        "focal_length": filmback and focal_length,
        "filmback": filmback,
        "location_text": location_text(camera.location),
        "rotation_text": rotation_text(camera.rotation),
    }


def focus_values(distance: float, f_stop: float | None, unit_scale: float) -> dict[str, Any]:
    """`f_stop` is None without depth of field. Blender sizes its opening as if a unit were a metre."""
    return {
        "focus_distance": distance * unit_scale * CENTIMETRES_PER_METRE,
        "f_stop": f_stop and f_stop / unit_scale,
    }


def opencv_values(view: View) -> dict[str, Any]:
    return view.opencv()._asdict()


def matrix_values(view: View, api: Api, vectors: Vectors) -> dict[str, Any]:
    return {
        "api": api,
        "vectors": vectors,
        "view": view.view_matrix(api, vectors=vectors),
        "projection": view.projection_matrix(api, vectors=vectors),
        "view_projection": view.world_to_clip(api, vectors=vectors),
    }


def as_json(camera_format: CameraFormat, rate: Fraction, frames: Sequence[dict[str, Any]]) -> str:
    lines = ",".join(
        "\n  " + json.dumps(frame, ensure_ascii=False, default=np.ndarray.tolist) for frame in frames
    )
    timing = f'"fps": {float(rate)}, "frame_rate": [{rate.numerator}, {rate.denominator}]'
    return f'{{"format": 1, "camera_format": "{camera_format}", {timing}, "frames": [{lines}]}}\n'
