"""Declare a shader's inputs and outputs, and compile it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import gpu
from gpu.types import GPUShader, GPUShaderCreateInfo, GPUStageInterfaceInfo

from .. import compat
from .errors import Unsupported
from .tables import UNIFORM_ROWS

GlslType = Literal["INT", "FLOAT", "VEC2", "VEC3", "VEC4"]
FloatFormat = Literal["RG32F", "RGBA32F"]
Variables = Mapping[str, GlslType]

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
# A name that is declared, assigned to or a member.
_OWN_NAME = re.compile(
    r"\b(?:float|u?int|bool|[biu]?vec\d|mat\d|sampler2D|[A-Z]\w*[a-z])\s+(\w+)|\b(\w+)\s*=(?!=)|\.(\w+)"
)


@dataclass(frozen=True, kw_only=True)
class Uniforms:
    """The names that `drawing.bind` sets.

    `textures` are 2D. `row_blocks` hold `vec4 rows[]`, which are cheaper to read than a table.
    Metal and Vulkan make a macro of each of the `constants`, so no variable may share a name with one.
    """

    textures: Sequence[str]
    row_blocks: Sequence[str] = ()
    constants: Variables


@dataclass(frozen=True, kw_only=True)
class VertexStage:
    """`inputs` come from the batch, by default a `numbered_batch`. `flat` and `smooth` are passed on."""

    source: str
    inputs: Variables = field(default_factory=lambda: {"number": "FLOAT"})
    flat: Variables = field(default_factory=dict)
    smooth: Variables = field(default_factory=dict)


def covering_viewport() -> VertexStage:
    """Makes the first triangle of a `numbered_batch` cover the viewport."""
    return VertexStage(source=read_glsl(Path(__file__).with_name("cover_viewport.glsl")))


def drawing_shader(
    uniforms: Uniforms,
    vertex: VertexStage,
    fragment_source: str,
    *,
    outputs: Sequence[str] = (),
    writes_depth: bool = False,
) -> GPUShader:
    """`outputs` names a vec4 for each colour texture. With `writes_depth`, the source sets gl_FragDepth."""
    info = _create_info(uniforms, vertex.source + fragment_source)
    for slot, (name, kind) in enumerate(vertex.inputs.items()):
        info.vertex_in(slot, kind, name)
    if vertex.flat or vertex.smooth:
        passed = GPUStageInterfaceInfo("octaview_passed")
        for name, kind in vertex.flat.items():
            passed.flat(kind, name)
        for name, kind in vertex.smooth.items():
            passed.smooth(kind, name)
        info.vertex_out(passed)
    for slot, name in enumerate(outputs):
        info.fragment_out(slot, "VEC4", name)
    if writes_depth:
        compat.declare_depth_write(info)
    info.vertex_source(vertex.source)
    info.fragment_source(fragment_source)
    return _compiled(info)


def compute_shader(
    uniforms: Uniforms,
    source: str,
    *,
    image: str,
    image_format: FloatFormat | Literal["R32UI"],
    group_size: int,
) -> GPUShader:
    """`image` names the texture that it reads and writes."""
    info = _create_info(uniforms, source)
    kind: Literal["UINT_2D", "FLOAT_2D"] = "UINT_2D" if image_format == "R32UI" else "FLOAT_2D"
    info.image(0, image_format, kind, image, qualifiers={"READ", "WRITE"})
    info.local_group_size(group_size, 1, 1)
    info.compute_source(source)
    return _compiled(info)


def define_lines(macros: Mapping[str, str | int]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in macros.items())


@cache
def read_glsl(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _refuse_clashes(constants: Variables, source: str) -> None:
    """On every back end, so that a clash shows on OpenGL too, where it would compile."""
    code = _COMMENT.sub("", source)
    if clashes := constants.keys() & {"".join(groups) for groups in _OWN_NAME.findall(code)}:
        raise ValueError(f"The shader has variables named as its push constants: {sorted(clashes)}")


def _create_info(uniforms: Uniforms, source: str) -> GPUShaderCreateInfo:
    _refuse_clashes(uniforms.constants, source)
    info = GPUShaderCreateInfo()
    for slot, name in enumerate(uniforms.textures):
        info.sampler(slot, "FLOAT_2D", name)
    if uniforms.row_blocks:
        info.typedef_source(f"struct Rows {{ vec4 rows[{UNIFORM_ROWS}]; }};")
    for slot, name in enumerate(uniforms.row_blocks):
        info.uniform_buf(slot, "Rows", name)
    for name, kind in uniforms.constants.items():
        info.push_constant(kind, name)
    return info


def _compiled(info: GPUShaderCreateInfo) -> GPUShader:
    try:
        return gpu.shader.create_from_info(info)
    except Exception as error:  # the module raises nothing more specific
        raise Unsupported("the graphics driver cannot compile its shaders") from error
