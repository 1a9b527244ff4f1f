"""Build an impostor's mesh: a convex shell around the model, whose material shows what lies behind it."""

from pathlib import Path

import bpy
from bpy.types import Mesh

from ...atlas.maps import COLOUR_MAPS, SAMPLED_MAPS
from ...atlas.quality import Quality
from ...formats.impostor.sidecar import Sidecar
from ..scratch import Scratch
from .map_images import load_map
from .material import Look, Shading
from .shell import shape_shell


def build_mesh(name: str, folder: Path, sidecar: Sidecar, quality: Quality, scratch: Scratch) -> Mesh:
    """A mesh in bake space, with its material and packed images."""
    shading = load_shading(name, folder, sidecar, scratch)
    mesh = scratch.own(bpy.data.meshes.new(name))
    shape_shell(mesh, sidecar)
    mesh.materials.append(shading.new_material(Look.of(sidecar, quality), scratch))
    return mesh


def load_shading(name: str, folder: Path, sidecar: Sidecar, scratch: Scratch) -> Shading:
    images = {
        kind: load_map(folder / file, scratch, is_colour=kind in COLOUR_MAPS)
        for kind, file in sidecar.maps.items()
        if kind in SAMPLED_MAPS
    }
    for image in images.values():
        image.pack()
        image.packed_files[0].filepath = image.filepath_raw = f"//{Path(image.filepath_raw).name}"
    return Shading(name, sidecar, images, scratch)
