"""Get a GPU context, also with no window, and without letting a missing driver take Blender down."""

import ctypes
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import bpy
import gpu

from ..renders import Renders
from ..scratch import Scratch
from ..typed import current_scene, present, untyped
from .errors import Unsupported

_EGL_NONE, _EGL_OPENGL_API, _EGL_PLATFORM_SURFACELESS = 0x3038, 0x30A2, 0x31DD
_EGL_CORE_4_3 = (0x3098, 4, 0x30FB, 3, 0x30FD, 1, _EGL_NONE)
_TRIAL_RENDER = (
    "import bpy; render = bpy.context.scene.render; render.engine = 'BLENDER_WORKBENCH'; "
    "render.resolution_percentage = 1; bpy.ops.render.render()"
)


def require_context() -> None:
    if _has_context():
        return
    if _can_start().result():
        if hasattr(gpu, "init"):
            gpu.init()
        # Before 5.2 only a render starts the GPU, and since then only one regains it after Grease Pencil's.
        if not _has_context():
            with Scratch() as scratch:
                scene = scratch.scene(current_scene())
                untyped(scene.render).engine = "BLENDER_WORKBENCH"
                present(scene.display).render_aa = "OFF"
                Renders(scratch).render(scene)
    if not _has_context():
        raise Unsupported("there is no usable OpenGL 4.3 here")


def is_software() -> bool:
    return gpu.platform.device_type_get() == "SOFTWARE"


def _has_context() -> bool:
    try:
        gpu.types.GPUTexture((1, 1))
    except (SystemError, RuntimeError):
        return False
    return True


def look_ahead() -> None:
    """Start loading the driver, which takes a while, beside other work."""
    if not _has_context():
        _can_start()


@cache
def _can_start() -> Future[bool]:
    return ThreadPoolExecutor(1).submit(_egl_works if sys.platform == "linux" else starts_in_another_process)


def starts_in_another_process() -> bool:
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
    command = [*(blender if bpy.app.binary_path else [sys.executable, "-c"]), _TRIAL_RENDER]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _egl_works() -> bool:
    """Ask for the context that Blender would ask for. This spares a render farm a second start-up."""
    try:
        egl = ctypes.CDLL("libEGL.so.1")
        egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    except (OSError, AttributeError):
        return False
    egl.eglCreateContext.restype = ctypes.c_void_p
    for handle in (egl.eglGetDisplay(None), egl.eglGetPlatformDisplay(_EGL_PLATFORM_SURFACELESS, None, None)):
        display = ctypes.c_void_p(handle)
        if egl.eglInitialize(display, None, None) and egl.eglBindAPI(_EGL_OPENGL_API):
            context = egl.eglCreateContext(display, None, None, (ctypes.c_int * 7)(*_EGL_CORE_4_3))
            if context:
                egl.eglDestroyContext(display, ctypes.c_void_p(context))
                return True
    return False
