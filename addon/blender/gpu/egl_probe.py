"""A script that succeeds if EGL gives the context that Blender would ask for."""

import ctypes
import sys

_NONE, _OPENGL_API, _PLATFORM_SURFACELESS = 0x3038, 0x30A2, 0x31DD
_CORE_4_3 = (0x3098, 4, 0x30FB, 3, 0x30FD, 1, _NONE)


def gives_context() -> bool:
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    egl.eglCreateContext.restype = ctypes.c_void_p
    handles = egl.eglGetDisplay(None), egl.eglGetPlatformDisplay(_PLATFORM_SURFACELESS, None, None)
    return any(
        egl.eglInitialize(display, None, None)
        and egl.eglBindAPI(_OPENGL_API)
        and egl.eglCreateContext(display, None, None, (ctypes.c_int * 7)(*_CORE_4_3))
        for display in map(ctypes.c_void_p, handles)
    )


if __name__ == "__main__":
    sys.exit(not gives_context())
