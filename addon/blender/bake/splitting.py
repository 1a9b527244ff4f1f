"""Split the open file into the parts that each become an impostor."""

from collections.abc import Collection
from typing import Literal

import bpy
from bpy.types import Object

from ...errors import OctaviewError, nearest_hint
from ...settings.bake import ExtraKind
from ...settings.batch import Per
from ..scene.members import rendered_objects
from ..typed import current_layer, current_scene
from .extras import is_collider, level_of_detail
from .missing import require_present
from .selection import shows

Holder = Object | bpy.types.Collection
PartKind = Literal["collection", "object"]
FilePart = tuple[PartKind, str]  # and its name
_SURFACELESS = ("VOLUME", "GPENCIL", "GREASEPENCIL")
_NOTHING = {
    "collection": "No collection in it has geometry that renders. Bake it per file or per object.",
    "object": "It has no geometry that renders. Check that its objects show in renders.",
    "asset": "Nothing with geometry is marked as an asset in it. Use Mark as Asset in the Outliner.",
}


def list_parts(per: Per, keep: Collection[ExtraKind] = ()) -> list[FilePart]:
    scene = current_scene()
    rendered = set(rendered_objects(scene, current_layer()))
    blocks: list[Holder]
    if per == "asset":
        blocks = [b for b in (*bpy.data.collections, *bpy.data.objects) if b.asset_data and not b.library]
    else:
        tops = scene.collection.children if per == "collection" else _roots(list(scene.objects))
        blocks = [block for block in tops if block.is_missing or rendered.intersection(_members(block))]
        blocks = without_extras(blocks, keep)
    parts = parts_of(blocks)
    if not parts:
        raise OctaviewError(_NOTHING[per])
    return parts


def part_names() -> list[str]:
    """Of all that could be a part."""
    return [block.name_full for blocks in (bpy.data.objects, bpy.data.collections) for block in blocks]


def contents(collection: bpy.types.Collection) -> list[Holder]:
    """Its child collections and its own top-level objects."""
    return [*(c for c in collection.children if not c.hide_render), *_roots(list(collection.objects))]


def without_extras(blocks: list[Holder], keep: Collection[ExtraKind]) -> list[Holder]:
    """A collider or a lower level of detail that stands beside its model needs no impostor of its own."""
    levels = {block: level_of_detail(block.name) for block in blocks}
    finest = {stem: level or 0 for stem, level in sorted(levels.values(), key=lambda each: -(each[1] or 0))}
    return [
        block
        for block, (stem, level) in levels.items()
        if ("colliders" in keep or not is_collider(block))
        and ("lods" in keep or (level or 0) == finest[stem])
    ] or blocks


def parts_of(blocks: list[Holder]) -> list[FilePart]:
    """Of those objects and collections that have something to bake, or would have but for a lost library."""
    return sorted(
        ("object" if isinstance(block, Object) else "collection", block.name_full)
        for block in blocks
        if block.is_missing or any(shows(obj) and obj.type not in _SURFACELESS for obj in _members(block))
    )


def isolate_part(kind: PartKind, name: str) -> list[Object]:
    """Its objects, with the pivot active. This changes the open file, which must not be the user's."""
    blocks: dict[str, Holder] = {
        b.name_full: b for b in (bpy.data.objects if kind == "object" else bpy.data.collections)
    }
    if name not in blocks:
        raise OctaviewError(f"It has no {kind} '{name}'. {nearest_hint(name, blocks)}")
    block, view_layer = blocks[name], current_layer()
    objects = _members(block)
    require_present([block, *(() if isinstance(block, Object) else block.children_recursive)])
    if not isinstance(block, Object) and block.instance_offset.length:
        objects.insert(0, bpy.data.objects.new(name, None))
        objects[0].location = block.instance_offset
        roots = objects[:1]
    else:
        roots = _roots(objects)
    # An asset need not be in any scene, and only there are its transforms worked out.
    for obj in set(objects).difference(view_layer.objects):
        current_scene().collection.objects.link(obj)
    view_layer.update()
    view_layer.objects.active = min(roots, key=lambda obj: (obj.matrix_world.translation.z, obj.name))
    return objects


def _members(block: Holder) -> list[Object]:
    if isinstance(block, Object):
        # What only a collection that does not render holds is a cutter, a collider or the like.
        shown = (c for c in block.children_recursive if not _is_set_aside(c) or _is_set_aside(block))
        return [block, *shown]
    inner = (obj for child in block.children if not child.hide_render for obj in _members(child))
    return list(dict.fromkeys([*block.objects, *inner]))


def _is_set_aside(obj: Object) -> bool:
    collections = obj.users_collection
    return bool(collections) and all(collection.hide_render for collection in collections)


def _roots(objects: list[Object]) -> list[Object]:
    members = set(objects)
    return [obj for obj in objects if obj.parent not in members]
