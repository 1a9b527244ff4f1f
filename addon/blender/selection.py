"""Which objects make one impostor, where its origin is, and whether they are fit to bake."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ..errors import OctaviewError
from .evaluation import rendered_objects
from .impostor.record import is_impostor
from .missing import require_present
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
    if not (subject.parts or subject.others):
        raise OctaviewError(
            "There is no geometry to bake. Choose objects that have faces and show in renders."
        )
    if not _SMALLEST_RADIUS <= subject.hull.radius <= _LARGEST_RADIUS:
        raise OctaviewError(
            f"It is {2 * subject.hull.radius:.3g} units across, which cannot be baked. Check its scale."
        )


def _rendered_collections(layer: Any) -> Iterator[Any]:
    for child in layer.children:
        if not (child.exclude or child.collection.hide_render):
            yield child.collection
            yield from _rendered_collections(child)
