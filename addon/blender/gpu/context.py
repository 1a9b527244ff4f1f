"""Get a GPU context, also with no window, and without letting a missing driver take Blender down."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import bpy
import gpu

from ...errors import OctaviewError
from ..handlers import render_sets_off_handlers
from ..renders import Renders
from ..scratch import Scratch
from ..typed import current_scene, present, untyped
from .errors import Unsupported, gpu_failures
from .probe import Probe, probe_commands

_SECONDS_PER_RECYCLING = 5.0
_recycled_at = time.monotonic()


def require_context() -> None:
    if _has_context():
        return
    if bpy.app.background:
        if problem := _probe().problem():
            raise Unsupported(problem)
        if hasattr(gpu, "init"):
            with gpu_failures():
                gpu.init()
    # Before 5.2 only a render starts the GPU, and since then only one regains it after Grease Pencil's.
    if not _has_context():
        draw = _preview_nothing if render_sets_off_handlers() else _render_nothing
        draw()
    with gpu_failures():
        gpu.types.GPUTexture((1, 1))


@contextmanager
def look_ahead() -> Iterator[None]:
    """Try the driver, which takes a while, beside the work of the block."""
    probe = _probe() if bpy.app.background and not _has_context() else None
    try:
        yield
    finally:
        if probe and probe.abandon():
            _probe.cache_clear()


def is_software() -> bool:
    return gpu.platform.device_type_get() == "SOFTWARE"


def recycle_buffers() -> None:
    """Metal takes freed buffers back only in a redraw or a render, and with no window nothing redraws."""
    global _recycled_at
    is_due = time.monotonic() - _recycled_at >= _SECONDS_PER_RECYCLING
    is_metal = is_due and bpy.app.background and gpu.platform.backend_type_get() == "METAL"
    if is_metal and not render_sets_off_handlers():
        _render_nothing()
        _recycled_at = time.monotonic()


def _has_context() -> bool:
    try:
        gpu.types.GPUTexture((1, 1))
    except (SystemError, RuntimeError):
        return False
    return True


def _render_nothing() -> None:
    with Scratch() as scratch:
        scene = scratch.scene(current_scene())
        untyped(scene.render).engine = "BLENDER_WORKBENCH"
        present(scene.display).render_aa = "OFF"
        scene.render.filepath = str(scratch.folder / "nothing")
        try:
            Renders(scratch).render(scene)
        except OctaviewError as error:
            raise Unsupported(f"the graphics driver failed ({error})") from error


def _preview_nothing() -> None:
    """Slower than a render, but no handler hears of it. In a window it would only start a job."""
    if bpy.app.background:
        with Scratch() as scratch:
            mesh = scratch.own(bpy.data.meshes.new(".Octaview"))
            scratch.own(bpy.data.objects.new(".Octaview", mesh)).asset_generate_preview()


@cache
def _probe() -> Probe:
    return Probe(probe_commands())
