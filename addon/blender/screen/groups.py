"""What gets a row of its own: an object, a parent with its children, or a collection."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import bpy

from ..scene.members import base_name, object_finder, scene_objects

#: As the `group` setting. "labels" is what its "auto" means for COCO and YOLO.
Grouping = Literal["none", "parents", "collections", "labels"]

_CATEGORY = "category"


class ObjectGroup(NamedTuple):
    name: str
    category: str
    root: Any  # the object whose origin and axes it has; None for a collection
    members: Sequence[Any]

    @classmethod
    def of(cls, head: Any, members: Sequence[Any] | None = None) -> "ObjectGroup":
        """`head` is an object or a collection."""
        root = head if isinstance(head, bpy.types.Object) else None
        return cls(head.name, category(head), root, [head] if members is None else members)


def category(block: Any) -> str:
    """Its class in a data set: its `category`, that of a collection that it instances, or its name."""
    instanced = block.instance_collection if getattr(block, "instance_type", "") == "COLLECTION" else None
    found = (str(each[_CATEGORY]) for each in (block, instanced) if each and _CATEGORY in each)
    return next(found, base_name(block.name))


def find_heads(scene: Any, wanted: Iterable[Any]) -> list[Any]:
    """Objects and collections of the scene, from themselves or their names. An object has first claim."""
    collections = {collection.name: collection for collection in scene.collection.children_recursive}
    objects = {obj.name for obj in scene_objects(scene)}
    heads = [collections.get(each, each) if each not in objects else each for each in wanted]
    find = object_finder(scene)
    return list(dict.fromkeys(h if isinstance(h, bpy.types.Collection) else find(h) for h in heads))


def named_groups(scene: Any, heads: Sequence[Any], grouping: Grouping) -> list[ObjectGroup]:
    """For chosen objects and collections, in order."""
    homes = _Homes(scene)
    if grouping == "collections":
        heads = [homes.innermost(head) or head for head in heads]
    chosen = set(heads)

    def head_of(obj: Any) -> Any:
        line = [*(_lineage(obj) if grouping in ("parents", "labels") else [obj]), *homes.around(obj)]
        named = [each for each in line if each in chosen]
        if not named or grouping not in ("parents", "labels"):
            return next(iter(named), None)
        if grouping == "parents":
            return next((each for each in reversed(named) if isinstance(each, bpy.types.Object)), named[0])
        # Selecting a whole car must not take it apart, and its driver is not part of it.
        classed = next((each for each in line if _CATEGORY in each), None)
        is_inside = classed is not None and line.index(classed) <= line.index(named[-1])
        return classed if is_inside else named[0]

    members = _gathered(scene_objects(scene), head_of)
    order = [*(head for head in heads if head in members or not _is_absorbed(head, head_of)), *members]
    return [ObjectGroup.of(head, members.get(head, [])) for head in dict.fromkeys(order)]


def all_groups(scene: Any, objects: Iterable[Any], grouping: Grouping) -> list[ObjectGroup]:
    """For all that renders, by name."""
    homes = _Homes(scene)

    def head_of(obj: Any) -> Any:
        if grouping == "labels":
            return next((each for each in (*_lineage(obj), *homes.around(obj)) if _CATEGORY in each), obj)
        if grouping == "parents":
            return _lineage(obj)[-1]
        return (grouping == "collections" and homes.innermost(obj)) or obj

    groups = [ObjectGroup.of(head, members) for head, members in _gathered(objects, head_of).items()]
    return sorted(groups, key=lambda group: group.name)


def _is_absorbed(head: Any, head_of: Any) -> bool:
    return isinstance(head, bpy.types.Object) and head_of(head) != head


def _gathered(objects: Iterable[Any], head_of: Any) -> dict[Any, list[Any]]:
    members = defaultdict(list)
    for obj in objects:
        if (head := head_of(obj)) is not None:
            members[head].append(obj)
    return members


def _lineage(obj: Any) -> list[Any]:
    """An object and its ancestors. An armature counts as the parent of a mesh that only follows it."""
    line = [obj]
    while (above := line[-1].parent or line[-1].find_armature()) and above not in line:
        line.append(above)
    return line


class _Homes:
    """The collections around each object, from the inside out."""

    def __init__(self, scene: Any) -> None:
        self._around: dict[Any, list[Any]] = defaultdict(list)
        pending = [(child, [child]) for child in scene.collection.children]
        for collection, line in pending:
            pending += [(child, [child, *line]) for child in collection.children]
            for obj in collection.objects:
                self._around[obj][:0] = line

    def around(self, obj: Any) -> list[Any]:
        return self._around.get(obj, [])

    def innermost(self, obj: Any) -> Any:
        return next(iter(self.around(obj)), None)
