"""Add and remove application handlers."""

from collections.abc import Callable, Mapping

import bpy

# By their name in bpy.app.handlers.
Handlers = Mapping[str, Callable[..., None]]


def add_handlers(handlers: Handlers, *, first: bool = False) -> None:
    """They stay when another file is opened. With `first`, they run before those that are there already."""
    for name, handler in handlers.items():
        chain = getattr(bpy.app.handlers, name)
        chain.insert(0 if first else len(chain), bpy.app.handlers.persistent(handler))


def remove_handlers(handlers: Handlers) -> None:
    for name, handler in handlers.items():
        getattr(bpy.app.handlers, name).remove(handler)


def cancel_timer(timer: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)
