"""What gets a row of its own: an object, a parent with its children, or a collection."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from bpy.types import Collection, Object, Scene

from ..scene.members import base_name, instanced_collection, object_finder, scene_objects
from ..typed import present, untyped

#: As the `group` setting. "labels" is what its "auto" means for COCO and YOLO.
Grouping = Literal["none", "parents", "collections", "labels"]

#: What a group is named after.
Head = Object | Collection

_CATEGORY = "category"


class ObjectGroup(NamedTuple):
    name: str
    category: str
    root: Object | None  # the object whose origin and axes it has; None for a collection
    members: Sequence[Object]

    @classmethod
    def of(cls, head: Head, members: Sequence[Object] | None = None) -> "ObjectGroup":
        """Without `members`, an object is its own only member."""
        root = head if isinstance(head, Object) else None
        if members is None:
            members = [root] if root else []
        return cls(head.name, category(head), root, members)


def category(block: Head) -> str:
    """Its class in a data set: its `category`, that of a collection that it instances, or its name."""
    instanced = instanced_collection(block) if isinstance(block, Object) else None
    found = (str(each[_CATEGORY]) for each in (block, instanced) if each and has_category(each))
    return next(found, base_name(block.name))


def has_category(head: Head) -> bool:
    return _CATEGORY in untyped(head)


def find_heads(scene: Scene, wanted: Iterable[Head | str]) -> list[Head]:
    """Objects and collections of the scene, from themselves or their names. An object has first claim."""
    collections = {collection.name: collection for collection in present(scene.collection).children_recursive}
    objects = {obj.name for obj in scene_objects(scene)}
    heads = [
        collections.get(each, each) if isinstance(each, str) and each not in objects else each
        for each in wanted
    ]
    find = object_finder(scene)
    return list(dict.fromkeys(h if isinstance(h, Collection) else find(h) for h in heads))


def named_groups(scene: Scene, heads: Sequence[Head], grouping: Grouping) -> list[ObjectGroup]:
    """For chosen objects and collections, in order."""
    enclosing = _EnclosingCollections(scene)
    if grouping == "collections":
        heads = [enclosing.innermost(head) or head for head in heads]
    chosen = set(heads)

    def head_of(obj: Object) -> Head | None:
        line: list[Head] = [
            *(lineage(obj) if grouping in ("parents", "labels") else [obj]),
            *enclosing.around(obj),
        ]
        named = [each for each in line if each in chosen]
        if not named or grouping not in ("parents", "labels"):
            return next(iter(named), None)
        if grouping == "parents":
            return next((each for each in reversed(named) if isinstance(each, Object)), named[0])
        # Selecting a whole car must not take it apart, and its driver is not part of it.
        classed = next((each for each in line if has_category(each)), None)
        is_inside = classed is not None and line.index(classed) <= line.index(named[-1])
        return classed if is_inside else named[0]

    members = _gathered(scene_objects(scene), head_of)
    order = [*(head for head in heads if head in members or not _is_absorbed(head, head_of)), *members]
    return [ObjectGroup.of(head, members.get(head, [])) for head in dict.fromkeys(order)]


def all_groups(scene: Scene, objects: Iterable[Object], grouping: Grouping) -> list[ObjectGroup]:
    """For all that renders, by name."""
    enclosing = _EnclosingCollections(scene)

    def head_of(obj: Object) -> Head:
        if grouping == "labels":
            line: list[Head] = [*lineage(obj), *enclosing.around(obj)]
            return next((each for each in line if has_category(each)), obj)
        if grouping == "parents":
            return lineage(obj)[-1]
        return (grouping == "collections" and enclosing.innermost(obj)) or obj

    groups = [ObjectGroup.of(head, members) for head, members in _gathered(objects, head_of).items()]
    return sorted(groups, key=lambda group: group.name)


def _is_absorbed(head: Head, head_of: Callable[[Object], Head | None]) -> bool:
    return isinstance(head, Object) and head_of(head) != head


def _gathered(
    objects: Iterable[Object], head_of: Callable[[Object], Head | None]
) -> dict[Head, list[Object]]:
    members = defaultdict(list)
    for obj in objects:
        if (head := head_of(obj)) is not None:
            members[head].append(obj)
    return members


def lineage(obj: Object) -> list[Object]:
    """An object and its ancestors. An armature counts as the parent of a mesh that only follows it."""
    line = [obj]
    while (above := line[-1].parent or line[-1].find_armature()) and above not in line:
        line.append(above)
    return line


class _EnclosingCollections:
    """The collections around each object, from the inside out."""

    def __init__(self, scene: Scene) -> None:
        self._around: dict[Head, list[Collection]] = defaultdict(list)
        pending = [(child, [child]) for child in present(scene.collection).children]
        for collection, line in pending:
            pending += [(child, [child, *line]) for child in collection.children]
            for obj in collection.objects:
                self._around[obj][:0] = line

    def around(self, obj: Head) -> list[Collection]:
        return self._around.get(obj, [])

    def innermost(self, obj: Head) -> Collection | None:
        return next(iter(self.around(obj)), None)
