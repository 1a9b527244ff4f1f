"""Depth pictures on Blender's gpu module, with the baker's alpha tests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import ShaderNodeTexImage
from gpu.types import GPUBatch, GPUShader

from ....core.camera.view import View
from ....core.camera.viewports import Rect
from ....core.geometry import Indices
from ....core.screen.windows import pages
from ....steps import finish
from ...gpu import context, drawing, material_glsl, tables
from ...gpu.attributes import is_readable, write_corner_values
from ...gpu.compiling import Uniforms, Variables, VertexStage, drawing_shader, read_glsl
from ...gpu.drawing import Area, Canvas, Uniform, bind, triangle_batch
from ...gpu.errors import Unsupported
from ...gpu.pool import Pool
from ...gpu.program import Program
from ...materials.graph import Link, Op, minus, times
from ...materials.surface import ReducedMaterial, Surface
from ...scene.image_pixels import has_pixels
from ...scene.meshes import Attribute, PlacedMesh
from .occluders import Occluder, is_clear, is_solid
from .specks import SpeckDepths

_FARTHEST = 1e12
_MOST_ATTRIBUTES = 12
_FRONT = minus(1.0, Link(Op("NewGeometry"), "Backfacing", "VALUE"))
# By whether it culls.
_SOLID = {False: ReducedMaterial(None, Surface()), True: ReducedMaterial(None, Surface(), culls=True)}


class _AlphaTest(NamedTuple):
    """A material's shader, and what it reads."""

    shader: GPUShader
    attributes: list[Attribute]
    inputs: dict[str, Uniform]


