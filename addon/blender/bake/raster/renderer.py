"""Draw orthographic views of a subject, page by page."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

import gpu
import numpy as np

from ....core.camera.view import View
from ....core.impostor.lattice import GROUP_SIZE, Lattice
from ....core.impostor.layers import Layers
from ....steps import Steps
from ...gpu import context
from ...gpu.drawing import bind, numbered_batch
from ...gpu.tables import shared_buffer, upload, upload_uniform
from ..subject import Subject
from .model import Draw, Model
from .pages import Patch, paginate
from .shaders import PATCHES_PER_GROUP, TABLES, TRIANGLES_PER_BATCH, Shaders

# llvmpipe cuts a shader's loops short after 65,535 steps in all.
_STEPS_PER_DISPATCH = 60_000
# With fewer triangles to draw in all, compiling the scanline shader takes longer than it saves.
_FEWEST_FOR_SCANLINES = 1_000_000


class RasterRenderer:
    """`views` are those to come. They share one texel size, and each holds the whole subject."""

    name = "raster"

    def __init__(self, subject: Subject, layers: Sequence[str], samples: int, views: Sequence[View]) -> None:
        self._layers = layers
        self._lattice = Lattice.of(samples)
        self._texel = 1 / abs(float(views[0].focal[0]))
        longest_step = float(np.linalg.norm(self._lattice.shear, 2)) / self._texel
        self.model = Model(subject, self._texel / samples**0.5, longest_step)
        context.require_context()
        self.uses_scanlines = (
            context.is_software()
            and subject.triangle_count * len(views) >= _FEWEST_FOR_SCANLINES
            and min(map(len, paginate(views, self._lattice, whole_groups=False)[0][:-1]), default=len(views))
            >= PATCHES_PER_GROUP / 2
        )

    def prepare(self) -> Steps[None]:
        yield from self.model.upload(scanlines=self.uses_scanlines)
        self._shaders = Shaders(self.model, self._lattice)
        self._shading = self._shaders.shading(self._layers)
        for draw in self.model.draws:  # now, while a failure can still hand over to Cycles
            self._shaders.visibility(draw.program, scanlines=draw.scanline_steps is not None)
        self._offsets = upload_uniform(_group_offsets(self._lattice))
        self._batch = numbered_batch(3 * TRIANGLES_PER_BATCH)
        self._own_parameters = {
            program: upload_uniform(rows)
            for program, rows in zip(self.model.programs, self.model.parameters, strict=True)
            if program.opacity
        }
        self._dispatches = [_dispatches(draw) for draw in self.model.draws]

    def close(self) -> None:
        """GPU objects go with their last reference, which a traceback might otherwise hold."""
        vars(self).clear()

    def render(self, views: Sequence[View]) -> Generator[Layers | None, None, None]:
        pages, side = paginate(views, self._lattice, whole_groups=self.uses_scanlines)
        page = gpu.types.GPUTexture((side, side), format="RGBA32F")
        depth = gpu.types.GPUTexture((side, side), format="DEPTH_COMPONENT32F")
        texels = tuple((side // self._lattice.shear.diagonal() + 2).tolist())
        targets = [gpu.types.GPUTexture(texels, format="RGBA32F") for _ in self._layers]
        pieces: list[tuple[Patch, np.ndarray]] = []
        finished: list[Layers] = []
        _clear(page, depth)
        for patches in pages:
            rows = [[*patch.matrix, (*patch.corner, *patch.origin)] for patch in patches]
            inputs = {**self.model.tables, "patches": upload(np.array(rows)), "slots": self.model.slots}
            self._draw(patches, inputs, page, depth)
            yield from self._draw_scanlines(patches, inputs, page)
            areas = self._shade(patches, inputs, page, targets)
            # Moving on to another target sets the shading going, while the caller packs the last page.
            _clear(page, depth)
            yield from finished
            finished = []
            for patch, values in zip(patches, _read(targets, areas), strict=True):
                pieces.append((patch, values))
                size = views[patch.view_index].size
                if patch.texels.corners[2:] == size:
                    finished.append(dict(zip(self._layers, _joined(pieces, size), strict=True)))
                    pieces = []
        yield from finished

    def _visibility_shader(self, draw: Draw, inputs: dict[str, Any]) -> Any:
        shader = self._shaders.visibility(draw.program, scanlines=draw.scanline_steps is not None)
        bind(
            shader,
            **{name: inputs[name] for name in (*TABLES, "slots")},
            first_triangle=draw.first,
            triangle_count=draw.count,
        )
        if draw.program:
            bind(shader, own=self._own_parameters[draw.program])
        return shader

    def _draw(self, patches: list[Patch], inputs: dict[str, Any], page: Any, depth: Any) -> None:
        # A framebuffer belongs to one window's context, and another may be active at the next step.
        framebuffer: Any = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=page)
        with context.drawing_state(), framebuffer.bind():
            gpu.state.depth_test_set("LESS")
            gpu.state.depth_mask_set(True)
            for draw in (draw for draw in self.model.draws if draw.scanline_steps is None):
                shader = self._visibility_shader(draw, inputs)
                gpu.state.face_culling_set("BACK" if draw.culls else "NONE")
                batches, rest = divmod(draw.count * draw.repeats, TRIANGLES_PER_BATCH)
                for index, patch in enumerate(patches):
                    gpu.state.viewport_set(*patch.corner, *patch.size.tolist())
                    origin = (patch.corner + patch.origin).tolist()
                    bind(
                        shader,
                        patch_index=index,
                        patch_size=patch.size.tolist(),
                        patch_origin=origin,
                        first_element=0,
                    )
                    if batches:
                        self._batch.draw_instanced(shader, instance_count=batches)
                    if rest:
                        bind(shader, first_element=batches * TRIANGLES_PER_BATCH)
                        self._batch.draw_range(shader, elem_start=0, elem_count=3 * rest)

    def _draw_scanlines(self, patches: list[Patch], inputs: dict[str, Any], page: Any) -> Iterator[None]:
        for draw, ranges in zip(self.model.draws, self._dispatches, strict=True):
            for turn in range(0, len(ranges), 64):
                with context.drawing_state():
                    shader = self._visibility_shader(draw, inputs)
                    shader.image("page", page)
                    bind(shader, patch_count=len(patches), culls=int(draw.culls))
                    for start, stop in ranges[turn : turn + 64]:
                        bind(shader, first_element=start, end_element=stop)
                        gpu.compute.dispatch(shader, -(-len(patches) // PATCHES_PER_GROUP), 1, 1)
                yield None

    def _shade(
        self, patches: list[Patch], inputs: dict[str, Any], page: Any, targets: list[Any]
    ) -> list[Any]:
        """Gives each patch's area in the targets."""
        areas: list[Any] = [
            (*(patch.corner // self._lattice.shear.diagonal()).tolist(), *patch.texels[2:])
            for patch in patches
        ]
        framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=targets)
        with context.drawing_state(), framebuffer.bind():
            gpu.state.depth_test_set("NONE")
            constants = {"texel_size": self._texel, "parameters_each": self.model.parameters_each}
            bind(self._shading, **inputs, **constants, page=page, offsets=self._offsets)
            for index, area in enumerate(areas):
                gpu.state.viewport_set(*area)
                bind(self._shading, patch_index=index, first_texel=area[:2])
                self._batch.draw_range(self._shading, elem_start=0, elem_count=3)
        return areas


def _clear(page: Any, depth: Any) -> None:
    framebuffer: Any = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=page)
    with framebuffer.bind():
        framebuffer.clear(color=(0, 0, 0, 0), depth=1.0)


