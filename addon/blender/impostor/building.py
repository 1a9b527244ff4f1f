"""Build an impostor's mesh: a convex shell around the model, whose material shows what lies behind it."""

import bpy
from bpy.types import Mesh

from ...atlas.quality import Quality
from ..scratch import Scratch
from .material import Look, new_material
from .shading import Shading
from .shell import shape_shell
from .wrap import new_wrap_material


def build_mesh(shading: Shading, quality: Quality, scratch: Scratch, *, is_lit: bool = True) -> Mesh:
    """A mesh in bake space, with its materials. One that no light will fall on needs no wrap."""
    mesh = scratch.own(bpy.data.meshes.new(shading.name))
    material = new_material(shading, Look.of(shading.sidecar, quality)._replace(is_lit=is_lit), scratch)
    mesh.materials.append(material)
    if is_lit:
        mesh.materials.append(new_wrap_material(shading, material, scratch))
    shape_shell(mesh, shading.sidecar, 1 if is_lit else None)
    return mesh
