"""Compile a material's graph to GLSL.

Every number goes into a table of parameters, so materials of one shape share their code. The driver then
compiles less, and finds the shader of the last asset in its cache.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import ShaderNodeTexImage

from ...atlas.maps import SAMPLED_MAPS
from ..materials.graph import Link
from ..materials.surface import ReducedMaterial, is_cut_out
from ..scene.meshes import SWATCH_PLACE
from ..typed import expect
from .body_writer import BodyWriter, CodeInputs
from .errors import Unsupported
from .image_code import is_missing_alpha, sharply_used
from .lookups import image_problem
from .node_code import node_expression
from .pool import Pool
from .tables import UNIFORM_ROWS

# A step or a steep curve after one of these draws edges within a triangle.
_PLACES = ("TexCoord", "UVMap", "NewGeometry", "VertexColor", "Attribute")


class Program:
    """`opacity` and `surface` are function bodies, over `parameters` and the mesh attributes in `slots`.

    `opacity` is None for an opaque material, and reads only the first `opacity_slots`.
    `origin` is the world position that the shader's positions count from.
    `knows_viewer` says that the shader which calls `opacity` sets `g_to_viewer`.
    """

    def __init__(
        self, material: ReducedMaterial, origin: Sequence[float], *, knows_viewer: bool = False
    ) -> None:
        if material.displacement is not None:
            raise Unsupported(f"material '{material.name}' uses displacement")
        if is_missing_alpha(material.surface.alpha):
            material = replace(material, surface=replace(material.surface, alpha=1.0))
        inputs, alpha = CodeInputs(), material.surface.alpha
        self.material, self.is_cut_out = material, is_cut_out(alpha)
        self.slots, self.parameters, self.lookups = inputs.slots, inputs.parameters, inputs.lookups
        new_writer = partial(
            BodyWriter,
            material=material,
            used=set(material.links()),
            origin=origin,
            inputs=inputs,
            translate=node_expression,
        )

        writer = new_writer(in_opacity=True, knows_viewer=knows_viewer, sharp=set())
        self.opacity = None if alpha == 1.0 else writer.body({"return": alpha})
        self.opacity_slots = len(self.slots)
        if len(self.parameters) > UNIFORM_ROWS:
            raise Unsupported(f"material '{material.name}' has too many ramps behind its alpha")

        results = {f"surface.{name} =": material.surface.layer(name) for name in SAMPLED_MAPS}
        sharp = sharply_used(list(results.values()))
        writer = new_writer(in_opacity=False, knows_viewer=True, sharp=sharp)
        self.surface = writer.body(results)
        self.shades_every_sample = (
            writer.reads_exact_image or SWATCH_PLACE in self.slots or any(op.kind in _PLACES for op in sharp)
        )

    def parameter_rows(self, pool: Pool) -> np.ndarray:
        """The parameters (rows, 4), with the places of the program's images in the pool filled in."""
        rows = np.array(self.parameters, np.float32).reshape(-1, 4)
        for first, lookup in self.lookups.items():
            rows[first:][: len(pool.levels[lookup])] = pool.levels[lookup]
        return rows


def refusal_of(material: ReducedMaterial, link: Link) -> Unsupported | None:
    """Why the surface's code cannot have this output of a node, whatever its inputs are."""
    writer = BodyWriter(
        material=material,
        used=set(),
        origin=(0, 0, 0),
        inputs=CodeInputs(),
        translate=lambda *_: "",
        in_opacity=False,
        knows_viewer=True,
        sharp=set(),
    )
    if link.op.kind == "TexImage":  # its code would load the image
        problem = image_problem(expect(link.op.node, ShaderNodeTexImage))
        return writer.refusal(link.op, problem) if problem else None
    try:
        node_expression(writer, link)
    except Unsupported as refusal:
        return refusal
    return None
