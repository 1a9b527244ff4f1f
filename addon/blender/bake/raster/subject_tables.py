"""A subject in the tables that the shaders read, and the draws that cover it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ....core.impostor.lattice import Lattice
from ....steps import Steps
from ...gpu.attributes import is_readable, write_corner_values
from ...gpu.compiling import FloatFormat
from ...gpu.drawing import Uniform
from ...gpu.errors import Unsupported
from ...gpu.kept_tables import KeptTables
from ...gpu.lookups import Lookup
from ...gpu.pool import KeptPool
from ...gpu.program import Program
from ...gpu.tables import empty_table, upload_uniform
from ...materials.surface import ReducedMaterial
from ...scene.meshes import Attribute, PlacedMesh
from ..subject import PlacedStrands
from .sheets import sheet_leaders, without_twins
from .sizes import largest_stretch

# The first keeps the tables within about a gigabyte. The shaders count the second in ints.
_MOST_TRIANGLES = 3_000_000
_MOST_DRAWN_TRIANGLES = 1 << 30
# Triangles that take fewer loop steps than this are quicker as scanlines than in a software GL's pipeline.
_MOST_SCANLINE_STEPS = 400
_MOST_GROWTH = 8  # of such a triangle in a later pose, before it goes to the pipeline
# Finer mip levels than all but this share of a surface needs are left out.
_BLURRED_SHARE = 0.01


class Geometry(Protocol):
    """As much of a Subject as is drawn."""

    @property
    def meshes(self) -> list[PlacedMesh]: ...
    @property
    def others(self) -> list[PlacedStrands]: ...
    @property
    def origin(self) -> np.ndarray: ...
    @property
    def triangle_count(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Draw:
    """`count` triangles from `first`, for `repeats` successive instances."""

    program: Program | None  # None if opaque
    first: int
    count: int
    repeats: int
    culls: bool
    scanline_steps: np.ndarray | None  # for small triangles: the most steps that each can take


@dataclass(frozen=True)
class Workload:
    """For one view, instances included. Samples are counted as if every triangle faced the camera."""

    small_triangles: float
    large_triangles: float
    samples: float
    alpha_tested_samples: float


@dataclass(frozen=True, eq=False)
class _Run:
    """Triangles of one mesh that are drawn alike."""

    mesh: PlacedMesh
    first_instance: int
    material: int
    culls: bool
    triangles: np.ndarray
    areas: np.ndarray  # in the subject's space, at the mesh's largest scale
    steps: np.ndarray  # of the scanline loop, at most


@dataclass(frozen=True)
class KeptGeometry:
    """Triangles keep their places in the tables from pose to pose, so what stands still is sent once."""

    tables: KeptTables = field(default_factory=KeptTables)
    small: dict[Hashable, np.ndarray] = field(default_factory=dict)  # which of a run's are scanlines
    orders: dict[Hashable, np.ndarray] = field(default_factory=dict)  # of a draw's triangles


class SubjectTables:
    """Raises Unsupported before it touches the GPU. `texel` is the width of one, in the subject's units."""

    def __init__(self, subject: Geometry, lattice: Lattice, texel: float) -> None:
        require_drawable(subject)
        self.meshes = subject.meshes
        self.programs: list[Program] = []
        self._sample_size = texel / len(lattice.offsets) ** 0.5
        self._mip_size = self._sample_size * lattice.widest_footprint**0.5
        pixels_per_unit = float(np.linalg.norm(lattice.shear, 2)) / texel  # at most
        self._runs = list(self._split(subject, pixels_per_unit))
        # The visibility buffer names a triangle and its repeat in one float, as far as that is exact.
        self._triangle_bits = (sum(len(run.triangles) for run in self._runs) - 1).bit_length()
        repeats = max(len(mesh.matrices) for mesh in self.meshes)
        self.page_format: FloatFormat = "RG32F" if repeats << self._triangle_bits <= 1 << 24 else "RGBA32F"
        self.slots = max(len(program.slots) for program in self.programs) or 1
        # The different pieces of surface code. A material's last parameter says which is its own.
        self.surface_bodies = sorted({program.surface for program in self.programs})
        self.parameters_each = max(len(program.parameters) for program in self.programs) + 1

    def workload(self) -> Workload:
        total = np.zeros(4)
        for run in self._runs:
            samples, small = (
                run.areas.sum() / self._sample_size**2,
                np.count_nonzero(run.steps <= _MOST_SCANLINE_STEPS),
            )
            tested = samples if self.programs[run.material].opacity else 0
            total += len(run.mesh.matrices) * np.array([small, len(run.steps) - small, samples, tested])
        return Workload(*total.tolist())

    def upload(self, kept: KeptPool, geometry: KeptGeometry, *, scanlines: bool) -> Steps[None]:
        yield from kept.provide(self._footprints())
        self.parameters = np.zeros((len(self.programs), self.parameters_each, 4), np.float32)
        for rows, program in zip(self.parameters, self.programs, strict=True):
            rows[: len(program.parameters)] = program.parameter_rows(kept.pool)
            rows[-1] = self.surface_bodies.index(program.surface)
        self.uniforms: dict[str, Uniform] = {
            "pool": kept.texture,
            "parameters": geometry.tables.provide("parameters", self.parameters),
            "few_parameters": upload_uniform(self.parameters),
            "triangle_bits": self._triangle_bits,
        }
        instances = np.concatenate([_instance_rows(mesh) for mesh in self.meshes])
        self.uniforms["instances"] = geometry.tables.provide("instances", instances)
        self.draws = self._upload_triangles(geometry, scanlines)

    def _split(self, subject: Geometry, pixels_per_unit: float) -> Iterator[_Run]:
        numbers: dict[ReducedMaterial, int] = {}
        first_instance = 0
        for mesh in subject.meshes:
            areas, lengths = _sizes(mesh)
            steps = areas / self._sample_size**2 + 2.5 * pixels_per_unit * lengths + 5
            for slot in np.unique(mesh.slots):
                material = mesh.materials[slot]
                if material not in numbers:
                    numbers[material] = len(self.programs)
                    self.programs.append(Program(material, subject.origin.tolist(), knows_viewer=True))
                _require_attributes(mesh, self.programs[numbers[material]])
                worn = np.flatnonzero(mesh.slots == slot)
                parts = [(worn, material.culls)]
                if self.programs[numbers[material]].opacity and not material.culls:
                    single, paired = without_twins(mesh.positions[mesh.triangles[worn]])
                    parts = [(worn[single], False), (worn[paired], True)]
                for chosen, culls in (part for part in parts if len(part[0])):
                    yield _Run(
                        mesh, first_instance, numbers[material], culls, chosen, areas[chosen], steps[chosen]
                    )
            first_instance += len(mesh.matrices)

    def _footprints(self) -> dict[Lookup, float]:
        densities: dict[Lookup, list[np.ndarray]] = defaultdict(list)
        for run in self._runs:
            lookups = set(self.programs[run.material].lookups.values())
            by_uv = {uv: _uv_areas(run, uv) for uv in {lookup.uv for lookup in lookups}}
            for lookup in lookups:
                densities[lookup].append(by_uv[lookup.uv])
        footprints = {}
        for lookup, pieces in densities.items():
            uv_areas, areas = np.concatenate(pieces, axis=1)
            density = uv_areas / np.maximum(areas, 1e-30)
            order = np.argsort(density)
            low = order[np.searchsorted(np.cumsum(areas[order]), _BLURRED_SHARE * areas.sum())]
            footprints[lookup] = float(np.sqrt(density[low])) * (
                self._sample_size if lookup.exact else self._mip_size
            )
        return footprints

    def _upload_triangles(self, kept: KeptGeometry, scanlines: bool) -> list[Draw]:
        groups: dict[tuple[bool, int, int, bool], list[tuple[_Run, np.ndarray]]] = defaultdict(list)
        for number, run in enumerate(self._runs):
            small = kept.small.setdefault((number, len(run.steps)), run.steps <= _MOST_SCANLINE_STEPS)
            small = small & (run.steps <= _MOST_GROWTH * _MOST_SCANLINE_STEPS) & scanlines
            opacity = run.material if self.programs[run.material].opacity else -1
            for is_small in np.unique(small).tolist():
                groups[is_small, opacity, len(run.mesh.matrices), run.culls].append(
                    (run, np.flatnonzero(small == is_small))
                )

        total = sum(len(run.triangles) for run in self._runs)
        corner_table, attribute_table = empty_table(3 * total), empty_table(3 * total * self.slots)
        corners = corner_table[: 3 * total].reshape(total, 3, 4)
        attributes = attribute_table[: 3 * total * self.slots].reshape(total, self.slots, 3, 4)
        draws, end = [], 0
        # Scanlines come last, because they do not write the depth buffer. Opaque ones spare alpha tests.
        for (is_small, opacity, repeats, culls), members in sorted(
            groups.items(), key=lambda group: group[0]
        ):
            first = end
            for run, chosen in members:
                rows = slice(end, end + len(chosen))
                self._write(run, run.triangles[chosen], corners[rows], attributes[rows])
                end = rows.stop
            if opacity >= 0 and not is_small:
                if (first, end) not in kept.orders:
                    altitudes = np.concatenate([_altitudes(run, chosen) for run, chosen in members])
                    kept.orders[first, end] = first + np.argsort(-altitudes)
                order = kept.orders[first, end]
                corners[first:end], attributes[first:end] = corners[order], attributes[order]
            steps = np.concatenate([run.steps[chosen] for run, chosen in members]) if is_small else None
            program = self.programs[opacity] if opacity >= 0 else None
            draws.append(Draw(program, first, end - first, repeats, culls, steps))
        for name, table in (("corners", corner_table), ("attributes", attribute_table)):
            self.uniforms[name] = kept.tables.provide(name, table)
        return draws

    def _write(self, run: _Run, triangles: np.ndarray, corners: np.ndarray, attributes: np.ndarray) -> None:
        mesh, program = run.mesh, self.programs[run.material]
        corners[..., :3] = mesh.positions.take(mesh.triangles[triangles], axis=0)
        corners[:, 0, 3] = run.first_instance
        if program.opacity and not program.is_cut_out:
            corners[:, 1, 3] = 1 + triangles[sheet_leaders(mesh.positions, mesh.triangles[triangles])]
        corners[:, 2, 3] = (run.material + 1) * (-1 if program.shades_every_sample else 1)
        for slot, attribute in enumerate(program.slots):
            write_corner_values(mesh, attribute, triangles, attributes[:, slot])


