"""Write an impostor into a .blend file of its own."""

from pathlib import Path

import bpy

from ...atlas.quality import Quality
from ...errors import OctaviewError
from ...formats.impostor.sidecar import Sidecar
from ..scratch import Scratch
from ..typed import untyped
from .bounces import ENOUGH_TRANSPARENT_BOUNCES
from .building import build_mesh
from .shading import Shading


def write_blend(path: Path, name: str, folder: Path, sidecar: Sidecar, quality: Quality) -> None:
    """A file with one scene, in which the impostor stands where its source stood."""
    with Scratch() as scratch:
        mesh = build_mesh(Shading(f"{name} impostor", folder, sidecar, scratch), quality, scratch)
        obj = scratch.own(bpy.data.objects.new(f"{name} impostor", mesh))
        obj.location = sidecar.pivot
        obj.asset_mark()
        scene = scratch.own(bpy.data.scenes.new(name))
        scene.collection.objects.link(obj)
        untyped(scene).cycles.transparent_max_bounces = ENOUGH_TRANSPARENT_BOUNCES
        scene.view_layers[0].update()
        try:
            bpy.data.libraries.write(str(path), {scene}, path_remap="NONE")
        except OSError as error:
            raise OctaviewError(f"Cannot write '{path.name}': {error}. Check the free space.") from error
