"""Which objects make one impostor, where its origin is, and whether they are fit to bake."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...errors import OctaviewError
from ..handlers import has_frame_handlers
from ..impostor.record import is_impostor
from ..scene.members import (
    GEOMETRY_TYPES,
    has_geometry,
    is_matte,
    layer_collections,
    rendered_layers,
    rendered_objects,
    seen_objects,
    with_companions,
)
from ..scene.notes import absence_notes
from ..typed import expect
from .missing import require_present
from .subject import Subject

# In scene units. Floats and Blender's cameras give out beyond these.
_SMALLEST_RADIUS, _LARGEST_RADIUS = 1e-5, 1e9


class Selection(NamedTuple):
    objects: list[Object]
    root: Object | None  # the object whose origin is the pivot, or None for the file's origin


def select(view_layer: ViewLayer, objects: Sequence[Object] | None, root: Object | None = None) -> Selection:
    """None stands for all that the view layer renders."""
    view_layer.update()
    scene = expect(view_layer.id_data, Scene)
    if objects is None:
        collections = (c for layer in rendered_layers(scene, view_layer) for c in layer_collections(layer))
        require_present([*rendered_objects(scene, view_layer), *collections])
        seen = seen_objects(scene, view_layer)
        return Selection(_without_impostors(list(filter(_may_show, seen))), None)
    if not objects:
        raise OctaviewError("Nothing is selected. Select the objects to bake.")
    objects = _without_impostors(objects)
    chosen = with_companions(with_members(view_layer, objects), rendered_objects(scene, view_layer))
    require_present(obj for obj in chosen if not obj.hide_render)
    root = root or view_layer.objects.active
    if root is None or root not in chosen:
        root = objects[0]
        while root.parent and root.parent in chosen:
            root = root.parent
    return Selection(list(filter(_may_show, chosen)), root)


def with_members(view_layer: ViewLayer, objects: Sequence[Object]) -> list[Object]:
    """An empty or an armature stands for what it holds, and some parents instance their children."""
    holders = [
        obj for obj in objects if obj.type not in GEOMETRY_TYPES or obj.instance_type in ("VERTS", "FACES")
    ]
    children, chosen = defaultdict(list), dict.fromkeys(objects)
    for obj in bpy.data.objects if holders else ():
        children[obj.parent].append(obj)
    rendered = set(seen_objects(expect(view_layer.id_data, Scene), view_layer)) if holders else ()
    pending = [(holder, holder in rendered and not holder.hide_render) for holder in holders]
    for parent, must_render in pending:
        for child in children.pop(parent, ()):
            pending.append((child, must_render))
            # Colliders and lower LODs wait in collections that do not render.
            if child in rendered or not must_render:
                chosen[child] = None
    return list(chosen)


def _without_impostors(objects: Sequence[Object]) -> list[Object]:
    """One that stands beside its source is not part of it."""
    return [obj for obj in objects if not is_impostor(obj)] or list(objects)


def shows(obj: Object) -> bool:
    """Going by its switches as they stand."""
    return has_geometry(obj) and obj.visible_camera and not (obj.hide_render or is_matte(obj))


def _may_show(obj: Object) -> bool:
    """At some frame."""
    return shows(obj) or (has_geometry(obj) and bool(obj.animation_data or has_frame_handlers()))


def require_bakeable(subject: Subject) -> None:
    if not (subject.meshes or subject.others):
        cause = "There is no geometry to bake. Choose objects that have faces and show in renders."
        raise OctaviewError(
            " ".join([cause, *subject.notes, *absence_notes(subject.reader.scene, subject.reader.view_layer)])
        )
    if not _SMALLEST_RADIUS <= subject.hull.radius <= _LARGEST_RADIUS:
        raise OctaviewError(
            f"It is {2 * subject.hull.radius:.3g} units across, which cannot be baked. Check its scale."
        )
