"""Draw orthographic views of a subject, page by page."""

from collections.abc import Generator, Hashable, Iterator, Sequence
from itertools import zip_longest

import gpu
import numpy as np
from gpu.types import GPUShader

from ....core.camera.view import View
from ....core.impostor.lattice import GROUP_SIZE, Lattice
from ....core.impostor.layers import Layers
from ....settings.bake import RendererName
from ....steps import Steps
from ...gpu import context, drawing
from ...gpu.drawing import Area, Canvas, Uniform, bind, drawing_state, numbered_batch
from ...gpu.pool import KeptPool
from ...gpu.tables import upload, upload_uniform
from .pages import Patch, paginate
from .shaders import PATCHES_PER_GROUP, TABLES, TRIANGLES_PER_BATCH, Shaders
from .sizes import finest_texel
from .subject_tables import Draw, Geometry, KeptGeometry, SubjectTables
from .swatches.tracing import Swatches

# llvmpipe cuts a shader's loops short after 65,535 steps in all.
_STEPS_PER_DISPATCH = 60_000
_DISPATCHES_PER_TURN = 64  # then the interface gets its turn
# With fewer triangles to draw in all, compiling the scanline shader takes longer than it saves.
_FEWEST_FOR_SCANLINES = 1_000_000
_TYPICAL_VIEWS = 100  # enough to tell how many fit on a page


class Kept:
    """What the renderers of a model's poses hand on to each other. They take the same number of samples."""

    def __init__(self, textures: KeptPool | None = None) -> None:
        self.textures, self.geometry = textures or KeptPool(), KeptGeometry()
        self.shaders: dict[Hashable, GPUShader] = {}
        self.canvases: dict[Hashable, tuple[Canvas, Canvas, Canvas]] = {}  # the last, once they are free