def require_drawable(subject: Geometry) -> None:
    if subject.others:
        raise Unsupported(f"it has {subject.others[0].name}")
    if (
        sum(len(mesh.triangles) for mesh in subject.meshes) > _MOST_TRIANGLES
        or subject.triangle_count > _MOST_DRAWN_TRIANGLES
    ):
        raise Unsupported("it has too many triangles to hold at once")


def _require_attributes(mesh: PlacedMesh, program: Program) -> None:
    for attribute in program.slots:
        if not is_readable(mesh, attribute):
            raise Unsupported(
                f"material '{program.material.name}' reads an attribute '{attribute[1]}' "
                f"that '{mesh.name}' has not got as numbers or colours"
            )


def _sizes(mesh: PlacedMesh) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's area and longest edge in the subject's space, or what they can be at most."""
    positions = mesh.positions @ largest_stretch(mesh.matrices).T
    a, b, c = (positions.take(vertices, axis=0) for vertices in mesh.triangles.T)
    squares = [np.einsum("ij,ij->i", v, v) for v in (np.cross(b - a, c - a), b - a, c - b, a - c)]
    return np.sqrt(squares[0]) / 2, np.sqrt(np.max(squares[1:], axis=0))


def _altitudes(run: _Run, chosen: np.ndarray) -> np.ndarray:
    """A ray from above meets higher triangles first, so drawing them first spares alpha tests."""
    mesh = run.mesh
    return (
        mesh.positions[mesh.triangles[run.triangles[chosen]]].mean(1) @ mesh.matrices[0, 2, :3]
        + mesh.matrices[0, 2, 3]
    )


def _uv_areas(run: _Run, uv: Attribute | None) -> np.ndarray:
    """(2, n): each triangle's area in UV, and in the subject's space."""
    values = run.mesh.attributes.get(uv) if uv else None
    if values is None or values.shape[1] < 2:
        return np.stack([np.zeros_like(run.areas), run.areas])
    a, b, c = (values.take(corners, axis=0) for corners in run.mesh.corners[run.triangles].T)
    u, v = b - a, c - a
    return np.stack([np.nan_to_num(np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0])) / 2, run.areas])


def _instance_rows(mesh: PlacedMesh) -> np.ndarray:
    return np.hstack(
        [mesh.matrices.reshape(-1, 12), mesh.details, np.zeros((len(mesh.matrices), 2), np.float32)]
    )
