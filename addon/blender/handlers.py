"""Whether other scripts are listening. Their handlers are not ours to remove, even for a moment."""

import bpy

_OUR_MODULES = __name__.rpartition(".blender.")[0] + "."


def has_frame_handlers() -> bool:
    return _has_foreign("frame_change_")


def render_sets_off_handlers() -> bool:
    """Scripts that move objects with the frame, or shut the machine down after a render, do not mean ours."""
    return _has_foreign("frame_change_", "render_")


def _has_foreign(*prefixes: str) -> bool:
    names = (name for name in dir(bpy.app.handlers) if name.startswith(prefixes))
    handlers = (handler for name in names for handler in getattr(bpy.app.handlers, name))
    return any(not str(getattr(handler, "__module__", "")).startswith(_OUR_MODULES) for handler in handlers)