class RasterRenderer:
    """`views` are those to come. Their texels are of much the same size, and each holds the whole subject."""

    name: RendererName = "raster"

    def __init__(
        self,
        subject: Geometry,
        layers: Sequence[str],
        samples: int,
        views: Sequence[View],
        kept: Kept | None = None,
        swatches: Swatches | None = None,
    ) -> None:
        self._layers, self._kept, self.swatches = layers, kept or Kept(), swatches
        self._lattice = Lattice.within(samples)
        self._texel = finest_texel(views)
        self.tables = SubjectTables(subject, self._lattice, self._texel)
        context.require_context()
        self.uses_scanlines = (
            context.is_software()
            and subject.triangle_count * len(views) >= _FEWEST_FOR_SCANLINES
            and min(
                map(len, paginate(views[:_TYPICAL_VIEWS], self._lattice, whole_groups=False)[0][:-1]),
                default=len(views),
            )
            >= PATCHES_PER_GROUP / 2
        )

    def prepare(self) -> Steps[None]:
        context.recycle_buffers()
        yield from self.tables.upload(self._kept.textures, self._kept.geometry, scanlines=self.uses_scanlines)
        table = (yield from self.swatches.table()) if self.swatches else np.empty(0)
        self.tables.uniforms["swatches"] = upload(table)
        self._shaders = Shaders(self.tables, self._lattice, self._kept.shaders)
        self._shading = self._shaders.shading(self._layers)
        for draw in self.tables.draws:  # now, while a failure can still hand over to Cycles
            self._shaders.visibility(draw.program, scanlines=draw.scanline_steps is not None)
        self._offsets = upload_uniform(_group_offsets(self._lattice))
        self._batch = numbered_batch(3 * TRIANGLES_PER_BATCH)
        self._own_parameters = {
            program: upload_uniform(rows)
            for program, rows in zip(self.tables.programs, self.tables.parameters, strict=True)
            if program.opacity
        }

    def close(self) -> None:
        """GPU objects go with their last reference, which a traceback might otherwise hold."""
        vars(self).clear()

    def render(self, views: Sequence[View]) -> Generator[Layers | None, None, None]:
        pages, side = paginate(views, self._lattice, whole_groups=self.uses_scanlines)
        kept, shape = self._kept, (self.tables.page_format, len(self._layers))
        canvases = kept.canvases.pop(shape, None)
        if not (canvases and side <= canvases[0].colours[0].width < 2 * side):
            canvases = None  # freed first
        page, shaded, elsewhere = canvases = canvases or self._canvases(side)
        most_steps = _STEPS_PER_DISPATCH * min(finest_texel(views) / self._texel, 1) ** 2
        dispatches = [_dispatches(draw, most_steps) for draw in self.tables.draws]
        pieces: list[tuple[Patch, np.ndarray]] = []
        finished: list[Layers] = []
        inputs = self._begin(pages[0], page)
        for patches, following in zip_longest(pages, pages[1:]):
            yield from self._draw_scanlines(patches, inputs, page, dispatches)
            areas = self._shade(patches, inputs, page, shaded)
            if following:
                inputs = self._begin(following, page)
            # Moving on to another framebuffer sets the driver going, while the caller works on the last page.
            elsewhere.clear()
            yield None
            yield from finished
            finished = []
            for patch, values in zip(patches, shaded.read_colours(areas), strict=True):
                pieces.append((patch, values))
                size = views[patch.view_index].size
                if patch.texels.corners[2:] == size:
                    finished.append(dict(zip(self._layers, _joined(pieces, size), strict=True)))
                    pieces = []
        kept.canvases = {shape: canvases}
        yield from finished

    def _canvases(self, side: int) -> tuple[Canvas, Canvas, Canvas]:
        self._kept.canvases = {}
        page = Canvas((side, side), colours=1, depth=True, colour_format=self.tables.page_format)
        shaded = Canvas((side // self._lattice.shear.diagonal() + 2).tolist(), colours=len(self._layers))
        return page, shaded, Canvas((1, 1), colours=1)

    def _begin(self, patches: list[Patch], page: Canvas) -> dict[str, Uniform]:
        """Draws all but the scanlines, and gives the uniforms of this page."""
        rows = [[*patch.matrix, (*patch.corner, *patch.origin)] for patch in patches]
        inputs = {**self.tables.uniforms, "patches": upload(np.array(rows)), "slots": self.tables.slots}
        page.clear()
        self._draw(patches, inputs, page)
        return inputs

    def _visibility_shader(self, draw: Draw, inputs: dict[str, Uniform]) -> GPUShader:
        shader = self._shaders.visibility(draw.program, scanlines=draw.scanline_steps is not None)
        bind(
            shader,
            **{name: inputs[name] for name in (*TABLES, "slots", "triangle_bits")},
            first_triangle=draw.first,
            triangle_count=draw.count,
        )
        if draw.program:
            bind(shader, own=self._own_parameters[draw.program])
        return shader

    def _draw(self, patches: list[Patch], inputs: dict[str, Uniform], page: Canvas) -> None:
        with page.drawing() as make_room:
            for draw in (draw for draw in self.tables.draws if draw.scanline_steps is None):
                shader = self._visibility_shader(draw, inputs)
                gpu.state.face_culling_set("BACK" if draw.culls else "NONE")
                total, most = draw.count * draw.repeats, drawing.TRIANGLES_PER_FLUSH
                for index, patch in enumerate(patches):
                    gpu.state.viewport_set(*patch.corner, *patch.size.tolist())
                    origin = (patch.corner + patch.origin).tolist()
                    bind(shader, patch_index=index, patch_size=patch.size.tolist(), patch_origin=origin)
                    for first in range(0, total, most):
                        count = min(total - first, most)
                        make_room(count)
                        self._draw_elements(shader, first, count)

    def _draw_elements(self, shader: GPUShader, first: int, count: int) -> None:
        batches, rest = divmod(count, TRIANGLES_PER_BATCH)
        if batches:
            bind(shader, first_element=first)
            self._batch.draw_instanced(shader, instance_count=batches)
        if rest:
            bind(shader, first_element=first + count - rest)
            self._batch.draw_range(shader, elem_start=0, elem_count=3 * rest)

    def _draw_scanlines(
        self,
        patches: list[Patch],
        inputs: dict[str, Uniform],
        page: Canvas,
        dispatches: list[list[tuple[int, int]]],
    ) -> Iterator[None]:
        for draw, ranges in zip(self.tables.draws, dispatches, strict=True):
            for turn in range(0, len(ranges), _DISPATCHES_PER_TURN):
                with drawing_state():
                    shader = self._visibility_shader(draw, inputs)
                    shader.image("page", page.colours[0])
                    bind(shader, patch_count=len(patches), culls=int(draw.culls))
                    for start, stop in ranges[turn : turn + _DISPATCHES_PER_TURN]:
                        bind(shader, first_element=start, end_element=stop)
                        gpu.compute.dispatch(shader, -(-len(patches) // PATCHES_PER_GROUP), 1, 1)
                yield None

    def _shade(
        self, patches: list[Patch], inputs: dict[str, Uniform], page: Canvas, shaded: Canvas
    ) -> list[Area]:
        """Gives each patch's area in `shaded`."""
        areas = []
        for patch in patches:
            left, top = (patch.corner // self._lattice.shear.diagonal()).tolist()
            areas.append((left, top, int(patch.texels.width), int(patch.texels.height)))
        with shaded.drawing():
            bind(self._shading, **inputs, page=page.colours[0], offsets=self._offsets)
            bind(self._shading, parameters_each=self.tables.parameters_each)
            for index, area in enumerate(areas):
                gpu.state.viewport_set(*area)
                bind(self._shading, patch_index=index, first_texel=area[:2])
                self._batch.draw_range(self._shading, elem_start=0, elem_count=3)
        return areas


def _joined(pieces: list[tuple[Patch, np.ndarray]], size: tuple[int, int]) -> np.ndarray:
    if len(pieces) == 1:
        return pieces[0][1]
    whole = np.empty((len(pieces[0][1]), size[1], size[0], 4), np.float32)
    for patch, values in pieces:
        left, top, right, bottom = map(int, patch.texels.corners)
        whole[:, top:bottom, left:right] = values
    return whole


def _dispatches(draw: Draw, most_steps: float) -> list[tuple[int, int]]:
    """Ranges of (instance, triangle) pairs that one invocation can finish."""
    if draw.scanline_steps is None:
        return []
    ends = np.cumsum(draw.scanline_steps, dtype=np.float64)
    repeats, within = np.divmod(np.arange(0, ends[-1] * draw.repeats, most_steps), ends[-1])
    starts = (repeats.astype(int) * draw.count + np.searchsorted(ends, within)).tolist()
    return list(zip(starts, [*starts[1:], draw.count * draw.repeats], strict=True))


def _group_offsets(lattice: Lattice) -> np.ndarray:
    """For each group of samples: their x offsets, their y offsets, and which of the four exist."""
    groups = np.split(lattice.offsets, np.cumsum(lattice.group_sizes)[:-1])
    return np.array([[*np.resize(g, (GROUP_SIZE, 2)).T, np.arange(GROUP_SIZE) < len(g)] for g in groups])
