"""The mathematics, on numpy alone: usable without Blender."""

from .axes import axes_to_rotator, blender_to_unreal, rotator_to_axes, unreal_to_blender
from .projection import Projection
from .view import OpenCVCamera, Rays, View
from .viewports import SPLIT_SCREENS, Rect, constrained_rect, split_screen

__all__ = [
    "SPLIT_SCREENS",
    "OpenCVCamera",
    "Projection",
    "Rays",
    "Rect",
    "View",
    "axes_to_rotator",
    "blender_to_unreal",
    "constrained_rect",
    "rotator_to_axes",
    "split_screen",
    "unreal_to_blender",
]
