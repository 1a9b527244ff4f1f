"""Which objects make one impostor, where its origin is, and whether they are fit to bake."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ..errors import OctaviewError
from .evaluation import rendered_objects
from .image_files import unreadable_files
from .impostor.record import is_impostor
from .subject import Subject, is_seen

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD")
# In scene units. Floats and Blender's cameras give out beyond these.
_SMALLEST_RADIUS, _LARGEST_RADIUS = 1e-5, 1e9


class Selection(NamedTuple):
    objects: list[Any]
    root: Any  # the object whose origin is the pivot, or None for the file's origin


def select(view_layer: Any, objects: Sequence[Any] | None, root: Any = None) -> Selection:
    """None stands for all that the view layer renders."""
    view_layer.update()
    if objects is None:
        rendered = rendered_objects(view_layer)
        require_present([*rendered, *_rendered_collections(view_layer.layer_collection)])
        return Selection(_without_impostors([obj for obj in rendered if may_show(obj)]), None)
    if not objects:
        raise OctaviewError("Nothing is selected. Select the objects to bake.")
    objects = _without_impostors(objects)
    chosen = with_members(view_layer, objects)
    require_present(obj for obj in chosen if not obj.hide_render)
    root = root or view_layer.objects.active
    if root not in chosen:
        root = objects[0]
        while root.parent in chosen:
            root = root.parent
    return Selection([obj for obj in chosen if may_show(obj) and not obj.hide_render], root)


def with_members(view_layer: Any, objects: Sequence[Any]) -> list[Any]:
    """An empty or an armature stands for what it holds, and some parents instance their children."""
    holders = [
        obj for obj in objects if obj.type not in GEOMETRY_TYPES or obj.instance_type in ("VERTS", "FACES")
    ]
    children, chosen = defaultdict(list), dict.fromkeys(objects)
    for obj in bpy.data.objects if holders else ():
        children[obj.parent].append(obj)
    rendered = set(rendered_objects(view_layer) if holders else ())
    pending = [(holder, holder in rendered) for holder in holders]
    for parent, must_render in pending:
        for child in children.pop(parent, ()):
            pending.append((child, must_render))
            # Colliders and lower LODs wait in collections that do not render.
            if child in rendered or not must_render:
                chosen[child] = None
    return list(chosen)


def _without_impostors(objects: Sequence[Any]) -> list[Any]:
    """One that stands beside its source is not part of it."""
    return [obj for obj in objects if not is_impostor(obj)] or list(objects)


def may_show(obj: Any) -> bool:
    return is_seen(obj) and (obj.type in GEOMETRY_TYPES or obj.instance_type != "NONE")


def require_bakeable(subject: Subject) -> None:
    _require_libraries(subject)
    if not (subject.parts or subject.others):
        raise OctaviewError(
            "There is no geometry to bake. Choose objects that have faces and show in renders."
        )
    if not _SMALLEST_RADIUS <= subject.hull.radius <= _LARGEST_RADIUS:
        raise OctaviewError(
            f"It is {2 * subject.hull.radius:.3g} units across, which cannot be baked. Check its scale."
        )
    missing: dict[str, None] = {}
    for material in subject.materials:
        for op in {link.op for link in material.links() if link.op.kind in ("TexImage", "TexEnvironment")}:
            image = op.node.image
            if image is None:
                missing[f"no image in the {op} of material '{material.name}'"] = None
            else:
                missing.update(dict.fromkeys(f"'{name}'" for name in unreadable_files(image)))
    if missing:
        raise OctaviewError(
            f"Textures are missing or unreadable: {', '.join(missing)}. "
            "Restore them, or use File > External Data."
        )


def _require_libraries(subject: Subject) -> None:
    missing: list[Any] = [
        block for library in bpy.data.libraries for block in library.users_id if block.is_missing
    ]
    if not missing:
        return
    users, baked = bpy.data.user_map(), set(subject.objects)
    needed = []
    for block in missing:
        reached = [block]
        for user in reached:
            reached.extend(users[user].difference(reached))
        if baked.intersection(reached):
            needed.append(block)
    require_present(needed)


def require_present(blocks: Iterable[Any]) -> None:
    """What is linked from a lost library loads as an empty placeholder."""
    if lost := sorted(f"'{b.name}' from '{b.library.filepath}'" for b in blocks if b.is_missing):
        raise OctaviewError(f"Linked data is missing: {', '.join(lost)}. Restore or relocate the library.")


def _rendered_collections(layer: Any) -> Iterator[Any]:
    for child in layer.children:
        if not (child.exclude or child.collection.hide_render):
            yield child.collection
            yield from _rendered_collections(child)