def _read(targets: list[Any], areas: list[Any]) -> list[np.ndarray]:
    """For each area, its layers (layers, height, width, 4)."""
    results = [np.empty((len(targets), area[3], area[2], 4), np.float32) for area in areas]
    framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=targets)
    with framebuffer.bind():
        for area, layers in zip(areas, results, strict=True):
            for slot, layer in enumerate(layers):
                framebuffer.read_color(*area, 4, slot, "FLOAT", data=shared_buffer(layer))
    return results


def _joined(pieces: list[tuple[Patch, np.ndarray]], size: tuple[int, int]) -> np.ndarray:
    if len(pieces) == 1:
        return pieces[0][1]
    whole = np.empty((len(pieces[0][1]), size[1], size[0], 4), np.float32)
    for patch, values in pieces:
        left, top, right, bottom = map(int, patch.texels.corners)
        whole[:, top:bottom, left:right] = values
    return whole


def _dispatches(draw: Draw) -> list[tuple[int, int]]:
    """Ranges of (instance, triangle) pairs that one invocation can finish."""
    if draw.scanline_steps is None:
        return []
    ends = np.cumsum(draw.scanline_steps, dtype=np.float64)
    repeats, within = np.divmod(np.arange(0, ends[-1] * draw.repeats, _STEPS_PER_DISPATCH), ends[-1])
    starts = (repeats.astype(int) * draw.count + np.searchsorted(ends, within)).tolist()
    return list(zip(starts, [*starts[1:], draw.count * draw.repeats], strict=True))


def _group_offsets(lattice: Lattice) -> np.ndarray:
    """For each group of samples: their x offsets, their y offsets, and which of the four exist."""
    groups = np.split(lattice.offsets, np.cumsum(lattice.group_sizes)[:-1])
    return np.array([[*np.resize(g, (GROUP_SIZE, 2)).T, np.arange(GROUP_SIZE) < len(g)] for g in groups])