class _Draw(NamedTuple):
    alpha_test: _AlphaTest
    batch: GPUBatch
    triangles: int

    def run(self, instances: range, make_room: Callable[[int], None]) -> None:
        """In pieces that a GPU finishes in time: some instances at once, or else a part of one."""
        shader, most = self.alpha_test.shader, drawing.TRIANGLES_PER_FLUSH
        at_once = max(most // self.triangles, 1)
        for first in instances[::at_once]:
            bind(shader, first_instance=first)
            if self.triangles <= most:
                count = min(at_once, instances.stop - first)
                make_room(count * self.triangles)
                self.batch.draw_instanced(shader, instance_count=count)
                continue
            for start in range(0, self.triangles, most):
                count = min(most, self.triangles - start)
                make_room(count)
                self.batch.draw_range(shader, elem_start=3 * start, elem_count=3 * count)


class RasterDepths:
    """Shaders, textures and meshes last from frame to frame."""

    def __init__(self) -> None:
        context.require_context()
        self._shaders: dict[tuple[str, int], GPUShader] = {}
        self._alpha_tests: dict[ReducedMaterial, _AlphaTest] = {}
        self._draws: dict[PlacedMesh, tuple[list[_Draw], list[_Draw]]] = {}  # as it hides, and as it shows
        self._specks = SpeckDepths() if context.is_software() else None

    def load(self, occluders: list[Occluder], view: View, silhouettes: Indices, entries: Indices) -> None:
        """Take a frame, in which the depsgraph's entry `entries[i]` belongs to `silhouettes[i]`."""
        context.recycle_buffers()
        self._view = view
        self._earlier, self._alpha_tests = self._alpha_tests, {}
        earlier = self._draws
        self._draws = {each.mesh: earlier.get(each.mesh) or self._both_draws(each) for each in occluders}
        self._mesh_of = np.repeat(np.arange(len(occluders)), [len(each.entries) for each in occluders])
        entry_of = np.concatenate([np.empty(0, np.intp), *(each.entries for each in occluders)])
        by_entry = np.full(max(entry_of.max(initial=0), entries.max(initial=0)) + 1, -1)
        by_entry[entries] = silhouettes
        self._silhouette_of = by_entry[entry_of]
        self._world = np.concatenate([np.empty((0, 4, 4)), *(each.matrices for each in occluders)])
        if self._specks:
            self._specks.load(occluders, view, self._mesh_of, self._world)

    def close(self) -> None:
        """GPU objects go with their last reference, which a traceback might otherwise hold."""
        vars(self).clear()

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        is_chosen = np.isin(self._silhouette_of, () if group is None else group, invert=group is None)
        return self._in_place(np.flatnonzero(is_chosen), area, hiding=group is None)

    def others(self) -> np.ndarray:
        return self._in_place(np.flatnonzero(self._silhouette_of < 0), self._view.rect, hiding=True)

    def each_alone(
        self, windows: Indices, silhouettes: Indices, *, hiding: bool = False
    ) -> Iterator[list[tuple[int, np.ndarray]]]:
        if not len(silhouettes):
            return
        places, specks = np.zeros_like(windows), self._specks
        is_speck = specks.suited(windows, self._silhouette_of) if specks else np.zeros(len(self._world), bool)
        for page in pages(windows, silhouettes):
            places[page.silhouettes] = page.windows
            on_page, layers = np.isin(self._silhouette_of, page.silhouettes), []
            if specks and len(chosen := np.flatnonzero(on_page & is_speck)):
                own = self._silhouette_of[chosen]
                layers.append(specks.draw(chosen, page.size, places[own], windows[own]))
            if len(chosen := np.flatnonzero(on_page & ~is_speck)) or not layers:
                own = self._silhouette_of[chosen]
                shifts = places[own, :2] - windows[own, :2] + self._view.rect[:2]
                canvas = self._draw(chosen, page.size, places[own], shifts, hiding=hiding)
                layers.append(self._read(canvas, (0, 0, *page.size)))
            depths = reduce(np.minimum, layers)
            placed = zip(page.silhouettes.tolist(), page.windows.tolist(), strict=True)
            yield [(number, depths[top:bottom, left:right]) for number, (left, top, right, bottom) in placed]

    def _in_place(self, chosen: Indices, area: Rect, *, hiding: bool) -> np.ndarray:
        """It always draws the whole picture, so that a surface gets the same depths every time."""
        view, (x, y, width, height) = self._view, map(int, area)
        if not len(chosen):
            return np.full((height, width), np.inf, np.float32)
        canvas = self._draw(
            chosen, view.size, np.array([(0, 0, *view.size)]), np.zeros((1, 2)), hiding=hiding
        )
        return self._read(canvas, (x - int(view.rect.x), y - int(view.rect.y), width, height))

    def _draw(
        self, chosen: Indices, size: tuple[int, int], windows: Indices, shifts: np.ndarray, *, hiding: bool
    ) -> Canvas:
        """Each chosen instance is moved by its shift in pixels, and cut to its window on the canvas."""
        view = self._view
        # Pictures are drawn upside down, which turns their faces round, to be read top row first.
        constants = [*self._depth_range(), -1.0 if view.is_right_handed else 1.0, float(view.perspective)]
        instances = tables.upload(self._instance_rows(chosen, size, windows, shifts))
        meshes, firsts, counts = np.unique(self._mesh_of[chosen], return_index=True, return_counts=True)
        canvas, draws, bound = Canvas(size, depth=True), list(self._draws.values()), None
        canvas.clear()
        with canvas.drawing() as make_room:
            for mesh, first, count in zip(meshes.tolist(), firsts.tolist(), counts.tolist(), strict=True):
                for draw in draws[mesh][not hiding]:
                    if draw.alpha_test is not bound:
                        bound = draw.alpha_test
                        bind(bound.shader, **bound.inputs, instances=instances, view=constants)
                    draw.run(range(first, first + count), make_room)
        return canvas

    def _read(self, canvas: Canvas, area: Area) -> np.ndarray:
        depths, (near, far) = canvas.read_depth(area), self._depth_range()
        np.copyto(depths, np.inf, where=depths >= 1)
        depths *= np.float32(far - near)
        depths += np.float32(near)
        return depths

    def _depth_range(self) -> tuple[float, float]:
        return self._view.near, min(self._view.far, _FARTHEST)

    def _instance_rows(
        self, chosen: Indices, size: tuple[int, int], windows: Indices, shifts: np.ndarray
    ) -> np.ndarray:
        to_clip = self._view.world_to_clip("vulkan")
        to_clip[2] = self._view.view_matrix("direct3d")[2]
        rows = np.empty((len(chosen), 8, 4))
        rows[:, :4], rows[:, 4:7], rows[:, 7] = (
            to_clip @ self._world[chosen],
            self._world[chosen, :3],
            windows,
        )
        zoom = np.divide(self._view.size, size)
        rows[:, :2] = rows[:, :2] * zoom[:, None] + (zoom - 1 + 2 * shifts / size)[..., None] * rows[:, 3:4]
        return rows.astype(np.float32)

    def _both_draws(self, occluder: Occluder) -> tuple[list[_Draw], list[_Draw]]:
        hiding, showing = zip(*occluder.opacities, strict=True)
        draws = self._upload(occluder.mesh, hiding)
        return draws, draws if hiding == showing else self._upload(occluder.mesh, showing)

    def _upload(self, mesh: PlacedMesh, materials: Sequence[ReducedMaterial]) -> list[_Draw]:
        if moved := next((material for material in materials if material.displacement is not None), None):
            raise Unsupported(f"material '{moved.name}' is displaced")
        materials = [_SOLID[material.culls] if is_solid(material) else material for material in materials]
        draws = []
        for material in dict.fromkeys(materials):
            chosen = np.isin(mesh.slots, [slot for slot, m in enumerate(materials) if m is material])
            if is_clear(material) or not chosen.any():
                continue
            alpha_test, triangles = self._alpha_test(material), mesh.triangles[chosen]
            if alpha_test.attributes:  # they belong to face corners, so no vertex is shared
                columns = {"position": mesh.positions[triangles.ravel()]}
                for slot, attribute in enumerate(alpha_test.attributes):
                    columns[f"given{slot}"] = _corner_values(mesh, attribute, chosen)
                batch = triangle_batch(columns)
            else:
                batch = triangle_batch({"position": mesh.positions}, triangles)
            draws.append(_Draw(alpha_test, batch, len(triangles)))
        return draws

    def _alpha_test(self, material: ReducedMaterial) -> _AlphaTest:
        if material not in self._alpha_tests:
            self._alpha_tests[material] = self._earlier.get(material) or self._new_alpha_test(material)
        return self._alpha_tests[material]

    def _new_alpha_test(self, material: ReducedMaterial) -> _AlphaTest:
        if material.culls:
            material = replace(material, surface=Surface(alpha=times(material.surface.alpha, _FRONT)))
        for link in material.links():
            node = link.op.node
            if isinstance(node, ShaderNodeTexImage) and not (node.image and has_pixels(node.image)):
                raise Unsupported(f"an image behind the alpha of material '{material.name}' is missing")
        program = Program(material, (0.0, 0.0, 0.0))
        opacity = program.opacity or "return 1.0;"
        if "instance_row" in opacity or program.opacity_slots > _MOST_ATTRIBUTES:
            raise Unsupported(f"the alpha of material '{material.name}' reads object data or many attributes")
        pool = Pool()
        finish(pool.load(dict.fromkeys(program.lookups.values(), 0.0)))
        key = opacity, program.opacity_slots
        if key not in self._shaders:
            self._shaders[key] = _depth_shader(*key)
        inputs: dict[str, Uniform] = {
            "pool": pool.upload(),
            "parameters": tables.upload(program.parameter_rows(pool)),
        }
        return _AlphaTest(self._shaders[key], program.slots[: key[1]], inputs)


def _corner_values(mesh: PlacedMesh, attribute: Attribute, chosen: np.ndarray) -> np.ndarray:
    if not is_readable(mesh, attribute):
        raise Unsupported(f"'{mesh.name}' has no numbers in the attribute '{attribute[1]}'")
    values = np.zeros((np.count_nonzero(chosen), 3, 4), np.float32)
    write_corner_values(mesh, attribute, chosen, values)
    return values.reshape(-1, 4)


def _depth_shader(opacity: str, slots: int) -> GPUShader:
    given: Variables = {f"given{slot}": "VEC4" for slot in range(slots)}
    head = material_glsl.head(material_glsl.passing_macros(list(given))) + _glsl("depth")
    uniforms = Uniforms(
        textures=("instances", "parameters", "pool"),
        # `view` has near, far, -1 if faces are turned round, and 1 in perspective.
        constants={"view": "VEC4", "first_instance": "INT"},
    )
    vertex = VertexStage(
        source=head + _glsl("depth_vertex"),
        inputs={"position": "VEC3", **given},
        flat={"placed": "VEC2", "window": "VEC4"},  # the first has the instance, and whether it is mirrored
        smooth={"seen_depth": "FLOAT", **material_glsl.passed_attributes(slots)},
    )
    fragment = head + material_glsl.opacity_function(opacity, slots) + _glsl("depth_fragment")
    return drawing_shader(uniforms, vertex, fragment, writes_depth=True)


def _glsl(name: str) -> str:
    return read_glsl(Path(__file__).with_name(f"{name}.glsl"))
