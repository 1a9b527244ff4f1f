"""What operators and panels take from their context. Blender's type stubs make all of it optional."""

from collections.abc import Iterator

import bpy
from bpy.types import Area, Context, Object, PreferencesSystem, Scene, ViewLayer, WindowManager


def scene_of(context: Context) -> Scene:
    assert context.scene
    return context.scene


def layer_of(context: Context) -> ViewLayer:
    assert context.view_layer
    return context.view_layer


def selection(context: Context) -> list[Object]:
    return list(layer_of(context).objects.selected)


def has_selection(context: Context) -> bool:
    return bool(layer_of(context).objects.selected)


def window_manager() -> WindowManager:
    assert bpy.context.window_manager
    return bpy.context.window_manager


def system_preferences() -> PreferencesSystem:
    assert bpy.context.preferences
    return bpy.context.preferences.system


def viewports() -> Iterator[Area]:
    """The 3D viewports of every window."""
    for window in window_manager().windows:
        yield from (area for area in window.screen.areas if area.type == "VIEW_3D")
