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
size, shadow_size, jobs = pickle.loads(path.read_bytes())
gl = moderngl.create_context(standalone=True, backend="egl", require=450)
gl.enable(moderngl.DEPTH_TEST)
gl.front_face = "cw"
target, shadow_map = (
    gl.framebuffer(gl.texture((side, side), 4, dtype="f4"), gl.depth_texture((side, side)))
    for side in (size, shadow_size)
)
shadow_map.depth_attachment.compare_func = ""


@cache
def program(vertex, fragment):
    return gl.program(vertex_shader=vertex, fragment_shader=fragment)


@cache
def texture(size, pixels, srgb):
    result = gl.texture(size, 4, pixels, internal_format=SRGB8_ALPHA8 if srgb else None)
    result.build_mipmaps()
    return result


def draw_part(shaders, vertices, attributes, scene, textures):
    shader = program(*shaders)
    gl.buffer(scene).bind_to_uniform_block(0)
    for unit, name in enumerate(name for name in shader if name.startswith("SPIRV_Cross_Combined")):
        found = re.search("|".join(["SunDepth", *textures]), name)[0]
        (texture(*textures[found]) if found in textures else shadow_map.depth_attachment).use(unit)
        shader[name].value = unit
    layout = " ".join("4f" if name in list(shader) else "16x" for name in attributes)
    used = [name for name in attributes if name in list(shader)]
    gl.vertex_array(shader, [(gl.buffer(vertices), layout, *used)]).render()


def draw(casters, parts, reversed_z):
    """Colour and depth, with NaN for depth where nothing was drawn."""
    far = 0.0 if reversed_z else 1.0
    gl.depth_func = ">" if reversed_z else "<"
    for framebuffer, drawn in ((shadow_map, casters), (target, parts)):
        framebuffer.use()
        framebuffer.clear(depth=far)
        for part in drawn:
            draw_part(**part)
    colour = np.frombuffer(target.read(components=3, dtype="f4"), "f4").reshape(size, size, 3)
    depth = np.frombuffer(target.depth_attachment.read(), "f4").reshape(size, size)
    return np.dstack([colour, np.where(depth == far, np.nan, depth)]).astype("f4").tobytes()


path.write_bytes(pickle.dumps([draw(**job) for job in jobs]))
