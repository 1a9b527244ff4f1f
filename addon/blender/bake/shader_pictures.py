"""Draw an impostor with the shader source itself. It is how quality is measured quickly."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path

import gpu
import numpy as np
from gpu.types import GPUShader

from ...atlas.maps import ALBEDO, NORMAL, SAMPLED_MAPS, alpha_gain
from ...atlas.quality import QUALITIES, Quality
from ...core.camera.view import View
from ...core.impostor.lattice import Lattice
from ...core.impostor.layers import Layers
from ...formats.impostor.sidecar import Sidecar
from ...shader.constants import Constants, defines, sampling_constants
from ...shader.source import with_lookups
from ..gpu import context
from ..gpu.compiling import Uniforms, covering_viewport, drawing_shader, read_glsl
from ..gpu.drawing import Canvas, bind, numbered_batch
from ..gpu.tables import upload, upload_image

# The maps that decide a score. The shader reads black for the others.
MEASURED_MAPS = (ALBEDO.name, NORMAL.name)
# Filtered as Cycles filters: before sRGB is decoded, and with no mip levels.
_LOOKUPS = """
vec4 filtered(sampler2D map, vec2 uv) {
  vec2 place = uv * vec2(textureSize(map, 0)) - 0.5;
  ivec2 low = ivec2(place);
  vec2 t = fract(place);
  return mix(mix(texelFetch(map, low, 0), texelFetch(map, low + ivec2(1, 0), 0), t.x),
             mix(texelFetch(map, low + ivec2(0, 1), 0), texelFetch(map, low + ivec2(1, 1), 0), t.x), t.y);
}
OvTexel as_texel(vec3 rgb, float a) { OvTexel texel; texel.rgb = rgb; texel.a = a; return texel; }
OvTexel ov_albedo(vec2 uv, float lod) {
  vec4 c = filtered(albedo_map, uv);
  vec3 linear = mix(pow((c.rgb + 0.055) / 1.055, vec3(2.4)), c.rgb / 12.92, step(c.rgb, vec3(0.04045)));
  return as_texel(linear, clamp((c.a - 0.5) * alpha_gain + 0.5, 0.0, 1.0));
}
OvTexel ov_normal(vec2 uv, float lod) { vec4 c = filtered(normal_map, uv); return as_texel(c.rgb, c.a); }
""" + "".join(
    f"OvTexel ov_{name}(vec2 uv, float lod) {{ return as_texel(vec3(0.0), 0.0); }}\n"
    for name in SAMPLED_MAPS
    if name not in MEASURED_MAPS
)


class ShaderRenderer:
    """`center` is the impostor's, in the space of the views. Raises Unsupported where there is no GL."""

    def __init__(self, sidecar: Sidecar, images: Mapping[str, np.ndarray], center: np.ndarray) -> None:
        context.require_context()
        self._sidecar, self._center = sidecar, center
        self._programs = {quality: _program(quality, sampling_constants(sidecar)) for quality in QUALITIES}
        self._maps = {f"{name}_map": upload_image(images[name]) for name in MEASURED_MAPS}

    def render(self, views: Sequence[View], quality: Quality, samples: int) -> Generator[Layers, None, None]:
        sidecar = self._sidecar
        program, batch = self._programs[quality], numbered_batch(3)
        positions = upload(np.pad(Lattice.of(samples).positions, ((0, 0), (0, 2))))
        gain = alpha_gain(sidecar.alpha)
        canvas = Canvas(np.max([view.size for view in views], axis=0).tolist(), colours=2)
        for view in views:
            towards = -np.array(view.forward)
            corner, across, down = (
                view.unproject([(0, 0), (1, 0), (0, 1)], 0.0) - self._center
            ) / sidecar.radius
            steps = {
                "picture_across": across - corner,
                "picture_down": down - corner,
                "picture_corner": corner - towards * (corner @ towards),
            }
            with canvas.drawing():
                gpu.state.viewport_set(0, 0, *view.size)
                bind(program, **self._maps, **steps, positions=positions)
                bind(program, towards=towards, samples=samples, alpha_gain=gain)
                batch.draw(program)
            (layers,) = canvas.read_colours([(0, 0, *view.size)])
            yield dict(zip(MEASURED_MAPS, layers, strict=True))


def _program(quality: Quality, constants: Constants) -> GPUShader:
    declared = Uniforms(
        textures=("albedo_map", "normal_map", "positions"),
        constants={
            **dict.fromkeys(("picture_corner", "picture_across", "picture_down", "towards"), "VEC3"),
            "alpha_gain": "FLOAT",
            "samples": "INT",
        },
    )
    level = QUALITIES[quality]
    viewer = "towards, " if level.takes_viewer else ""
    call = f"#define SAMPLE {level.function}(position, towards, {viewer}0.0)\n"
    main = read_glsl(Path(__file__).with_suffix(".glsl"))
    source = defines(constants) + call + with_lookups(_LOOKUPS) + main
    return drawing_shader(declared, covering_viewport(), source, outputs=("out_albedo", "out_normal"))
