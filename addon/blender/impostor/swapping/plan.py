"""Work out which objects a swap changes, and how."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, NodesModifier, NodeTree, Object, Scene
from mathutils import Matrix, Vector

from ...scene.instances import Role, read_instances
from ...scratch import Scratch
from ...typed import evaluated, present
from ..controls import controls_of
from ..dependents import Dependents
from ..record import Record
from ..source_copies import SourceCopies
from ..user_edits import replace_blocks, seal
from ..wrap import is_wrap
from .faded_materials import FadedMaterials, faded_in
from .modifiers import Swap, chosen_distance, modifiers_of, object_tree, owner_of, scatter_tree, scattered_by

# What a scatter can instance.
Template = Object | Collection


class SwapStep(NamedTuple):
    obj: Object
    template: Template | None  # what a scatter instances, or None for the object itself


class SwapPlan:
    """The swaps that one impostor allows. `automatic` is the distance to use where none is chosen."""

    def __init__(self, mesh: Mesh, record: Record, automatic: float) -> None:
        self._record, self._automatic, self._copies = record, automatic, SourceCopies(record)
        wearers = [obj for obj in bpy.data.objects if obj.data == mesh]
        self._impostor = min(wearers, key=lambda obj: len(obj.modifiers), default=None)
        self._sources = self._copies.sources if wearers else []
        self._wholes = self._copies.wholes() if wearers else []
        self._leader = next(
            (each for each in mesh.materials if controls_of(each) and not is_wrap(each)), None
        )
        self._faded = FadedMaterials()
        self._trees: dict[Hashable, NodeTree] = {}
        self.left_alone: dict[Object, str] = {}  # what `steps` has left alone, and why
        # For each object or collection: the matrix from bake space, and whether it carries the impostor.
        self._roles: dict[Template, tuple[Matrix, bool]] = {}
        for whole in self._wholes:
            for index, (obj, source) in enumerate(zip(whole, self._sources, strict=True)):
                self._roles[obj] = source.placement, index == self._copies.lead
        for whole in self._wholes if len(self._sources) > 1 else ():
            self._add_collections(whole)

    def _add_collections(self, whole: list[Object]) -> None:
        lead = whole[self._copies.lead]
        for collection in lead.users_collection:
            unseen = ("EMPTY", "LIGHT", "CAMERA", "ARMATURE")
            members = {obj for obj in collection.all_objects if obj.type not in unseen}
            if members == set(whole) and not collection.is_embedded_data:
                in_collection = Matrix.Translation((-collection.instance_offset)[:]) @ lead.matrix_world
                self._roles[collection] = in_collection @ self._roles[lead][0], True

    @cached_property
    def _dependents(self) -> Dependents:
        return Dependents()

    @cached_property
    def _source_objects(self) -> set[Object]:
        return {obj for source in self._sources for obj in source.objects}

    def steps(self, scene: Scene, chosen: set[Object]) -> Iterator[SwapStep]:
        """A chosen source brings along all that shows it."""
        everything = not chosen.isdisjoint(self._source_objects)
        editable = {obj for obj in scene.objects if not obj.library}
        roles: dict[Object, Role] = dict.fromkeys(editable if self._roles else (), "seen")
        drawables = read_instances(bpy.context.evaluated_depsgraph_get(), roles).drawables
        instancers = {drawable.owner for drawable in drawables if drawable.is_instanced}
        collections = [[block] for block in self._roles if isinstance(block, Collection)]
        done = set()
        models: list[Sequence[Template]] = [*self._wholes, *collections]
        for templates in models:
            # A scatter of the trunk alone is no tree.
            for scatter in instancers.intersection(*map(self._dependents.scatters, templates)):
                if (everything or scatter in chosen) and not self._is_ambiguous(scatter):
                    for template in templates:
                        key = scatter, getattr(template, "data", template)
                        if key not in done:
                            done.add(key)
                            yield SwapStep(scatter, template)
        for whole in self._wholes if everything else ():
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
        for source in self._sources:
            slots = [slot.material for slot in source.objects[0].material_slots]
            for obj in self._sharing_data:
                differs = [slot.material for slot in obj.material_slots] != slots
                if (
                    differs
                    and obj.data == source.objects[0].data
                    and scatter in self._dependents.scatters(obj)
                ):
                    self.left_alone[scatter] = (
                        f"its '{obj.name}' cannot be told from '{source.objects[0].name}'"
                    )
                    return True
        return False

    @cached_property
    def _sharing_data(self) -> list[Object]:
        data = {obj.data for obj in self._source_objects}
        return [obj for obj in bpy.data.objects if obj.data in data and obj not in self._source_objects]

    def tree(self, step: SwapStep, distance: float | None, scratch: Scratch) -> NodeTree | None:
        """The node tree for a step, shared where it can be. None if the impostor does not stand for that."""
        role = self._roles.get(step.template or step.obj)
        if role is None:
            return None
        placement, carries = role
        key = (
            step.template,
            getattr(step.template or step.obj, "data", None),
            carries,
            placement.copy().freeze(),
            distance,
        )
        if key not in self._trees:
            swap = Swap(
                self._record.sidecar,
                self._impostor if carries else None,
                placement,
                Vector(self._record.center),
                distance or self._automatic,
                not distance,
                self._leader,
                self._replacements(step.template or step.obj, scratch),
            )
            self._trees[key] = (
                scatter_tree(swap, step.template, self._rivals(step.template), scratch)
                if step.template
                else object_tree(swap, scratch)
            )
        return self._trees[key]

    def _replacements(self, model: Template, scratch: Scratch) -> Mapping[Material | None, Material]:
        objects = list(model.all_objects) if isinstance(model, Collection) else [model]
        return self._faded.replacements(objects, self._dependents.materials(objects), scratch)

    def _rivals(self, template: Template) -> list[Object]:
        """The template's meshes and the other scattered ones with the same bounds, if there are such."""
        objects = template.all_objects if isinstance(template, Collection) else [template]
        members = [obj for obj in objects if obj.type == "MESH"]
        data, boxes = {obj.data for obj in members}, [_box(obj) for obj in members]
        twins = [
            obj
            for obj in bpy.data.objects
            if obj.type == "MESH"
            and obj.data not in data
            and self._dependents.scatters(obj)
            and any(np.allclose(_box(obj), box, 1e-3, 1e-6) for box in boxes)
        ]
        return twins and members + twins

    def refresh(self, modifiers: Sequence[NodesModifier]) -> list[str]:
        """Fit modifiers that were made for an earlier bake to this one. Gives what to tell the user."""
        trees = {present(modifier.node_group) for modifier in modifiers}
        settings = {tree: (scattered_by(tree), chosen_distance(tree)) for tree in trees}
        with Scratch() as scratch:
            fresh = []
            for modifier in modifiers:
                template, distance = settings[present(modifier.node_group)]
                fresh.append(self.tree(SwapStep(owner_of(modifier), template), distance, scratch))
            made = seal(scratch.release())
        for modifier, tree in zip(modifiers, fresh, strict=True):
            if tree:
                modifier.node_group = tree
            else:
                owner_of(modifier).modifiers.remove(modifier)
        return replace_blocks([*trees, *faded_in(trees)], made)

    def in_the_way(self) -> list[NodesModifier]:
        """The modifiers on objects that another has come to need since they were swapped."""
        found = []
        for whole in self._wholes:
            modifiers = modifiers_of(whole, [self._record.sidecar])
            if modifiers and any(
                self._dependents.other_need(obj) or self._dependents.instancers(obj) for obj in whole
            ):
                found += modifiers
        return found

    def outdated(self, steps: Sequence[SwapStep], scene: Scene, chosen: set[Object]) -> list[NodesModifier]:
        """The modifiers that these steps replace, and those that would now take geometry from another."""
        objects = {step.obj for step in steps}.union(self.left_alone)
        wanted = (
            set()
            if chosen.isdisjoint(self._source_objects)
            else self._source_objects.intersection(scene.objects)
        )
        return modifiers_of(objects | wanted, [self._record.sidecar])


def _box(obj: Object) -> np.ndarray:
    return np.array(evaluated(obj, bpy.context.evaluated_depsgraph_get()).bound_box)
