"""Octaview: screen positions of objects, and octahedral impostors.

Nothing is imported here, so that `octaview.core` and the launcher work without Blender.
"""


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
