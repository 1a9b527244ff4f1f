"""Scatters that show collection instances and particles in their place, since only a scatter can swap."""

from collections import defaultdict
from collections.abc import Container, Iterable

import bpy
from bpy.types import Collection, Mesh, NodesModifier, NodeSocket, Object, Scene

from ... import compat
from ...scene.swaps import (
    REPLACED_MARK,
    SUBSTITUTE_MARK,
    is_instancing,
    is_replaced,
    is_substitute,
    set_instancing,
    swap_modifiers,
)
from ...scratch import Scratch
from ...typed import expect, numbers, present
from ..dependents import Dependents
from ..user_edits import discard
from ..wiring import Wiring
from .instancing import in_place_of
from .modifiers import remove_modifiers
from .particles import Particles, add_particles, particle_digest

# On a substitute of collection instances, and on a replaced emitter.
_COLLECTION, _DIGEST = "octaview_collection", "octaview_particles"
# What instances take from the object that makes them.
_INHERITED = (
    *("visible_camera", "visible_diffuse", "visible_glossy", "visible_transmission", "visible_shadow"),
    *("visible_volume_scatter", "is_holdout", "is_shadow_catcher", "pass_index", "lightgroup", "color"),
)


def why_irreplaceable(obj: Object, dependents: Dependents) -> str | None:
    """A substitute would neither hide with it nor come along where it is instanced."""
    animation = obj.animation_data
    curves = [*animation.drivers] if animation else []
    if animation and animation.action:
        curves += compat.action_curves(animation.action, compat.slot_of(animation))
    is_keyed = any(curve.data_path.startswith("hide_") for curve in curves)
    if obj.hide_render or obj.hide_viewport or obj.hide_get() or is_keyed:
        return "it is hidden, at least at times"
    if obj.library or obj.override_library:
        return "it comes from a library"
    is_read = obj.type == "EMPTY" and dependents.scatters(obj)
    return "it is instanced itself" if is_read or dependents.is_in_instanced_collection(obj) else None


def replace_empties(empties: Iterable[Object], scene: Scene) -> None:
    """The substitutes read the empties' places, which so stay free to move."""
    homes = _homes()
    known = {
        _likeness(members[0], homes): obj
        for obj in scene.objects
        if is_substitute(obj) and (members := originals(obj)) and members[0].type == "EMPTY"
    }
    groups = defaultdict(list)
    for empty in empties:
        groups[_likeness(empty, homes)].append(empty)
    for likeness, alike in groups.items():
        members = (known.get(likeness) or _for_empties(alike[0]))[SUBSTITUTE_MARK]
        for empty in alike:
            members.objects.link(empty)
            empty[REPLACED_MARK] = {}
            set_instancing(empty, False)


def replace_particles(emitter: Object, particles: Particles) -> None:
    with Scratch() as scratch:
        substitute, wire = _new(emitter, emitter.name, scratch)
        _finish(wire, add_particles(wire, expect(substitute.data, Mesh), particles))
        scratch.release()
    substitute.parent = emitter
    marked = {str(m.persistent_uid): m.show_viewport for m in particles.modifiers}
    emitter[REPLACED_MARK] = {**dict(emitter.get(REPLACED_MARK, {})), **marked}
    set_instancing(emitter, False)
    emitter[_DIGEST] = particle_digest(emitter)


def originals(obj: Object) -> list[Object]:
    """The user's objects that it is or stands for."""
    if not is_substitute(obj):
        return [obj]
    members = obj[SUBSTITUTE_MARK]
    return list(members.objects) if isinstance(members, Collection) else list(filter(None, [obj.parent]))


