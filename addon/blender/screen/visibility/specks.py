"""Depths of silhouettes whose triangles are a few pixels each, on software GL.

Its own pipeline spends far more on a triangle than on a pixel, and a compute shader a fifth of that or less.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import gpu
import numpy as np
from gpu.types import GPUShader, GPUTexture

from ....core.camera.view import View
from ....core.geometry import Floats, Indices, box_corners
from ...gpu import material_glsl, tables
from ...gpu.compiling import Uniforms, compute_shader, read_glsl
from ...gpu.drawing import bind, drawing_state
from ...scene.meshes import PlacedMesh
from ...typed import untyped
from .occluders import Occluder, is_solid

# Up to this area of a window, a compute shader is the quicker.
_PIXELS_PER_TRIANGLE, _PIXELS_PER_DRAW = 8, 512
_MOST_TURNS = 60_000  # Mesa ends all loops of an invocation after 65,535 turns
_MOST_TRIANGLES_PER_JOB = 16
_MOST_ENTRIES = 1 << 23  # floats number them
_GROUP_SIZE, _JOBS_PER_DISPATCH = 64, tables.TABLE_WIDTH * 64
_NOTHING = int(np.float32(np.inf).view(np.uint32))


class SpeckDepths:
    """It knows no alpha tests, and does not clip at the near plane."""

    def __init__(self) -> None:
        self._occluders: Sequence[Occluder] = ()
        self._meshes: list[PlacedMesh] | None = None

    def load(self, occluders: Sequence[Occluder], view: View, mesh_of: Indices, world: Floats) -> None:
        """Instance i is the mesh of `occluders[mesh_of[i]]` under `world[i]`."""
        meshes = [each.mesh for each in occluders]
        if meshes != self._meshes:
            self._meshes, self._occluders = meshes, occluders
            for outdated in ("_layout", "_table"):
                vars(self).pop(outdated, None)
        self._view, self._mesh_of, self._world = view, mesh_of, world

    def suited(self, windows: Indices, silhouette_of: Indices) -> np.ndarray:
        """For each instance, whether to draw it here."""
        _, counts, corners = self._layout
        own, triangles = np.flatnonzero(silhouette_of >= 0), counts[self._mesh_of]
        totals = np.bincount(silhouette_of[own], triangles[own], len(windows))
        areas = np.prod(windows[:, 2:] - windows[:, :2], axis=1)
        is_small = areas <= np.minimum(_PIXELS_PER_TRIANGLE * totals + _PIXELS_PER_DRAW, _MOST_TURNS)
        to_depth = self._view.view_matrix("direct3d")[2] @ self._world
        nearest = np.einsum("icj,ij->ic", corners[self._mesh_of], to_depth[:, :3]).min(axis=1, initial=np.inf)
        is_clear_of_camera = nearest + to_depth[:, 3] > self._view.near
        return np.append(is_small, False)[silhouette_of] & (triangles > 0) & is_clear_of_camera

    def draw(self, chosen: Indices, size: tuple[int, int], places: Indices, windows: Indices) -> np.ndarray:
        """A page (height, width), on which each chosen instance has its window at its place."""
        areas = np.prod(windows[:, 2:] - windows[:, :2], axis=1)
        with drawing_state():
            page = GPUTexture(size, format="R32UI")
            page.clear(format="UINT", value=(_NOTHING,))
            instances = tables.upload(self._instance_rows(chosen, places, windows))
            farthest = float(min(self._view.far - self._view.near, 1e30))
            for jobs in self._jobs(chosen, areas):
                table = tables.upload(jobs)
                bind(self._shader, instances=instances, meshes=self._table, jobs=table, farthest=farthest)
                self._shader.image("page", page)
                gpu.compute.dispatch(self._shader, -(-len(jobs) // _GROUP_SIZE), 1, 1)
            bits = untyped(page.read())
        bits.dimensions = size[0] * size[1]
        return np.frombuffer(bits, np.float32).reshape(size[::-1]) + np.float32(self._view.near)

    def _jobs(self, chosen: Indices, areas: Indices) -> Iterator[np.ndarray]:
        """For each dispatch, rows of an instance and a range of triangles. A table's padding is no work."""
        # A dispatch's invocations take their turns together, so they need the same number of triangles.
        steps = np.clip(_MOST_TURNS // (areas + 2), 1, _MOST_TRIANGLES_PER_JOB)
        for step in np.unique(steps).tolist():
            alike = np.flatnonzero(steps == step)
            firsts, counts = (values[self._mesh_of[chosen[alike]]] for values in self._layout[:2])
            offsets = np.append(0, np.cumsum(-(-counts // step)))
            for start in range(0, offsets[-1], _JOBS_PER_DISPATCH):
                numbers = np.arange(start, min(start + _JOBS_PER_DISPATCH, offsets[-1]))
                own = np.searchsorted(offsets, numbers, side="right") - 1
                starts = firsts[own] + step * (numbers - offsets[own])
                ends = np.minimum(starts + step, (firsts + counts)[own])
                yield np.stack([alike[own], starts, ends, np.zeros_like(own)], axis=1).astype(np.float32)

    def _instance_rows(self, chosen: Indices, places: Indices, windows: Indices) -> np.ndarray:
        view, rows = self._view, np.zeros((len(chosen), 6, 4))
        to_pixels = view.world_to_clip("vulkan")
        to_pixels[:2] = (to_pixels[:2] + to_pixels[3]) * np.divide(view.size, 2)[:, None]
        to_pixels[2] = view.view_matrix("direct3d")[2] - (0, 0, 0, view.near)
        rows[:, :4], rows[:, 4] = to_pixels @ self._world[chosen], places
        rows[:, :2] -= (windows[:, :2] - view.rect[:2])[..., None] * rows[:, 3:4]
        is_mirrored = np.linalg.det(self._world[chosen, :3, :3]) < 0
        rows[:, 5, 0] = np.where(is_mirrored == view.is_right_handed, 1, -1)
        return rows.astype(np.float32)

    @cached_property
    def _layout(self) -> tuple[Indices, Indices, Floats]:
        """For each mesh: its first entry in the table, its triangles there, and the corners of its box."""
        count, free = len(self._occluders), 0
        (firsts, counts), bounds = np.zeros((2, count), np.intp), np.zeros((2, count, 3))
        for number, occluder in enumerate(self._occluders):
            mesh = occluder.mesh
            end = free + len(mesh.triangles) + len(mesh.positions)
            is_plain = all(hiding is showing and is_solid(hiding) for hiding, showing in occluder.opacities)
            if is_plain and end <= _MOST_ENTRIES:
                firsts[number], counts[number], free = free, len(mesh.triangles), end
                columns = np.ascontiguousarray(mesh.positions.T)
                bounds[:, number] = columns.min(axis=1), columns.max(axis=1)
        return firsts, counts, box_corners(*bounds)

    @cached_property
    def _table(self) -> GPUTexture:
        """Of each mesh the triangles, and then the vertices."""
        firsts, counts, _ = self._layout
        taken = [(self._occluders[n], int(firsts[n])) for n in np.flatnonzero(counts).tolist()]
        table = tables.empty_table(sum(len(o.mesh.triangles) + len(o.mesh.positions) for o, _ in taken))
        for occluder, first in taken:
            mesh, middle = occluder.mesh, first + len(occluder.mesh.triangles)
            table[first:middle, :3] = mesh.triangles + middle
            table[first:middle, 3] = np.array([each.hiding.culls for each in occluder.opacities])[mesh.slots]
            vertices = table[middle : middle + len(mesh.positions)]
            vertices[:, :3], vertices[:, 3] = mesh.positions, 1
        return tables.upload(table)

    @cached_property
    def _shader(self) -> GPUShader:
        uniforms = Uniforms(textures=("jobs", "instances", "meshes"), constants={"farthest": "FLOAT"})
        source = material_glsl.head({}) + read_glsl(Path(__file__).with_suffix(".glsl"))
        return compute_shader(uniforms, source, image="page", image_format="R32UI", group_size=_GROUP_SIZE)
