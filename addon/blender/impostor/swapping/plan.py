"""Work out which objects a swap changes, and how."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodesModifier, NodeTree, Object, Scene
from mathutils import Vector

from ....errors import OctaviewError
from ...scratch import Scratch
from ...typed import expect, present
from ..controls import controls_of
from ..dependents import Dependents
from ..group_marks import images_in, with_groups
from ..record import Record
from ..source_copies import SourceCopies, shaping_modifiers
from ..user_edits import replace_blocks, seal
from ..wrap import is_wrap
from .dial import Dial, dial_in, new_dial
from .faded_materials import FadedMaterials
from .far_objects import FarObjects, far_objects
from .modifiers import (
    Fitting,
    Swap,
    adapted_tree,
    earlier_distance,
    fit_modifier,
    modifiers_of,
    object_tree,
    owner_of,
    parts_of,
    scatter_tree,
    scattered_by,
)
from .nesting import Nesting, ShownNesting, Template


class SwapStep(NamedTuple):
    obj: Object
    template: Object | None  # what a scatter instances, or None for the object itself


class SwapPlan:
    """The swaps that one impostor allows. `automatic` is the distance to use where none is chosen."""

    def __init__(self, mesh: Mesh, record: Record, automatic: float) -> None:
        self.record, self.automatic, self._copies = record, automatic, SourceCopies(record)
        self.name = mesh.name.removesuffix(" impostor")
        wearers = [obj for obj in bpy.data.objects if obj.data == mesh]
        self._impostor = min(wearers, key=lambda obj: len(obj.modifiers), default=None)
        self._sources = self._copies.sources if wearers else []
        self.wholes = self._copies.wholes() if wearers else []
        self._leader = next(
            (each for each in mesh.materials if controls_of(each) and not is_wrap(each)), None
        )
        self._far_objects: dict[Object | None, FarObjects | None] = {}
        self.notes: list[str] = []
        self._faded = FadedMaterials()
        self._trees: dict[Hashable, NodeTree] = {}
        self._patterns: dict[Hashable, NodeTree] = {}
        self.left_alone: dict[Object, str] = {}  # what `steps` has left alone, and why
        # For each object, the index of the source that it is or copies.
        self._parts = {obj: index for whole in self.wholes for index, obj in enumerate(whole)}

    @cached_property
    def _dependents(self) -> Dependents:
        return Dependents()

    @cached_property
    def _source_objects(self) -> set[Object]:
        return {obj for alike in {source.alike for source in self._sources} for obj in alike.objects}

    @cached_property
    def triangles(self) -> float:
        """Of the model. Modifiers may add any number, and so may what is no mesh."""
        parts = self.wholes[0] if self.wholes else []
        meshes = [obj.data for obj in parts if isinstance(obj.data, Mesh) and not shaping_modifiers(obj)]
        counts = [len(mesh.loops) - 2 * len(mesh.polygons) for mesh in meshes]
        return sum(counts) if len(counts) == len(parts) else math.inf

    def is_chosen(self, chosen: set[Object]) -> bool:
        """A chosen source brings along all that shows it."""
        return not chosen.isdisjoint(self._source_objects)

    def steps(self, scene: Scene, chosen: set[Object], nesting: ShownNesting) -> Iterator[SwapStep]:
        everything = self.is_chosen(chosen)
        editable = {obj for obj in scene.objects if not obj.library}
        done: set[Object] = set()
        for whole in self.wholes:
            for scatter in nesting.scatters(whole) - done:
                if not (everything or scatter in chosen) or self._is_ambiguous(scatter):
                    continue
                done.add(scatter)
                if outer := nesting.outer(scatter, whole):
                    self.left_alone[scatter] = f"'{outer.name}' instances it"
                else:
                    parts = {self._original(obj).data: obj for obj in reversed(whole)}
                    yield from (SwapStep(scatter, obj) for obj in reversed(parts.values()))
        for whole in self.wholes if everything else ():
            needs = {obj: need for obj in whole if (need := self._dependents.other_need(obj))}
            self.left_alone.update(needs)
            # What is instanced elsewhere stays as it is: its instances would all follow it.
            free = (
                obj in editable and obj.type != "META" and not self._dependents.instancers(obj)
                for obj in whole
            )
            if not needs and all(free):
                yield from (SwapStep(obj, None) for obj in whole)

    def _is_ambiguous(self, scatter: Object) -> bool:
        """Nodes see only the data, and not the materials that an object puts on it."""
        for original in (source.original for source in self._sources if source.original):
            slots = [slot.material for slot in original.material_slots]
            for obj in self._sharing_data:
                differs = [slot.material for slot in obj.material_slots] != slots
                if differs and obj.data == original.data and scatter in self._dependents.scatters(obj):
                    self.left_alone[scatter] = f"its '{obj.name}' cannot be told from '{original.name}'"
                    return True
        return False

    @cached_property
    def _sharing_data(self) -> list[Object]:
        data = {obj.data for obj in self._source_objects}
        return [obj for obj in bpy.data.objects if obj.data in data and obj not in self._source_objects]

    def _original(self, obj: Object) -> Object:
        return present(self._sources[self._parts[obj]].original)

    @property
    def has_images(self) -> bool:
        materials = self._dependents.materials(self.wholes[0] if self.wholes else [])
        return any(map(images_in, with_groups(material.node_tree for material in materials)))

    def fitting(self, step: SwapStep, dial: Dial, nesting: Nesting, scratch: Scratch) -> Fitting:
        """Its tree is shared where it can be."""
        model = step.template or step.obj
        index = self._parts[model]
        source = self._sources[index]
        holders = nesting.between(step.obj, source.alike.objects) if step.template else []
        is_lead, materials = index == self._copies.lead, self._dependents.materials([model])
        faded = self._faded.replacements([model], materials, scratch)
        key = step.template, *holders, index if step.template or is_lead else tuple(faded.items()), dial
        if key not in self._trees:
            swap = Swap(
                self.record.sidecar,
                self._impostor if is_lead else None,
                self._far(dial, scratch) if is_lead else None,
                source.placement,
                Vector(self.record.center),
                dial,
                self._leader,
                faded,
            )
            templates = [model, *holders] if step.template else []
            rivals = [obj for each in templates for obj in self._rivals(each, nesting)]
            self._trees[key] = (
                scatter_tree(swap, model, holders, rivals, scratch)
                if step.template
                else self._object_tree(swap, scratch)
            )
        return Fitting(self._trees[key], source.placement)

    def _object_tree(self, swap: Swap, scratch: Scratch) -> NodeTree:
        """Most parts of a model need the same nodes, and copying is far quicker than wiring."""
        key = swap.impostor, swap.dial, len(swap.faded)
        if key not in self._patterns:
            self._patterns[key] = object_tree(swap, scratch)
            return self._patterns[key]
        return adapted_tree(self._patterns[key], swap, scratch)

    def _far(self, dial: Dial, scratch: Scratch) -> FarObjects | None:
        if self._impostor and self._impostor not in self._far_objects:
            path = self.record.place(expect(self._impostor.data, Mesh))
            try:
                self._far_objects[self._impostor] = far_objects(self._impostor, path, dial.tint, scratch)
            except OctaviewError:
                self._far_objects[self._impostor] = None
                self.notes.append(
                    f"'{path}' or its maps cannot be read, so '{self.name}' is slow in EEVEE's shadows and "
                    "a mere shell in Solid shading. Rebake it."
                )
        return self._far_objects.get(self._impostor)

    def _rivals(self, template: Template, nesting: Nesting) -> list[Object]:
        """The template's meshes and the other scattered ones with the same bounds, if there are such."""
        objects = template.objects if isinstance(template, Collection) else [template]
        copies = set(self._sources[self._parts[template]].alike.objects if template in self._parts else ())
        members = {obj.data: obj for obj in objects if obj.type == "MESH"}
        boxes = np.array([obj.bound_box for obj in members.values()]).reshape(-1, 8, 3)
        twins = {
            obj.data: obj
            for obj in bpy.data.objects
            if obj.type == "MESH"
            and obj.data not in members
            and obj not in copies
            and (self._dependents.scatters(obj) or any(isinstance(h, Object) for h in nesting.holders(obj)))
            and np.isclose(np.array(obj.bound_box), boxes, 1e-3, 1e-6).all((1, 2)).any()
        }
        return [*members.values(), *twins.values()] if twins else []

    def refresh(self, modifiers: Sequence[NodesModifier], tint: list[float] | None) -> list[str]:
        """Fit modifiers that were made for an earlier bake to this one. Gives what to tell the user.

        With no `tint`, each keeps its own.
        """
        trees = {present(modifier.node_group) for modifier in modifiers}
        nesting, old = Nesting(self._dependents), parts_of(trees)
        with Scratch() as scratch:
            dials, templates = self._dials(trees, scratch), {tree: scattered_by(tree) for tree in trees}
            for dial in set(dials.values()):
                dial.tint = tint or dial.tint
            fresh: list[Fitting | None] = []
            for modifier in modifiers:
                obj, tree = owner_of(modifier), present(modifier.node_group)
                template = templates[tree]
                if isinstance(template, Collection) or (template or obj) not in self._parts:
                    fresh.append(None)
                else:
                    fresh.append(self.fitting(SwapStep(obj, template), dials[tree], nesting, scratch))
            made = seal(scratch.release())
        for dial in set(dials.values()):
            if dial.is_automatic:
                dial.set(None, self.automatic)
        for modifier, new in zip(modifiers, fresh, strict=True):
            if new:
                fit_modifier(modifier, new)
            else:
                owner_of(modifier).modifiers.remove(modifier)
        return replace_blocks(old, made) + self.notes

    def _dials(self, trees: set[NodeTree], scratch: Scratch) -> dict[NodeTree, Dial]:
        """A swap from before there were dials gets one that keeps it as it was."""

        @cache
        def like_earlier(distance: float | None) -> Dial:
            dial = new_dial(self.name, scratch)
            dial.set(distance, self.automatic)
            dial.cycles = True
            return dial

        return {tree: dial_in(tree) or like_earlier(earlier_distance(tree)) for tree in trees}

    def in_the_way(self) -> list[NodesModifier]:
        """The modifiers on objects that another has come to need since they were swapped."""
        ours = modifiers_of(bpy.data.objects, [self.record.sidecar])
        found = [m for m in ours if self._dependents.is_in_instanced_collection(owner_of(m))]
        for whole in self.wholes:
            modifiers = modifiers_of(whole, [self.record.sidecar])
            if modifiers and any(
                self._dependents.other_need(obj) or self._dependents.instancers(obj) for obj in whole
            ):
                found += modifiers
        return list(dict.fromkeys(found))

    def outdated(self, steps: Sequence[SwapStep], scene: Scene, chosen: set[Object]) -> list[NodesModifier]:
        """The modifiers that these steps replace, and those that would now take geometry from another."""
        objects = {step.obj for step in steps}.union(self.left_alone)
        wanted = self._source_objects.intersection(scene.objects) if self.is_chosen(chosen) else set()
        return modifiers_of(objects | wanted, [self.record.sidecar])
