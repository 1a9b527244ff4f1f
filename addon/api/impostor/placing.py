"""Put an impostor into the scene, or update the one that is there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Vector

from ...atlas.quality import Quality
from ...blender.bake.selection import select
from ...blender.impostor.building import build_mesh
from ...blender.impostor.realigning import stay_with_source
from ...blender.impostor.record import Record, describe_sources, records
from ...blender.impostor.scene_needs import prepare_scene
from ...blender.impostor.shading import Shading
from ...blender.impostor.updating import update_meshes
from ...blender.impostor.user_edits import seal
from ...blender.scratch import Scratch
from ...blender.typed import current_layer, current_scene
from ...errors import UsageError
from ...settings.bake import BakeSettings
from ...steps import make_way
from .distance_swap import Changes, refresh_swaps
from .handle import Baked, Impostor, ImpostorSet, open_baked


def add_impostor(
    impostor: Baked | str | Path,
    sources: Sequence[Object] = (),
    *,
    quality: Quality | None = None,
    towards: Sequence[float] = (0, 0, 0),
) -> Object:
    """Add an impostor object where its source stood, or one width from there `towards` a direction.

    Gives the object. `sources` are the objects that were baked, which `swap` needs to know. If the scene has
    an impostor from the same sidecar, that one and its copies are updated and stay where they are.

    The impostors of a set are added in a row, and their parent, an empty, is given.
    """
    impostor = open_baked(impostor)
    if isinstance(impostor, ImpostorSet):
        if sources:
            raise UsageError("'sources' are those of one impostor. Add the impostors of a set one by one.")
        return _add_set(impostor, quality)
    quality = BakeSettings(quality=quality or impostor.quality).quality
    return place(impostor, sources, quality, towards).objects[0]


def _add_set(shared: ImpostorSet, quality: Quality | None) -> Object:
    scene, added, edge = current_scene(), [], 0.0
    known, parent = set(scene.objects), None
    for impostor in shared.impostors:
        obj, radius = add_impostor(impostor, quality=quality), impostor.sidecar.radius
        if obj in known:
            parent = parent or obj.parent
        else:
            obj.location = Vector((edge + radius - impostor.sidecar.center[0], 0, 0))
            added.append(obj)
        edge += 2 * radius
    if not parent:
        parent = bpy.data.objects.new(f"{shared.name} impostors", None)
        scene.collection.objects.link(parent)
    for obj in added:
        obj.parent = parent
    return parent


def place(
    impostor: Impostor,
    sources: Sequence[Object],
    quality: Quality,
    towards: Sequence[float] | None,
    *,
    replaces: str | None = None,
    in_place: bool = False,
) -> Changes:
    """Update the impostor's objects, and give those in the scene. With `towards`, add one if there is none.

    `replaces` is the sidecar's path as the file has it stored, where the new one lies elsewhere.
    """
    make_way()
    scene = current_scene()
    sidecar, name, folder = impostor.sidecar, f"{impostor.name} impostor", impostor.path.parent
    earlier = {
        mesh: record
        for mesh, record in records().items()
        if not mesh.library
        and (record.sidecar == replaces or record.place(mesh).resolve() == impostor.path.resolve())
    }
    if not earlier and towards is None:
        return Changes([], [])
    baked = sidecar.source or {}
    chosen = select(current_layer(), sources).objects if sources else []
    # A swap must not hide a ground plane that the impostor does not show.
    shown = [obj for obj in chosen if obj.name not in baked.get("left_out", ())]
    described = describe_sources(shown, sidecar.pivot, baked.get("frame"))
    known = described or next((old.sources for old in earlier.values()), [])
    record = Record(
        str(impostor.path),
        sidecar.center,
        sidecar.radius,
        sidecar.atlas_layout.cell_texels,
        known,
        bpy.data.filepath,
        sidecar.pivot,
        sidecar.emission_strength,
    )
    if earlier:
        meshes, notes = list(earlier), update_meshes(earlier, name, folder, sidecar, quality)
    else:
        with Scratch() as scratch:
            meshes, notes = [build_mesh(Shading(name, folder, sidecar, scratch), quality, scratch)], []
            seal(scratch.release())
    for mesh in meshes:
        replace(record, corners=len(mesh.loops)).store(mesh)
    for mesh, old in earlier.items() if shown else ():
        wearers = [obj for obj in bpy.data.objects if obj.data == mesh and not obj.library]
        stay_with_source(wearers, old, record, in_place=in_place)
    objects = [obj for obj in scene.objects if obj.data in meshes]
    if not objects and towards is not None:
        objects = [bpy.data.objects.new(name, meshes[0])]
        objects[0].location = Vector(sidecar.pivot) + 2 * sidecar.radius * Vector(towards).normalized()
        # Not the active collection, which is often the source's own, and instanced elsewhere.
        scene.collection.objects.link(objects[0])
    notes += refresh_swaps(
        dict.fromkeys(meshes, record), [old.sidecar for old in earlier.values()], is_rebaked=True
    )
    prepare_scene(scene)
    return Changes(objects, notes)
