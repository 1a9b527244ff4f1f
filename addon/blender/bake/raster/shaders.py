"""Assemble and compile the shaders for one model."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import gpu
import numpy as np

from ....atlas.maps import COVERAGE, HEIGHT
from ....core.impostor.lattice import Lattice
from ...gpu.drawing import compiled
from ...gpu.program import Program, node_functions
from ...gpu.tables import RAMP_STEPS, TABLE_SHIFT, TABLE_WIDTH, UNIFORM_ROWS
from ...gpu.textures import DETAILS
from .model import Model

TRIANGLES_PER_BATCH = 4096
PATCHES_PER_GROUP = 8
TABLES = ("corners", "attributes", "instances", "patches", "pool")


class Shaders:
    def __init__(self, model: Model, lattice: Lattice) -> None:
        self._model = model
        samples = len(lattice.offsets)
        self._defines = {
            **{name: number for number, name in enumerate(("REPEAT", "EXTEND", "MIRROR", "CLIP"))},
            "TABLE_SHIFT": TABLE_SHIFT,
            "TABLE_WIDTH": TABLE_WIDTH,
            "RAMP_STEPS": RAMP_STEPS,
            "DETAILS": DETAILS,
            "TRIANGLES_PER_BATCH": TRIANGLES_PER_BATCH,
            "SLOTS": "slots",
            "SAMPLES": samples,
            "GROUPS": len(lattice.group_sizes),
            "SHEAR": _mat2(lattice.shear),
            "UNSHEAR": _mat2(np.linalg.inv(lattice.shear) * samples),
        }
        self._compiled: dict[tuple[Any, ...], Any] = {}

    def visibility(self, program: Program | None, *, scanlines: bool) -> Any:
        key = scanlines, program and (program.opacity, program.is_cut_out)
        if key not in self._compiled:
            self._compiled[key] = self._visibility(program, scanlines)
        return self._compiled[key]

    def _visibility(self, program: Program | None, scanlines: bool) -> Any:
        info = _create_info(TABLES, INT=("first_triangle", "triangle_count", "first_element"))
        slots = range(program.opacity_slots if program else 0)
        corners = [(f"a{slot}_{corner}", slot, corner) for slot in slots for corner in range(3)]
        defines: dict[str, Any] = {
            "PASS_ATTRIBUTES": " ".join(
                f"passed{n} = corner_attribute(triangle, {n}, corner);" for n in slots
            ),
            "PASSED_ATTRIBUTES": ", ".join(f"passed{n}" for n in slots),
            "LOAD_ATTRIBUTES": " ".join(
                f"vec4 {a} = corner_attribute(triangle, {n}, {c});" for a, n, c in corners
            ),
            "WEIGHTED_ATTRIBUTES": ", ".join(
                f"a{n}_0 * weights.x + a{n}_1 * weights.y + a{n}_2 * weights.z" for n in slots
            ),
        }
        opacity = ""
        if program:
            _uniform_rows(info, "own")
            defines.update({"HAS_OPACITY": "", "IS_CUT_OUT": str(program.is_cut_out).lower()})
            defines["param(index)"] = "own.rows[index]"
            arguments = ", ".join(f"vec4 a{n}" for n in slots)
            opacity = f"{node_functions()}float opacity({arguments})\n{{\n{program.opacity}\n}}\n"
        head = self._head(defines)
        if scanlines:
            _push_constants(info, INT=("end_element", "patch_count", "culls"))
            info.image(0, "RGBA32F", "FLOAT_2D", "page", qualifiers={"READ", "WRITE"})
            info.local_group_size(PATCHES_PER_GROUP, 1, 1)
            info.compute_source(head + opacity + glsl("visibility_scanlines"))
        else:
            _push_constants(info, VEC2=("patch_size", "patch_origin"), INT=("patch_index",))
            passed: Any = gpu.types.GPUStageInterfaceInfo("octaview_passed")
            passed.flat("VEC3", "identity")
            for slot in slots:
                passed.smooth("VEC4", f"passed{slot}")
            info.vertex_in(0, "FLOAT", "number")
            info.vertex_out(passed)
            info.fragment_out(0, "VEC4", "nearest")
            info.vertex_source(head + glsl("visibility_vertex"))
            info.fragment_source(head + opacity + glsl("visibility_fragment"))
        return compiled(info)

    def shading(self, layers: Sequence[str]) -> Any:
        info = _create_info(
            (*TABLES, "parameters", "page"),
            VEC2=("first_texel",),
            FLOAT=("texel_size",),
            INT=("patch_index", "parameters_each"),
        )
        _uniform_rows(info, "offsets", "few_parameters")
        row = "g_material * parameters_each + (index)"
        are_few = self._model.parameters.size <= 4 * UNIFORM_ROWS
        fourth = {COVERAGE.map: "coverage_height.x", HEIGHT.map: "coverage_height.y"}
        for slot, name in enumerate(layers):
            info.fragment_out(slot, "VEC4", f"out_{name}")
        defines = {
            "param(index)": f"few_parameters.rows[{row}]" if are_few else f"fetch(parameters, {row})",
            "WRITE_LAYERS": " ".join(
                f"out_{name} = vec4(sum.{name}, {fourth.get(name, '0.0')}) / float(SAMPLES);"
                for name in layers
            ),
        }
        *others, last = self._model.shapes
        branches = "".join(f"if (shape == {n}) {{\n{body}\n}} else " for n, body in enumerate(others))
        shade = (
            "Surface shade()\n{\nSurface surface;\nint shape = int(param(parameters_each - 1).x);\n"
            f"{branches}{{\n{last}\n}}\nreturn surface;\n}}\n"
        )
        info.vertex_in(0, "FLOAT", "number")
        info.vertex_source(glsl("shading_vertex"))
        parts = self._head(defines), node_functions(), glsl("shading_point"), shade, glsl("shading_fragment")
        info.fragment_source("".join(parts))
        return compiled(info)

    def _head(self, defines: Mapping[str, Any]) -> str:
        lines = "".join(f"#define {name} {value}\n" for name, value in {**self._defines, **defines}.items())
        return lines + glsl("common")


def _create_info(tables: Sequence[str], **constants: Sequence[str]) -> Any:
    info = gpu.types.GPUShaderCreateInfo()
    for slot, name in enumerate(tables):
        info.sampler(slot, "FLOAT_2D", name)
    _push_constants(info, **constants)
    _push_constants(info, INT=("slots",))
    return info


def _uniform_rows(info: Any, *names: str) -> None:
    """Small arrays are cheaper to read here than in a table."""
    info.typedef_source(f"struct Rows {{ vec4 rows[{UNIFORM_ROWS}]; }};")
    for slot, name in enumerate(names):
        info.uniform_buf(slot, "Rows", name)


def _push_constants(info: Any, **constants: Sequence[str]) -> None:
    for kind, names in constants.items():
        for name in names:
            info.push_constant(kind, name)


def _mat2(matrix: np.ndarray) -> str:
    return f"mat2({', '.join(f'{round(value)}.0' for value in matrix.T.ravel())})"


@cache
def glsl(name: str) -> str:
    return (Path(__file__).parent / "glsl" / f"{name}.glsl").read_text(encoding="utf-8")
