"""The "Impostor" and "Export" sections of the side panel, their operators and the viewport preview."""

import bpy

from . import bake, controls, motion, panels, presets, preview, result, state, upkeep

_CLASSES = (
    *state.CLASSES,
    *motion.CLASSES,
    *bake.CLASSES,
    *result.CLASSES,
    *presets.CLASSES,
    *panels.CLASSES,
    *controls.CLASSES,
)
_MODULES = (state, presets, preview, upkeep)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