def release(objects: Container[Object] = ()) -> list[Object]:
    """Give these their own instances back, and all that a substitute no longer shows as they are.

    Those have been edited, hidden, copied or deleted, or their substitute swaps nothing. Gives them all.
    """
    own = [obj for obj in bpy.data.objects if not obj.library]
    substitutes, replaced = list(filter(is_substitute, own)), list(filter(is_replaced, own))
    if not (substitutes or replaced):
        return []
    dependents, homes = Dependents(), _homes()
    shown = {substitute: originals(substitute) for substitute in substitutes}
    unfit = {
        obj
        for substitute, members in shown.items()
        for obj in members
        if obj in objects
        or not (swap_modifiers(substitute) and homes[obj] and homes[obj] == homes[substitute])
        or not _is_shown_right(obj, substitute)
        or why_irreplaceable(obj, dependents)
    }
    for substitute, members in shown.items():
        if unfit.issuperset(members):
            _remove(substitute)
        else:
            for empty in unfit.intersection(members):
                substitute[SUBSTITUTE_MARK].objects.unlink(empty)
    kept = set().union(*shown.values()) - unfit
    released = [obj for obj in replaced if obj not in kept]
    for obj in released:
        set_instancing(obj, True)
        del obj[REPLACED_MARK]
        obj.pop(_DIGEST, None)
    return released


def _is_shown_right(obj: Object, substitute: Object) -> bool:
    if not is_replaced(obj) or is_instancing(obj) or _look(obj) != _look(substitute):
        return False
    if obj.type == "EMPTY":
        return obj.instance_collection == substitute.get(_COLLECTION)
    return obj.get(_DIGEST) == particle_digest(obj)


def _homes() -> dict[Object, set[Collection]]:
    """Each object's collections, but for ours. `users_collection` would search them all for each."""
    found = defaultdict(set)
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in () if collection.get(SUBSTITUTE_MARK) else collection.objects:
            found[obj].add(collection)
    return found


def _look(obj: Object) -> tuple[object, ...]:
    return tuple(numbers(obj.color) if name == "color" else getattr(obj, name) for name in _INHERITED)


def _likeness(empty: Object, homes: dict[Object, set[Collection]]) -> object:
    return empty.instance_collection, frozenset(homes[empty]), _look(empty)


def _for_empties(first: Object) -> Object:
    collection = present(first.instance_collection)
    with Scratch() as scratch:
        substitute, wire = _new(first, collection.name, scratch)
        members = scratch.own(bpy.data.collections.new(f".{collection.name} instances"))
        members[SUBSTITUTE_MARK] = True
        substitute[SUBSTITUTE_MARK], substitute[_COLLECTION] = members, collection
        places = wire.out("GeometryNodeCollectionInfo", members, True, transform_space="RELATIVE")
        _finish(wire, in_place_of(wire, places, wire.out("GeometryNodeCollectionInfo", collection)))
        scratch.release()
    return substitute


def _new(like: Object, name: str, scratch: Scratch) -> tuple[Object, Wiring]:
    name = f"{name} (swapped)"
    substitute = scratch.own(bpy.data.objects.new(name, scratch.own(bpy.data.meshes.new(f".{name}"))))
    substitute[SUBSTITUTE_MARK], substitute.hide_select = True, True
    for setting in _INHERITED:
        setattr(substitute, setting, getattr(like, setting))
    for collection in like.users_collection:
        collection.objects.link(substitute)
    wire = Wiring(scratch.own(present(bpy.data.node_groups.new(f".{name}", "GeometryNodeTree"))))
    wire.tree[SUBSTITUTE_MARK] = True
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    expect(substitute.modifiers.new("Instances", "NODES"), NodesModifier).node_group = wire.tree
    return substitute, wire


def _finish(wire: Wiring, instances: NodeSocket) -> None:
    wire("NodeGroupOutput", instances)
    wire.arrange()


def _remove(substitute: Object) -> None:
    remove_modifiers(swap_modifiers(substitute))
    trees = [m.node_group for m in substitute.modifiers if isinstance(m, NodesModifier) and m.node_group]
    members = substitute[SUBSTITUTE_MARK]
    parts = [present(substitute.data), *(tree for tree in trees if tree.get(SUBSTITUTE_MARK))]
    bpy.data.objects.remove(substitute)
    discard([*parts, *([members] if isinstance(members, Collection) else [])])
