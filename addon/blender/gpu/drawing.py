"""Set up a draw: its uniforms, its vertices and the textures that it draws into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import gpu
import numpy as np
from gpu.types import (
    Buffer,
    GPUBatch,
    GPUFrameBuffer,
    GPUIndexBuf,
    GPUShader,
    GPUTexture,
    GPUUniformBuf,
    GPUVertBuf,
    GPUVertFormat,
)

from ..typed import untyped
from .compiling import FloatFormat
from .context import require_context
from .errors import Unsupported, gpu_failures
from .tables import shared_buffer

Uniform = GPUTexture | GPUUniformBuf | float | Sequence[float] | np.ndarray
Area = tuple[int, int, int, int]  # x, y, width and height in a texture

# A driver's watchdog resets a GPU that spends some two seconds on one submission.
TRIANGLES_PER_FLUSH = 1 << 22
# A read that leaves this in place has failed, as reads do after such a reset.
_UNREAD = np.float32(-1.2345e33)


def bind(shader: GPUShader, **values: Uniform) -> None:
    """Set uniforms by their Python types. The compiler drops those that a material does not need."""
    shader.bind()
    for name, value in values.items():
        try:
            if isinstance(value, GPUTexture):
                shader.uniform_sampler(name, value)
            elif isinstance(value, GPUUniformBuf):
                shader.uniform_block(name, value)
            elif isinstance(value, int):
                shader.uniform_int(name, value)
            else:
                shader.uniform_float(name, untyped(value))
        except ValueError:
            continue


@gpu_failures()
def triangle_batch(inputs: Mapping[str, np.ndarray], triangles: np.ndarray | None = None) -> GPUBatch:
    """`inputs` are float32 (vertices, 1 to 4). Without `triangles` (T, 3), every three vertices make one."""
    layout = GPUVertFormat()
    for name, values in inputs.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    vertices = GPUVertBuf(layout, len(next(iter(inputs.values()))))
    for name, values in inputs.items():
        vertices.attr_fill(name, untyped(values))
    if triangles is None:
        return GPUBatch(type="TRIS", buf=vertices)
    return GPUBatch(type="TRIS", buf=vertices, elem=GPUIndexBuf(type="TRIS", seq=untyped(triangles)))


def numbered_batch(vertices: int) -> GPUBatch:
    """Triangles whose vertices hold nothing but their number."""
    return triangle_batch({"number": np.arange(vertices, dtype=np.float32)[:, None]})


@contextmanager
def drawing_state() -> Iterator[None]:
    """No blending, and the state put back afterwards: the interface draws with the same context."""
    require_context()
    state = untyped(gpu.state)
    blend, depth_test, depth_mask = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    state.blend_set("NONE")
    try:
        with gpu_failures():
            yield
    finally:
        # Blender remembers the bound shader by its address, and would not bind a later one that reuses it.
        gpu.shader.unbind()
        state.face_culling_set("NONE")  # it cannot be read, and the interface leaves it so
        state.blend_set(blend)
        state.depth_test_set(depth_test)
        state.depth_mask_set(depth_mask)


class Canvas:
    """Float textures of one size to draw into: `colours` layers, and a depth buffer if asked for."""

    @gpu_failures()
    def __init__(
        self,
        size: Sequence[int],
        *,
        colours: int = 0,
        depth: bool = False,
        colour_format: FloatFormat = "RGBA32F",
    ) -> None:
        self.colours = [GPUTexture(size, format=colour_format) for _ in range(colours)]
        self._depth = GPUTexture(size, format="DEPTH_COMPONENT32F") if depth else None

    @classmethod
    def on(cls, texture: GPUTexture) -> "Canvas":
        canvas = cls((texture.width, texture.height))
        canvas.colours.append(texture)
        return canvas

    @contextmanager
    def drawing(self) -> Iterator[Callable[[int], None]]:
        """Draws go here. With a depth buffer the nearest fragment stays, and without one the last.

        Tell the function that it gives how many triangles the next draw has, up to TRIANGLES_PER_FLUSH.
        """
        waiting = 0

        def make_room(triangles: int) -> None:
            nonlocal waiting
            if waiting and waiting + triangles > TRIANGLES_PER_FLUSH:
                _flush(framebuffer)
                waiting = 0
            waiting += triangles

        with drawing_state(), self._bound() as framebuffer:
            if self._depth is None:
                gpu.state.depth_test_set("NONE")
            else:
                gpu.state.depth_test_set("LESS")
                gpu.state.depth_mask_set(True)
            yield make_room

    def clear(self) -> None:
        with self._bound() as framebuffer:
            framebuffer.clear(
                color=(0, 0, 0, 0) if self.colours else None, depth=None if self._depth is None else 1.0
            )

    def read_colours(self, areas: Sequence[Area]) -> list[np.ndarray]:
        """For each area, its layers (colours, height, width, 4)."""
        results = [np.empty((len(self.colours), height, width, 4), np.float32) for *_, width, height in areas]
        with self._bound() as framebuffer:
            for area, layers in zip(areas, results, strict=True):
                for slot, layer in enumerate(layers):
                    with _filled(layer) as buffer:
                        framebuffer.read_color(*area, 4, slot, "FLOAT", data=buffer)
        return results

    def read_depth(self, area: Area) -> np.ndarray:
        """(height, width), with 1 where nothing was drawn."""
        result = np.empty((area[3], area[2]), np.float32)
        with self._bound() as framebuffer, _filled(result) as buffer:
            framebuffer.read_depth(*area, data=buffer)
        return result

    @contextmanager
    def _bound(self) -> Iterator[GPUFrameBuffer]:
        # None is kept: a framebuffer belongs to one window's context, and another may be active next time.
        with gpu_failures():
            framebuffer = GPUFrameBuffer(depth_slot=self._depth, color_slots=self.colours)
            with untyped(framebuffer).bind():
                yield framebuffer


def _flush(framebuffer: GPUFrameBuffer) -> None:
    """The gpu module has no flush, but a read waits for all that was drawn."""
    with _filled(np.empty(1, np.float32)) as buffer:
        framebuffer.read_depth(0, 0, 1, 1, data=buffer)


@contextmanager
def _filled(values: np.ndarray) -> Iterator[Buffer]:
    values.flat[-1] = _UNREAD
    yield shared_buffer(values)
    if values.flat[-1] == _UNREAD:
        raise Unsupported("the graphics driver has stopped answering")
