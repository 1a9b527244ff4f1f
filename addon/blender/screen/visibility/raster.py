"""Depth pictures on Blender's gpu module, with the baker's alpha tests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import ShaderNodeTexImage
from gpu.types import GPUBatch, GPUShader

from ....core.camera.view import View
from ....core.camera.viewports import Rect
from ....core.geometry import Indices
from ....steps import finish
from ...gpu import context, drawing, material_glsl, tables
from ...gpu.attributes import is_readable, write_corner_values
from ...gpu.compiling import Uniforms, Variables, VertexStage, drawing_shader, read_glsl
from ...gpu.drawing import Canvas, Uniform, bind, triangle_batch
from ...gpu.errors import Unsupported
from ...gpu.pool import Pool
from ...gpu.program import Program
from ...materials.graph import Link, Op, minus, times
from ...materials.surface import ReducedMaterial, Surface
from ...scene.meshes import Attribute, PlacedMesh
from ...typed import untyped
from .occluders import Occluder, is_clear, is_solid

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
    """Shaders and textures last from frame to frame."""

    def __init__(self) -> None:
        context.require_context()
        self._shaders: dict[tuple[str, int], GPUShader] = {}
        self._alpha_tests: dict[ReducedMaterial, _AlphaTest] = {}

    def load(self, occluders: list[Occluder], view: View, silhouettes: Indices, entries: Indices) -> None:
        """Take a frame, in which the depsgraph's entry `entries[i]` belongs to `silhouettes[i]`."""
        context.recycle_buffers()
        self._view, self._silhouettes, self._entries = view, silhouettes, entries
        self._earlier, self._alpha_tests = self._alpha_tests, {}
        self._hiding, self._showing = [], []
        for occluder in occluders:
            hiding, showing = zip(*occluder.opacities, strict=True)
            self._hiding.append(self._upload(occluder.mesh, hiding))
            self._showing.append(
                self._hiding[-1] if hiding == showing else self._upload(occluder.mesh, showing)
            )
        self._mesh_of = np.repeat(np.arange(len(occluders)), [len(each.entries) for each in occluders])
        self._entry_of = np.concatenate([np.empty(0, np.intp), *(each.entries for each in occluders)])
        self._world = np.concatenate([np.empty((0, 4, 4)), *(each.matrices for each in occluders)])

    def close(self) -> None:
        """GPU objects go with their last reference, which a traceback might otherwise hold."""
        vars(self).clear()

    def depths(self, group: Indices | None, area: Rect) -> np.ndarray:
        chosen: Indices = np.arange(len(self._entry_of))
        if group is not None:
            chosen = np.flatnonzero(np.isin(self._entry_of, self._entries[np.isin(self._silhouettes, group)]))
        # Always the whole picture, so that a surface gets the same depths every time.
        view = self._view
        near, far = view.near, min(view.far, _FARTHEST)
        window = (int(area.x - view.rect.x), int(area.y - view.rect.y), int(area.width), int(area.height))
        # Pictures are drawn upside down, which turns their faces round, to be read top row first.
        constants = [near, far, -1.0 if view.is_right_handed else 1.0, float(view.perspective)]
        instances = tables.upload(self._instance_rows(chosen))
        meshes, firsts, counts = np.unique(self._mesh_of[chosen], return_index=True, return_counts=True)
        canvas = Canvas(view.size, depth=True)
        canvas.clear()
        with canvas.drawing() as make_room:
            for mesh, first, count in zip(meshes.tolist(), firsts.tolist(), counts.tolist(), strict=True):
                for draw in (self._hiding if group is None else self._showing)[mesh]:
                    bind(
                        draw.alpha_test.shader, **draw.alpha_test.inputs, instances=instances, view=constants
                    )
                    draw.run(range(first, first + count), make_room)
        result = canvas.read_depth(window)
        return np.where(result < 1, result * np.float32(far - near) + np.float32(near), np.float32(np.inf))

    def _instance_rows(self, chosen: Indices) -> np.ndarray:
        to_clip = self._view.world_to_clip("vulkan")
        to_clip[2] = self._view.view_matrix("direct3d")[2]
        world = self._world[chosen]
        return np.concatenate([to_clip @ world, world[:, :3]], axis=1).astype(np.float32)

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
            if isinstance(node, ShaderNodeTexImage) and not (node.image and untyped(node.image).size[0]):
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
        flat={"placed": "VEC2"},  # the instance, and whether it is mirrored
        smooth={"seen_depth": "FLOAT", **material_glsl.passed_attributes(slots)},
    )
    fragment = head + material_glsl.opacity_function(opacity, slots) + _glsl("depth_fragment")
    return drawing_shader(uniforms, vertex, fragment, writes_depth=True)


def _glsl(name: str) -> str:
    return read_glsl(Path(__file__).with_name(f"{name}.glsl"))
