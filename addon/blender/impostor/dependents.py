"""Who else needs an object's geometry. A swap would take it from them too."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import bpy
from bpy.types import ID, Collection, Material, NodesModifier, Object

from .. import compat
from ..scene.swaps import SUBSTITUTE_MARK, SWAP_MARK, swap_modifiers
from ..typed import untyped

_SIMULATIONS = {"COLLISION", "FLUID", "DYNAMIC_PAINT"}
# What reads only another object's place.
_PLACE_MODIFIERS = {"MIRROR", "HOOK", "CAST", "SIMPLE_DEFORM", "WARP", "SCREW", "UV_PROJECT", "UV_WARP"}
_PLACE_PROPERTIES = {"offset_object", "texture_coords_object", "start_position_object"}
_SHAPE_CONSTRAINTS = {"SHRINKWRAP", "FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "GEOMETRY_ATTRIBUTE"}


class Dependents:
    def __init__(self) -> None:
        self._users: dict[ID, set[ID]] = bpy.data.user_map()

    def scatters(self, source: Object | Collection) -> set[Object]:
        """The objects whose Geometry Nodes read an object or a collection."""
        return {
            user
            for user, block in self._readers(source)
            if isinstance(user, Object) and _nodes_read(user, block)
        }

    def instancers(self, obj: Object) -> set[ID]:
        """The objects that may show it by Geometry Nodes or as a collection instance."""
        holders = {
            user for user, block in self._readers(obj) if getattr(user, "instance_collection", None) == block
        }
        return holders | self.scatters(obj)

    def holders(
        self, source: Object | Collection, passes: Callable[[Collection], bool] = bool
    ) -> set[Object | Collection]:
        """All that may show it at any depth: collections that pass, their instances, and scatters."""
        reached: list[ID] = [source]
        seen = set(reached)
        for block in reached:
            for user in self._users.get(block, set()) - seen:
                if isinstance(user, Object):
                    holds = user.instance_collection == block or _nodes_read(user, block)
                elif isinstance(user, Collection):
                    holds = passes(user) and not user.get(SUBSTITUTE_MARK)
                else:
                    holds = isinstance(user, bpy.types.GeometryNodeTree) and not user.get(SWAP_MARK)
                if holds:
                    reached.append(user)
                    seen.add(user)
        return {block for block in reached[1:] if isinstance(block, Object | Collection)}

    def is_in_instanced_collection(self, obj: Object) -> bool:
        return any(getattr(user, "instance_collection", None) == block for user, block in self._readers(obj))

    @cached_property
    def _uses(self) -> dict[ID, list[ID]]:
        uses = defaultdict(list)
        for used, users in self._users.items():
            for user in users if not used.get(SWAP_MARK) else ():
                uses[user].append(used)
        return uses

    def materials(self, objects: Iterable[Object]) -> list[Material]:
        """Those that the objects' Geometry Nodes may give them, or what they instance."""
        reached: list[ID] = list(objects)
        for block in reached:
            if not isinstance(block, Material | bpy.types.Scene):
                parent = getattr(block, "parent", None)
                reached.extend(set(self._uses[block]).difference(reached, [parent]))
        return sorted((block for block in reached if isinstance(block, Material)), key=lambda each: each.name)

    def other_need(self, obj: Object) -> str | None:
        """Why it must keep its geometry at any distance, apart from its `instancers`."""
        if obj.particle_systems:
            return "it emits particles"
        if obj.instance_type in ("VERTS", "FACES"):
            return "it instances its children"
        is_field = obj.field and obj.field.type != "NONE"
        if obj.rigid_body or is_field or any(modifier.type in _SIMULATIONS for modifier in obj.modifiers):
            return "it takes part in a simulation"
        parent = obj.parent
        while parent and parent.instance_type not in ("VERTS", "FACES"):
            parent = parent.parent
        users = (user for user, block in self._readers(obj) if _needs_shape(user, block))
        user = parent or next(users, None)
        return f"'{user.name}' uses it" if user else None

    def _readers(self, source: ID) -> Iterator[tuple[ID, ID]]:
        """Each user with what it refers to: the source, or a collection or node tree that leads to it."""
        reached = [source]
        for block in reached:
            for user in self._users.get(block, set()).difference(reached):
                if not isinstance(user, Collection | bpy.types.GeometryNodeTree):
                    yield user, block
                elif not (
                    user.get(SWAP_MARK) or (isinstance(user, Collection) and user.get(SUBSTITUTE_MARK))
                ):
                    reached.append(user)


def _nodes_read(user: Object, block: ID) -> bool:
    return any(
        isinstance(modifier, NodesModifier)
        and modifier.node_group
        and modifier not in swap_modifiers(user)
        and (modifier.node_group == block or block in compat.modifier_inputs(modifier))
        for modifier in user.modifiers
    )


def _needs_shape(user: ID, block: ID) -> bool:
    if not isinstance(user, Object):
        shaped = bpy.types.ParticleSettings | bpy.types.Curve | bpy.types.Curves | bpy.types.Texture
        return isinstance(user, shaped) and bool(user.users)
    if user.parent and user.parent == block:
        on_path = user.parent.type == "CURVE" and untyped(user.parent.data).use_path
        if on_path or user.parent_type in ("VERTEX", "VERTEX_3"):
            return True
    bones = user.pose.bones if user.pose else ()
    return any(
        getattr(constraint, "target", None) == block
        and (constraint.type in _SHAPE_CONSTRAINTS or getattr(constraint, "subtarget", ""))
        for owner in (user, *bones)
        for constraint in owner.constraints
    ) or any(
        getattr(modifier, pointer.identifier) == block
        for modifier in user.modifiers
        if modifier.type not in (*_PLACE_MODIFIERS, "NODES")
        for pointer in modifier.bl_rna.properties
        if pointer.type == "POINTER" and pointer.identifier not in _PLACE_PROPERTIES
    )
