"""The impostor object: a convex shell around the model, whose material shows what lies behind it."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...errors import OctaviewError
from ...formats.impostor.sidecar import Sidecar
from ...shader import source as shader
from ..arrays import read_pixels
from .bounces import ENOUGH_TRANSPARENT_BOUNCES
from .material import Look, Shading
from .owning import Owned
from .shell import shape_shell


def build_mesh(name: str, folder: Path, sidecar: Sidecar, quality: str, own: Owned) -> Any:
    """A mesh in bake space, with its material and packed images."""
    shading = load_shading(name, folder, sidecar, own)
    mesh = own(bpy.data.meshes.new(name))
    shape_shell(mesh, sidecar)
    mesh.materials.append(shading.new_material(Look.of(sidecar, quality), own))
    return mesh


def load_shading(name: str, folder: Path, sidecar: Sidecar, own: Owned) -> Shading:
    images = {
        kind: _load_map(folder / file, kind, own)
        for kind, file in sidecar.maps.items()
        if kind in shader.LOOKUPS
    }
    for image in images.values():
        image.pack()
        image.packed_files[0].filepath = image.filepath_raw = f"//{Path(image.filepath_raw).name}"
    return Shading(name, sidecar, images, own)


def _load_map(path: Path, kind: str, own: Owned) -> Any:
    try:
        image = own(bpy.data.images.load(str(path)))
    except RuntimeError as error:
        raise OctaviewError(f"The map '{path}' is missing. Bake again.") from error
    image.colorspace_settings.name = "sRGB" if kind in shader.COLOUR_MAPS else "Non-Color"
    image.alpha_mode = "CHANNEL_PACKED"
    if not image.size[0]:
        raise OctaviewError(f"The map '{path}' is damaged. Bake again.")
    return image


def read_map(path: Path) -> np.ndarray:
    """(height, width, 4) of uint8 as stored, top row first."""
    with Owned() as own:
        pixels = read_pixels(_load_map(path, "data", own))
    return np.rint(np.multiply(pixels, 255, out=pixels), out=pixels)[::-1].astype(np.uint8)


def write_blend(path: Path, name: str, folder: Path, sidecar: Sidecar, quality: str) -> None:
    """A file with one scene, in which the impostor stands where its source stood."""
    with Owned() as own:
        mesh = build_mesh(f"{name} impostor", folder, sidecar, quality, own)
        obj = own(bpy.data.objects.new(f"{name} impostor", mesh))
        obj.location = sidecar.pivot
        obj.asset_mark()
        scene = own(bpy.data.scenes.new(name))
        scene.collection.objects.link(obj)
        scene.cycles.transparent_max_bounces = ENOUGH_TRANSPARENT_BOUNCES
        scene.view_layers[0].update()
        try:
            bpy.data.libraries.write(str(path), {scene}, path_remap="NONE")
        except OSError as error:
            raise OctaviewError(f"Cannot write '{path.name}': {error}. Check the free space.") from error
