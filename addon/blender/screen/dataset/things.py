"""What gets one label: a group of objects, or one of the instances that they scatter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

import bpy
import numpy as np
from bpy.types import Object

from ....core.geometry import Indices
from ...scene.dependence import needed_by
from ...scene.instances import Drawable, Instances
from ...scene.members import base_name
from ...typed import original, present
from ..groups import Head, ObjectGroup, category, has_category, lineage

Key = tuple[object, ...]


@dataclass(eq=False)
class Thing:
    name: str
    category: str
    root: Object | None  # whose origin and axes it has; None for a collection
    members: Sequence[Object] = ()  # the scene's own objects, unless it is an instance
    # The objects that it has instances of, and for each a row of the frame's `Instances`.
    sources: dict[Object, int] = field(default_factory=dict)


def with_parts_joined(groups: Sequence[ObjectGroup]) -> list[ObjectGroup]:
    """Puts together what is plainly one thing, where the user has given no class."""
    bearers = {obj: bearer for group in groups if (obj := _loose(group)) and (bearer := _bearer(obj))}
    joined = _with_rigs_joined([group for group in groups if group.root not in bearers])
    number_of = {obj: number for number, group in enumerate(joined) for obj in group.members}
    for hair, bearer in bearers.items():
        if (number := number_of.get(bearer)) is None:
            joined.append(ObjectGroup.of(hair))
        else:
            joined[number] = joined[number]._replace(members=(*joined[number].members, hair))
    return joined


def _loose(group: ObjectGroup) -> Object | None:
    return group.root if len(group.members) == 1 and not is_classed(group) else None


def _bearer(obj: Object) -> Object | None:
    """What it grows on, if it is hair."""
    return (obj.data.surface or obj.parent) if isinstance(obj.data, bpy.types.Curves) else None


def _with_rigs_joined(groups: Sequence[ObjectGroup]) -> list[ObjectGroup]:
    """The loose meshes that follow one armature are one character, and are named after it."""
    following: dict[Object | int, list[ObjectGroup]] = defaultdict(list)
    for number, group in enumerate(groups):
        obj = _loose(group)
        following[(obj and rig_of(obj)) or number].append(group)
    return [
        ObjectGroup.of(rig, [part.members[0] for part in parts])
        if isinstance(rig, Object) and len(parts) > 1
        else parts[0]
        for rig, parts in following.items()
    ]


def rig_of(obj: Object) -> Object | None:
    """The armature that deforms it, or that it is a rigid part of. A child with its own class is no part."""
    is_part = obj.type == "MESH" and obj.parent and obj.parent.type == "ARMATURE" and not has_category(obj)
    return obj.find_armature() or (obj.parent if is_part else None)


def is_classed(group: ObjectGroup) -> bool:
    """Whether the user has given it a class. A collection is a group only because they said so."""
    root = group.root
    return (
        root is None
        or has_category(root)
        or bool(_instanced(root) and has_category(present(_instanced(root))))
    )


def classed_head(source: Object) -> Head | None:
    """What gives its class to an object that is instanced, and so may be in no scene."""
    heads: list[Head] = [*lineage(source), *source.users_collection]
    return next(filter(has_category, heads), None)


class ThingSorter:
    """Sorts the rows of `Instances` into things. Unless `splits`, instances are part of what makes them."""

    def __init__(
        self,
        groups: Sequence[ObjectGroup],
        left_out: Collection[Object],
        classes: Collection[str],
        *,
        splits: bool,
    ) -> None:
        self._left_out, self._classes, self._splits = left_out, classes, splits
        self._group_of = {obj: group for group in groups for obj in group.members if obj not in left_out}
        self._head, self._lenders = cache(classed_head), cache(_lenders)
        self._instance_class = cache(self._class_of)

    def wants(self, name: str) -> bool:
        """Whether things of that class are labelled."""
        return bool(name) and (not self._classes or name in self._classes)

    def sort(self, instances: Instances, shows: Callable[[Drawable], bool]) -> tuple[list[Thing], Indices]:
        """The things, and each row's number among them or else -1."""
        things: dict[Key, Thing] = {}
        rows_of: dict[Key, list[int]] = defaultdict(list)
        places = cache(instances.levels)
        leads = _leading_levels(instances, places)
        for drawable, rows in instances.rows.items():
            group, source = self._group_of.get(drawable.owner), self._source(drawable)
            if not group or source in self._left_out or drawable.is_matte or not shows(drawable):
                continue
            is_apart = drawable.is_instanced and self._splits and self._stands_apart(group, drawable, source)
            for row in rows.tolist():
                name = is_apart and self._instance_name(
                    drawable, source, places()[row], leads[drawable.owner]
                )
                key: Key = (drawable.owner, name) if name else (group.root, group.name)
                if key not in things:
                    own = Thing(group.name, group.category, group.root, group.members)
                    things[key] = Thing(name, "", None) if name else own
                if drawable.is_instanced:
                    things[key].sources.setdefault(source, row)
                rows_of[key].append(row)
        kept: list[Thing] = []
        thing_of = np.full(len(instances.entries), -1)
        for key, thing in sorted(things.items(), key=lambda item: item[1].name):
            if not thing.members:
                thing.category, thing.root = self._instance_class(tuple(thing.sources))
            if self.wants(thing.category):
                thing_of[rows_of[key]] = len(kept)
                kept.append(thing)
        return kept, thing_of

    def _source(self, drawable: Drawable) -> Object:
        """Geometry Nodes pass off another object's mesh as their own, but it keeps its name."""
        source = original(drawable.source)
        if drawable.is_instanced and source == drawable.owner:
            return self._lenders(source).get(drawable.data.name, source)
        return source

    def _stands_apart(self, group: ObjectGroup, drawable: Drawable, source: Object) -> bool:
        """A classed tree keeps its leaves, and a collection's instance its parts, if those have no class."""
        head, collection = self._head(source), _instanced(drawable.owner)
        if collection:
            return head not in (None, collection) and not is_classed(group)
        return not is_classed(group) or (source != drawable.owner and head is not None)

    def _instance_name(self, drawable: Drawable, source: Object, place: Sequence[int], lead: int) -> str:
        """The same for all its parts. Empty for the owner's own geometry, as a text's is listed."""
        owner = drawable.owner
        if _instanced(owner):
            steps: list[object] = [*place[:-1], present(self._head(source)).name]
        elif owner.instance_type in ("VERTS", "FACES"):
            steps = [source.name, *place] if len(place) == 1 else [place[0]]
        else:
            steps = list(place[:lead]) if len(place) >= lead else []
        return f"{owner.name}/{'.'.join(map(str, steps))}" if steps else ""

    def _class_of(self, sources: tuple[Object, ...]) -> tuple[str, Object]:
        """The class and the root of an instance that is made of these."""
        top = min(sources, key=lambda source: len(lineage(source)))
        if head := next(filter(None, map(self._head, (top, *sources))), None):
            return category(head), head if isinstance(head, Object) and head in lineage(top) else top
        is_one_object = all(top in lineage(source) for source in sources)
        shared = [each for each in top.users_collection if all(each in s.users_collection for s in sources)]
        return base_name((top if is_one_object or not shared else shared[0]).name), top


def _instanced(obj: Object) -> bpy.types.Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def _lenders(obj: Object) -> dict[str, Object]:
    """The objects that its modifiers use, by the names of their data."""
    used = needed_by([obj]) if obj.modifiers else ()
    others = sorted((each for each in used if isinstance(each, Object)), key=lambda each: each.name)
    return {each.data.name: each for each in others if each.data and each.data != obj.data}


def _leading_levels(instances: Instances, places: Callable[[], list[list[int]]]) -> dict[Object, int]:
    """For each owner, how many levels of a place tell its instances apart. The rest number their parts.

    The first level is the particle system where there is one, and likewise the kind of geometry where an
    object's own is listed among its instances.
    """
    leads: dict[Object, int] = defaultdict(lambda: 1)
    for drawable, rows in instances.rows.items():
        owner = drawable.owner
        if drawable.is_instanced and (
            any(present(s.settings).render_type in ("OBJECT", "COLLECTION") for s in owner.particle_systems)
            or (original(drawable.source) == owner and len(places()[rows[0]]) == 1)
        ):
            leads[owner] = 2
    return leads
