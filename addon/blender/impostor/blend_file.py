"""Write impostors into a .blend file of their own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from ...atlas.quality import Quality
from ...errors import OctaviewError
from ...formats.impostor.sidecar import Sidecar
from ..scratch import Scratch
from ..typed import untyped
from .bounces import ENOUGH_TRANSPARENT_BOUNCES
from .near_object import NearObjects
from .prefab import build_prefab
from .shading import Shading
from .user_edits import seal


def write_blend(
    path: Path, assets: Sequence[tuple[str, Sidecar, Path | None]], maps: Path, quality: Quality
) -> None:
    """A file with one scene. Each asset has a name, a sidecar and perhaps a near mesh.

    One prefab stands where its source stood, and those of a set stand in a row.
    """
    is_set, edge = len(assets) > 1, 0.0
    with Scratch() as scratch:
        scene = scratch.own(bpy.data.scenes.new(path.stem))
        meshes = NearObjects(scratch)
        for name, sidecar, mesh in assets:
            shading = Shading(
                f"{name} impostor", maps, replace(sidecar, shared=path.stem if is_set else None), scratch
            )
            obj = build_prefab(name, shading, quality, mesh, meshes, scratch)
            seal([*shading.images.values(), *shading.groups.trees.values()])  # so that the next takes them up
            obj.location = (edge + sidecar.radius - sidecar.center[0], 0, 0) if is_set else sidecar.pivot
            edge += 2 * sidecar.radius
            obj.asset_mark()
            scene.collection.objects.link(obj)
        untyped(scene).cycles.transparent_max_bounces = ENOUGH_TRANSPARENT_BOUNCES
        scene.view_layers[0].update()
        try:
            bpy.data.libraries.write(str(path), {scene}, path_remap="NONE")
        except OSError as error:
            raise OctaviewError(f"Cannot write '{path.name}': {error}. Check the free space.") from error
