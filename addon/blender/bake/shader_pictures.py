"""Draw an impostor as an engine does: through `ov_shade`, with one sample for each pixel."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path

import gpu
import numpy as np
from gpu.types import GPUShader

from ...atlas.card import CARD_CORNERS
from ...atlas.maps import MEASURED_MAPS
from ...atlas.quality import QUALITIES, Quality
from ...core.camera.view import View
from ...core.impostor.layers import Layers
from ...core.impostor.lighting import SUNS
from ...formats.impostor.sidecar import Sidecar
from ...shader.source import engine_source
from ...shader.table import table, table_defines
from ..gpu import context
from ..gpu.compiling import Uniforms, covering_viewport, define_lines, drawing_shader, read_glsl
from ..gpu.drawing import Canvas, Uniform, bind, numbered_batch
from ..gpu.tables import upload_image, upload_uniform
from .shader_textures import filtering_source, shipped_levels, stacked

SUNLIGHT = "sunlight"  # a further layer
_UNIFORMS = Uniforms(
    textures=[f"{name}_map" for name in MEASURED_MAPS],  # the shader reads black for the others
    row_blocks=("baked",),
    constants={
        **dict.fromkeys(("picture_corner", "picture_across", "picture_down", "towards"), "VEC3"),
        "is_lit": "INT",
    },
)


class ShaderRenderer:
    """`center` is the impostor's, in the space of the views. Raises Unsupported where there is no GL."""

    def __init__(self, sidecar: Sidecar, images: Mapping[str, np.ndarray], center: np.ndarray) -> None:
        context.require_context()
        self._radius, self._center = sidecar.radius, center
        # Not compiled in, so that the driver's cache serves every impostor.
        rows = table(sidecar)
        reads = {"ov_row(index)": "baked.rows[index]", "SUN(index)": f"baked.rows[{len(rows)} + index].xyz"}
        rows += [[*sun, 0] for sun in SUNS]
        for name in MEASURED_MAPS:
            reads[f"{name}_SIZE"] = f"baked.rows[{len(rows)}].xy"
            rows.append([*sidecar.map_size(name), 0, 0])
        macros = define_lines(reads) + table_defines()
        self._source = macros + filtering_source() + engine_source(_read_map, MEASURED_MAPS)
        self._programs: dict[Quality, GPUShader] = {}
        self._inputs: dict[str, Uniform] = {"baked": upload_uniform(np.array(rows))}
        for name in MEASURED_MAPS:
            levels = list(shipped_levels(sidecar, name, images[name]))
            self._inputs[f"{name}_map"] = upload_image(stacked(name, levels))

    def render(
        self, views: Sequence[View], quality: Quality, *, lit: bool = False
    ) -> Generator[Layers, None, None]:
        """With `lit`, there is a layer of sunlight, which takes longer than all the others."""
        program, batch = self._program(quality), numbered_batch(3)
        canvas = Canvas(np.max([view.size for view in views], axis=0).tolist(), colours=3)
        for view in views:
            towards = -np.array(view.forward)
            corner, across, down = (
                view.unproject([(0, 0), (1, 0), (0, 1)], 0.0) - self._center
            ) / self._radius
            steps = {
                "picture_across": across - corner,
                "picture_down": down - corner,
                "picture_corner": corner - towards * (corner @ towards),
            }
            with canvas.drawing():
                gpu.state.viewport_set(0, 0, *view.size)
                bind(program, **self._inputs, **steps, towards=towards, is_lit=int(lit))
                batch.draw(program)
            (layers,) = canvas.read_colours([(0, 0, *view.size)])
            yield dict(zip((*MEASURED_MAPS, SUNLIGHT) if lit else MEASURED_MAPS, layers, strict=False))

    def _program(self, quality: Quality) -> GPUShader:
        if quality not in self._programs:
            macros = define_lines({"QUALITY": f"{QUALITIES[quality].number}.0", "CARD_CORNERS": CARD_CORNERS})
            source = macros + self._source + read_glsl(Path(__file__).with_suffix(".glsl"))
            self._programs[quality] = drawing_shader(
                _UNIFORMS, covering_viewport(), source, outputs=("out_albedo", "out_normal", "out_sunlight")
            )
        return self._programs[quality]


def _read_map(name: str) -> str:
    return f"trilinear({name}_map, ivec2({name}_SIZE), uv, lod)"
