"""Assemble the shaders for one subject."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
from gpu.types import GPUShader

from ....atlas.maps import COVERAGE, HEIGHT
from ....core.impostor.lattice import Lattice
from ...gpu import material_glsl
from ...gpu.body_writer import glsl_bool
from ...gpu.compiling import (
    Uniforms,
    Variables,
    VertexStage,
    compute_shader,
    covering_viewport,
    drawing_shader,
    read_glsl,
)
from ...gpu.program import Program
from ...gpu.tables import UNIFORM_ROWS
from .subject_tables import SubjectTables

TRIANGLES_PER_BATCH = 4096
PATCHES_PER_GROUP = 8
TABLES = ("corners", "attributes", "instances", "patches", "pool", "swatches")

_VISIBILITY_CONSTANTS: Variables = dict.fromkeys(
    ("first_triangle", "triangle_count", "first_element", "slots", "triangle_bits"), "INT"
)


class Shaders:
    """`compiled` may come from another subject with the same lattice, and gets what this one adds."""

    def __init__(self, tables: SubjectTables, lattice: Lattice, compiled: dict[Hashable, GPUShader]) -> None:
        self._tables, self._compiled = tables, compiled
        samples = len(lattice.offsets)
        self._macros: dict[str, str | int] = {
            "TRIANGLES_PER_BATCH": TRIANGLES_PER_BATCH,
            "SAMPLES": samples,
            "WIDEST_FOOTPRINT": f"{lattice.widest_footprint:.3f}",
            "GROUPS": len(lattice.group_sizes),
            "STRIDES": _vector(lattice.strides),
            "FIRST_POSITION": _vector(
                lattice.positions[0] - np.linalg.solve(lattice.shear, lattice.offsets[0])
            ),
            "SHEAR": _mat2(lattice.shear),
            "UNSHEAR": _mat2(np.linalg.inv(lattice.shear) * samples),
        }

    def visibility(self, program: Program | None, *, scanlines: bool) -> GPUShader:
        """Draws the visibility buffer. `program` is the alpha test, or None for opaque triangles."""
        test = (program.opacity, program.is_cut_out, program.opacity_slots) if program else None
        key = scanlines, test, self._tables.page_format
        if key not in self._compiled:
            self._compiled[key] = self._scanlines(program) if scanlines else self._pipeline(program)
        return self._compiled[key]

    def _pipeline(self, program: Program | None) -> GPUShader:
        slots = program.opacity_slots if program else 0
        values = [f"corner_attribute(triangle, {slot}, corner)" for slot in range(slots)]
        head = self._head({**material_glsl.passing_macros(values), **_opacity_macros(program)})
        vertex = VertexStage(
            source=head + _glsl("visibility_vertex"),
            flat={"identity": "VEC4"},
            smooth=material_glsl.passed_attributes(slots),
        )
        return drawing_shader(
            _visibility_uniforms(
                program, {"patch_size": "VEC2", "patch_origin": "VEC2", "patch_index": "INT"}
            ),
            vertex,
            head + _opacity_function(program) + _glsl("visibility_fragment"),
            outputs=["nearest"],
        )

    def _scanlines(self, program: Program | None) -> GPUShader:
        slots = range(program.opacity_slots if program else 0)
        macros = {
            "LOAD_ATTRIBUTES": " ".join(
                f"vec4 a{slot}_{corner} = corner_attribute(triangle, {slot}, {corner});"
                for slot in slots
                for corner in range(3)
            ),
            "WEIGHTED_ATTRIBUTES": ", ".join(
                f"a{slot}_0 * weights.x + a{slot}_1 * weights.y + a{slot}_2 * weights.z" for slot in slots
            ),
            **_opacity_macros(program),
        }
        return compute_shader(
            _visibility_uniforms(program, {"end_element": "INT", "patch_count": "INT", "culls": "INT"}),
            self._head(macros) + _opacity_function(program) + _glsl("visibility_scanlines"),
            image="page",
            image_format=self._tables.page_format,
            group_size=PATCHES_PER_GROUP,
        )

    def shading(self, layers: Sequence[str]) -> GPUShader:
        """Turns the visibility buffer into these layers."""
        uniforms = Uniforms(
            textures=(*TABLES, "parameters", "page"),
            row_blocks=("offsets", "few_parameters"),
            constants={
                "first_texel": "VEC2",
                "patch_index": "INT",
                "parameters_each": "INT",
                "slots": "INT",
                "triangle_bits": "INT",
            },
        )
        row = "g_material * parameters_each + (index)"
        are_few = self._tables.parameters.size <= 4 * UNIFORM_ROWS
        fourth = {COVERAGE.map: "coverage_height.x", HEIGHT.map: "coverage_height.y"}
        macros = {
            "param(index)": f"few_parameters.rows[{row}]" if are_few else f"fetch(parameters, {row})",
            "WRITE_LAYERS": " ".join(
                f"out_{name} = vec4(sum.{name}, {fourth.get(name, '0.0')}) / float(SAMPLES);"
                for name in layers
            ),
        }
        source = (
            self._head(macros)
            + material_glsl.node_functions()
            + _glsl("shading_point")
            + _shade_function(self._tables.surface_bodies)
            + _glsl("shading_fragment")
        )
        if source not in self._compiled:
            outputs = [f"out_{name}" for name in layers]
            self._compiled[source] = drawing_shader(uniforms, covering_viewport(), source, outputs=outputs)
        return self._compiled[source]

    def _head(self, macros: Mapping[str, str]) -> str:
        return material_glsl.head({**self._macros, **macros}) + _glsl("subject") + _glsl("swatches")


def _visibility_uniforms(program: Program | None, constants: Variables) -> Uniforms:
    return Uniforms(
        textures=TABLES,
        row_blocks=["own"] if program else [],
        constants={**_VISIBILITY_CONSTANTS, **constants},
    )


def _opacity_macros(program: Program | None) -> dict[str, str]:
    if program is None:
        return {}
    return {
        "HAS_OPACITY": "",
        "IS_CUT_OUT": glsl_bool(program.is_cut_out),
        "param(index)": "own.rows[index]",
    }


def _opacity_function(program: Program | None) -> str:
    if program is None or program.opacity is None:
        return ""
    return material_glsl.opacity_function(program.opacity, program.opacity_slots)


def _shade_function(bodies: Sequence[str]) -> str:
    """Runs the body that the material's last parameter names."""
    *others, last = bodies
    branches = "".join(f"if (body == {number}) {{\n{body}\n}} else " for number, body in enumerate(others))
    return (
        "Surface shade()\n{\nSurface surface;\nint body = int(param(parameters_each - 1).x);\n"
        f"{branches}{{\n{last}\n}}\nreturn surface;\n}}\n"
    )


def _vector(values: np.ndarray) -> str:
    return f"vec{len(values)}({', '.join(f'{value:.6f}' for value in values)})"


def _mat2(matrix: np.ndarray) -> str:
    return f"mat2({', '.join(f'{round(value)}.0' for value in matrix.T.ravel())})"


def _glsl(name: str) -> str:
    return read_glsl(Path(__file__).parent / "glsl" / f"{name}.glsl")
