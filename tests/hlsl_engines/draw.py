"""Run in the engines' root: draw the jobs of a pickle on Mesa, and replace it with the pictures."""

import pickle
import re
import sys
from functools import cache
from pathlib import Path

import moderngl
import numpy as np

SRGB8_ALPHA8 = 0x8C43

path = Path(sys.argv[1])
size, jobs = pickle.loads(path.read_bytes())
gl = moderngl.create_context(standalone=True, backend="egl", require=450)
gl.enable(moderngl.DEPTH_TEST)
target = gl.framebuffer(gl.texture((size, size), 4, dtype="f4"), gl.depth_texture((size, size)))
target.use()


@cache
def program(vertex, fragment):
    return gl.program(vertex_shader=vertex, fragment_shader=fragment)


@cache
def texture(size, pixels, srgb):
    result = gl.texture(size, 4, pixels, internal_format=SRGB8_ALPHA8 if srgb else None)
    result.build_mipmaps()
    return result


def draw(shaders, vertices, attributes, scene, textures, reversed_z):
    """Colour and depth, with NaN for depth where nothing was drawn."""
    shader = program(*shaders)
    gl.buffer(scene).bind_to_uniform_block(0)
    for unit, name in enumerate(name for name in shader if name.startswith("SPIRV_Cross_Combined")):
        texture(*textures[re.search("|".join(textures), name)[0]]).use(unit)
        shader[name].value = unit
    far = 0.0 if reversed_z else 1.0
    gl.depth_func = ">" if reversed_z else "<"
    target.clear(depth=far)
    layout = " ".join("3f" if name in list(shader) else "12x" for name in attributes)
    used = [name for name in attributes if name in list(shader)]
    gl.vertex_array(shader, [(gl.buffer(vertices), layout, *used)]).render()
    colour = np.frombuffer(target.read(components=3, dtype="f4"), "f4").reshape(size, size, 3)
    depth = np.frombuffer(target.depth_attachment.read(), "f4").reshape(size, size)
    return np.dstack([colour, np.where(depth == far, np.nan, depth)]).astype("f4").tobytes()


path.write_bytes(pickle.dumps([draw(**job) for job in jobs]))
