"""The "Screen positions" section of the side panel, its operators and the viewport overlay."""

import bpy

from . import cameras, dataset, overlay, panels, project, state

_CLASSES = (*state.CLASSES, *project.CLASSES, *cameras.CLASSES, *panels.CLASSES, *dataset.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    state.register()
    dataset.register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    dataset.unregister()
    state.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
