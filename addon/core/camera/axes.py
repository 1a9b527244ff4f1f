"""Blender's and Unreal's world axes, and Unreal's rotator.

Blender is right-handed with Z up, in metres times the scene's unit scale.
Unreal is left-handed (X forward, Y right, Z up), in centimetres.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import Floats

CENTIMETRES_PER_METRE = 100.0
FLIP_Y = np.array([1.0, -1.0, 1.0])

# Below this cos(pitch), float32 noise in a Blender matrix decides how yaw and roll share a turn.
_POLE = 1e-6


def blender_to_unreal(points: ArrayLike, *, unit_scale: float = 1.0) -> Floats:
    """Blender points (..., 3) in Unreal's axes and centimetres."""
    return np.asarray(points, dtype=np.float64) * (FLIP_Y * CENTIMETRES_PER_METRE * unit_scale)


def unreal_to_blender(points: ArrayLike, *, unit_scale: float = 1.0) -> Floats:
    """Unreal points (..., 3) in Blender's axes and scene units."""
    return np.asarray(points, dtype=np.float64) / (FLIP_Y * CENTIMETRES_PER_METRE * unit_scale)


def _sin_cos(degrees: float) -> tuple[float, float]:
    """Exact at right angles, so that a point in the camera's plane has depth 0, not 1e-14."""
    quarters = round(degrees / 90.0)
    rest = math.radians(degrees - 90.0 * quarters)
    sin, cos = math.sin(rest), math.cos(rest)
    return ((sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin))[quarters % 4]


def rotator_to_axes(rotation: ArrayLike) -> Floats:
    """The rows right, up and forward (3, 3) of an Unreal rotator (pitch, yaw, roll) in degrees."""
    angles = np.asarray(rotation, dtype=np.float64)
    if angles.shape != (3,) or not np.isfinite(angles).all():
        raise ValueError(f"rotation must be (pitch, yaw, roll) in degrees, not {rotation!r}")
    (sp, cp), (sy, cy), (sr, cr) = (_sin_cos(angle) for angle in angles.tolist())
    return np.array(
        [
            [sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp],
            [-cr * sp * cy - sr * sy, sr * cy - cr * sp * sy, cr * cp],
            [cp * cy, cp * sy, sp],
        ]
    )


def axes_to_rotator(axes: ArrayLike, *, near: ArrayLike | None = None) -> Floats:
    """The rotator (pitch, yaw, roll) of the rows right, up and forward in Unreal's world.

    Every orientation has many rotators. With `near`, the previous frame's, this returns the
    closest one, so that curves stay continuous through full turns and over the poles.
    """
    right, up, forward = np.asarray(axes, dtype=np.float64)
    previous = np.zeros(3) if near is None else np.asarray(near, dtype=np.float64)
    level = math.hypot(forward[0], forward[1])
    pitch = math.degrees(math.atan2(forward[2], level))
    if level > _POLE:
        yaw = math.degrees(math.atan2(forward[1], forward[0]))
        roll = math.degrees(math.atan2(-right[2], up[2]))
    else:
        roll = previous[2]
        yaw = math.degrees(math.atan2(-right[0], right[1])) + math.copysign(1.0, pitch) * roll
    if near is None:
        return np.array([pitch, yaw, roll]) + 0.0  # adding 0 turns -0.0 into 0.0
    choices = np.array([[pitch, yaw, roll], [180.0 - pitch, yaw + 180.0, roll + 180.0]])
    choices += 360.0 * np.round((previous - choices) / 360.0)
    return choices[np.abs(choices - previous).sum(axis=1).argmin()]


def blender_pose(matrix_world: ArrayLike) -> tuple[Floats, Floats]:
    """The eye, and the rows right, up and forward, of a Blender camera's 4 x 4 world matrix.

    As in a render, scale is dropped, while a mirror or a parent's shear stays.
    """
    matrix = np.asarray(matrix_world, dtype=np.float64)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.linalg.det(matrix[:3, :3]):
        raise ValueError("the camera's world matrix must be 4 x 4, with no scale of zero")
    columns = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)
    return matrix[:3, 3], np.linalg.inv(columns) * [[1], [1], [-1]]
