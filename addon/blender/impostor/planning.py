"""Work out which objects a swap changes, and how."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import OctaviewError
from ..evaluation import SWAP_MARK, swap_modifiers
from .record import Record
from .swapping import Swap

Users = dict[Any, set[Any]]


class Step(NamedTuple):
    obj: Any
    swap: Swap
    template: Any  # what a scatter instances, or None for the object itself


def plan_swap(scene: Any, mesh: Any, record: Record, chosen: set[Any], distance: float) -> Iterator[Step]:
    """For one impostor's mesh. A chosen source brings along all that shows it."""
    impostor, parts = next((obj for obj in bpy.data.objects if obj.data == mesh), None), record.parts()
    if impostor is None or not parts:
        return
    users, everything = bpy.data.user_map(), not chosen.isdisjoint(parts)
    editable = {obj for obj in scene.objects if not obj.library}
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    instancers = {instance.parent.original for instance in instances if instance.parent}

    def swap(placement: Matrix, carries: bool) -> Swap:
        return Swap(record.sidecar, impostor if carries else None, placement, Vector(record.center), distance)

    templates: dict[Any, Swap] = {part: swap(*placed) for part, placed in parts.items()}
    for collection in {collection for part in parts for collection in part.users_collection}:
        members = [
            obj for obj in collection.all_objects if obj.type not in ("EMPTY", "LIGHT", "CAMERA", "ARMATURE")
        ]
        leads = [obj for obj in members if obj in parts and parts[obj][1]]
        if len(leads) == 1 < len(members) == len(record.sources):
            in_collection = Matrix.Translation(-collection.instance_offset) @ leads[0].matrix_world
            templates[collection] = swap(in_collection @ parts[leads[0]][0], True)

    done = set()
    for template, replacement in templates.items():
        instancing = _instancing(template, users)
        kind = getattr(template, "data", template)
        for scatter in (obj for obj in instancing & editable & instancers if obj.type != "EMPTY"):
            if (everything or scatter in chosen) and (scatter, kind) not in done:
                done.add((scatter, kind))
                _require_distinct(template, set(bpy.data.objects).difference(parts), scatter, users)
                yield Step(scatter, replacement, template)
        # What is instanced elsewhere stays as it is: its instances would all follow it.
        if everything and not instancing and template in editable and template.type != "META":
            yield Step(template, replacement, None)


def _instancing(source: Any, users: Users) -> set[Any]:
    """The objects that show an object or a collection, by Geometry Nodes or as a collection instance."""
    reached = [source]
    found: set[Any] = set()
    for block in reached:
        for user in users.get(block, set()).difference(reached):
            if isinstance(user, bpy.types.Collection | bpy.types.NodeTree) and not user.get(SWAP_MARK):
                reached.append(user)
            elif isinstance(user, bpy.types.Object) and user.parent != block:
                has_nodes = any(m.type == "NODES" and m not in swap_modifiers(user) for m in user.modifiers)
                found.update([user] if has_nodes or user.instance_collection == block else ())
    return found


def _require_distinct(template: Any, others: set[Any], scatter: Any, users: Users) -> None:
    """A scatter's instances are told apart by their bounds."""
    if not isinstance(template, bpy.types.Object):
        return
    for other in others:
        is_twin = other.type == template.type and other.data != template.data and other != scatter
        if (
            is_twin
            and np.allclose(other.bound_box, template.bound_box, 1e-5, 0)
            and scatter in _instancing(other, users)
        ):
            raise OctaviewError(
                f"'{scatter.name}' scatters '{template.name}' and '{other.name}', which have the same "
                "bounds, so a swap cannot tell them apart. Scale one of them a little in Edit Mode."
            )
