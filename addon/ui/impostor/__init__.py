"""The "Impostor" part of the side panel, and its operators."""

import bpy

from . import bake, panels, state

_CLASSES = (*state.CLASSES, *bake.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    state.register()


def unregister() -> None:
    state.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
