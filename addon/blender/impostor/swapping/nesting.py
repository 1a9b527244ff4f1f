"""What holds a model at any depth: collections, their instances, and scatters of those."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import bpy
from bpy.types import Collection, Mesh, Object, Scene

from ...scene.instances import Role, read_instances
from ...scene.members import has_geometry
from ...scene.swaps import is_substitute, paused_swaps
from ...typed import evaluated
from ..dependents import Dependents

# What a scatter can instance.
Template = Object | Collection


class Nesting:
    def __init__(self, dependents: Dependents) -> None:
        self._dependents = dependents
        self.holders = cache(lambda template: dependents.holders(template, can_open))

    def between(self, scatter: Object, models: Iterable[Object]) -> list[Template]:
        """What has to be opened to reach the instances of the models, outermost first."""
        # Nodes take a collection instance for its collection.
        inner = {each for obj in models for each in self.holders(obj) if getattr(each, "type", "") != "EMPTY"}
        around = self.holders(scatter) | {scatter}
        found = [each for each in inner if each not in around and scatter in self.holders(each)]
        return sorted(found, key=lambda each: (len(self.holders(each)), each.name))


class ShownNesting(Nesting):
    """Nodes that read an object need not instance it, so what the viewport shows decides.

    This evaluates the scene, which a handler must not.
    """

    def __init__(self, scene: Scene, dependents: Dependents) -> None:
        super().__init__(dependents)
        # Meshes are told apart by their number of vertices, which is enough to rule an object out.
        self._shown: dict[Object, set[int]] = defaultdict(set)
        roles: dict[Object, Role] = {obj: "seen" for obj in scene.objects if not obj.library}
        with paused_swaps("show_viewport"):
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for drawable in read_instances(depsgraph, roles).drawables:
                if drawable.is_instanced:
                    self._shown[drawable.owner].add(_size(drawable.data))
            self._sizes = {obj: _size(evaluated(obj, depsgraph).data) for obj in bpy.data.objects}
        # Particles may be switched off in the viewport alone.
        self._substitutes = set(filter(is_substitute, roles))
        self._instancers = self._substitutes.union(self._shown)

    def scatters(self, whole: list[Object]) -> set[Object]:
        """Those with instances of every part, since a scatter of the trunk alone is no tree."""
        direct = self._instancers.intersection(*map(self._dependents.scatters, whole))
        nested = self._instancers.intersection(*map(self.holders, whole))
        return direct | {obj for obj in nested if obj.type != "EMPTY" and self._shows(obj, whole)}

    def outer(self, scatter: Object, whole: list[Object]) -> Object | None:
        """An object that instances the scatter. Those instances would all follow its swap."""
        holders = self._dependents.holders(scatter)
        return next((obj for obj in self._instancers & holders if self._shows(obj, whole)), None)

    def _shows(self, obj: Object, whole: list[Object]) -> bool:
        return obj in self._substitutes or {self._sizes[part] for part in whole} - {0} <= self._shown[obj]


def can_open(collection: Collection) -> bool:
    """Taking it apart would show what it hides."""
    objects = (obj for obj in collection.objects if has_geometry(obj) or obj.type == "LIGHT")
    return not any(each.hide_render or each.hide_viewport for each in (*objects, *collection.children))


def _size(data: object) -> int:
    return len(data.vertices) if isinstance(data, Mesh) else 0
