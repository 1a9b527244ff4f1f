"""The "Impostor" panel, its operators and the viewport preview."""

import bpy

from . import (
    bake,
    controls,
    last_panel,
    motion,
    panels,
    presets,
    preview,
    result,
    state,
    swap_panel,
    swapping,
    upkeep,
)

_CLASSES = (
    *state.CLASSES,
    *motion.CLASSES,
    *bake.CLASSES,
    *result.CLASSES,
    *swapping.CLASSES,
    *presets.CLASSES,
    panels.OCTAVIEW_PT_impostor,  # its sections follow in their order
    last_panel.OCTAVIEW_PT_impostor_result,
    panels.OCTAVIEW_PT_impostor_settings,
    panels.OCTAVIEW_PT_impostor_advanced,
    swap_panel.OCTAVIEW_PT_impostor_swap,
    *controls.CLASSES,
)
_MODULES = (state, presets, preview, upkeep, swap_panel)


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
