"""Command lines for another Blender like this one."""

import sys
from itertools import pairwise

import bpy

from ..workers.process import START_SCRIPT, script_command
from .typed import present


def worker_like_this_blender() -> list[str]:
    if not bpy.app.binary_path:  # the bpy module
        return [sys.executable, "-P", str(START_SCRIPT)]
    blender, *arguments = script_command(bpy.app.binary_path, START_SCRIPT)
    return [blender, *backend_arguments(), *arguments]


def backend_arguments() -> list[str]:
    """They give another Blender the back end of this one."""
    backend = wanted_backend()
    return ["--gpu-backend", backend] if backend in ("opengl", "vulkan", "metal") else []


def wanted_backend() -> str:
    """The gpu module tells only once it has started."""
    preferred = present(bpy.context.preferences).system.gpu_backend
    return dict(pairwise(sys.argv)).get("--gpu-backend", preferred).lower()
