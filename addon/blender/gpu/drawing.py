"""Compile shaders, give them their inputs, and set up a draw."""

from typing import Any

import gpu
import numpy as np

from .errors import Unsupported


def compiled(info: Any) -> Any:
    """Metal and Vulkan make a macro of each push constant's name, so no variable may share one."""
    try:
        return gpu.shader.create_from_info(info)
    except Exception as error:  # the module raises nothing more specific
        raise Unsupported("the graphics driver cannot compile its shaders") from error


def bind(shader: Any, **values: Any) -> None:
    """Set uniforms by their Python types. The compiler drops those that a material does not need."""
    shader.bind()
    for name, value in values.items():
        try:
            if isinstance(value, gpu.types.GPUTexture):
                shader.uniform_sampler(name, value)
            elif isinstance(value, gpu.types.GPUUniformBuf):
                shader.uniform_block(name, value)
            elif isinstance(value, int):
                shader.uniform_int(name, value)
            else:
                shader.uniform_float(name, value)
        except ValueError:
            continue


def numbered_batch(vertices: int) -> Any:
    """Triangles whose vertices hold nothing but their number."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="number", comp_type="F32", len=1, fetch_mode="FLOAT")
    buffer: Any = gpu.types.GPUVertBuf(layout, vertices)
    buffer.attr_fill("number", np.arange(vertices, dtype=np.float32))
    return gpu.types.GPUBatch(type="TRIS", buf=buffer)
