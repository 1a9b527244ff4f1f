"""PNG and KTX files as moderngl textures."""

import ctypes
import struct
from pathlib import Path

import moderngl
from PIL import Image

_EXTENSIONS = {"s3tc": "GL_EXT_texture_compression_s3tc", "astc": "GL_KHR_texture_compression_astc_ldr"}
FORMS = (*_EXTENSIONS, "png")
_TEXTURE_2D, _SRGB8_ALPHA8, _RGBA8 = 0x0DE1, 0x8C43, 0x8058


def forms_of(gl: moderngl.Context) -> list[str]:
    """Those that the driver takes, as the three.js loader prefers them."""
    return [form for form in FORMS if form not in _EXTENSIONS or _EXTENSIONS[form] in gl.extensions]


def texture(gl: moderngl.Context, path: Path, *, is_colour: bool) -> moderngl.Texture:
    image = Image.open(path).convert("RGBA")
    result = gl.texture(
        image.size, 4, image.tobytes(), internal_format=_SRGB8_ALPHA8 if is_colour else _RGBA8
    )
    result.build_mipmaps()
    return result


def compressed_texture(gl: moderngl.Context, path: Path) -> moderngl.Texture:
    """moderngl cannot upload blocks, so OpenGL's own function replaces the levels of one of its textures."""
    find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 7, ctypes.c_char_p)
    upload, data = find(b"glCompressedTexImage2D"), path.read_bytes()
    gl_format, _, width, height, _, _, _, levels, key_bytes = struct.unpack_from("<9I", data, 28)
    result, at = gl.texture((width, height), 4), 64 + key_bytes
    result.filter = moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR
    result.use()
    for level in range(levels):
        (length,) = struct.unpack_from("<I", data, at)
        size = (max(side >> level, 1) for side in (width, height))
        upload(_TEXTURE_2D, level, gl_format, *size, 0, length, data[at + 4 : at + 4 + length])
        at += 4 + length
    if (error := gl.error) != "GL_NO_ERROR":
        raise SystemExit(f"The driver refused {path}: {error}")
    return result
