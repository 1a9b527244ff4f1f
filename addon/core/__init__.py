"""The mathematics, on numpy alone: usable without Blender."""

from .camera.axes import axes_to_rotator, blender_to_unreal, rotator_to_axes, unreal_to_blender
from .camera.lod import distance_for_screen_size, screen_size
from .camera.orthographic import fitted_view, isometric_view, pixel_view
from .camera.projection import Projection
from .camera.unreal_camera import UnrealCamera
from .camera.view import OpenCVCamera, Rays, View
from .camera.viewports import SPLIT_SCREENS, Rect, constrained_rect, split_screen
from .screen.boxes import screen_box
from .screen.indicators import Indicators, edge_indicators

__all__ = [
    "SPLIT_SCREENS",
    "Indicators",
    "OpenCVCamera",
    "Projection",
    "Rays",
    "Rect",
    "UnrealCamera",
    "View",
    "axes_to_rotator",
    "blender_to_unreal",
    "constrained_rect",
    "distance_for_screen_size",
    "edge_indicators",
    "fitted_view",
    "isometric_view",
    "pixel_view",
    "rotator_to_axes",
    "screen_box",
    "screen_size",
    "split_screen",
    "unreal_to_blender",
]
