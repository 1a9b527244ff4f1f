"""What has a bearing on how objects evaluate, other than their own data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import bpy
from bpy.types import ID, Driver, Object, Scene

from ..handlers import has_frame_handlers

_SIMULATING = ("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "PARTICLE_SYSTEM")
_TRACKING = ("CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER")
_CAMERA_NODES = ("GeometryNodeInputActiveCamera", "GeometryNodeCameraInfo")
_SIMULATION_NODE = "GeometryNodeSimulationOutput"
_SCENE_NODES = (*_CAMERA_NODES, _SIMULATION_NODE, "GeometryNodeBake")
_OTHER_TIMES = ("frame_float", "frame_current_final", "frame_subframe")


def needs_its_scene(scene: Scene, objects: Iterable[Object]) -> bool:
    """False only if the objects are sure to evaluate alike in any scene that keeps the same time."""
    if has_frame_handlers() or scene.animation_data:
        return True
    return any(map(_reads_the_scene, _reached(objects, _uses())))


def used_by(scene: Scene) -> set[ID]:
    """However indirectly. What only another scene uses is left out."""
    uses = _uses()
    return _reached(uses[scene], uses)


def needed_by(objects: Iterable[Object]) -> set[ID]:
    """They and all that they use, however indirectly, short of a scene."""
    return {block for block in _reached(objects, _uses()) if not isinstance(block, Scene)}


def simulates(block: ID) -> bool:
    """Whether its state at one frame follows from that at the frame before."""
    if isinstance(block, Object):
        return bool(block.rigid_body) or any(modifier.type in _SIMULATING for modifier in block.modifiers)
    return any(node.bl_idname == _SIMULATION_NODE for node in getattr(block, "nodes", ()))


def camera_dependents() -> set[ID]:
    """What Geometry Nodes shape by the active camera, unless their modifiers are off."""
    trees = [
        tree for tree in bpy.data.node_groups if any(n.bl_idname == _CAMERA_NODES[0] for n in tree.nodes)
    ]
    if not trees:
        return set()
    users = bpy.data.user_map()
    reached = _reached(trees, users)
    modifiers = ((obj, m) for obj in reached for m in getattr(obj, "modifiers", ()))
    return _reached(
        [obj for obj, m in modifiers if m.type == "NODES" and m.show_render and m.node_group in reached],
        users,
    )


def driven_by_time_unawares() -> list[ID]:
    """Blender knows that drivers on `frame_current` change with the frame, but not those on its relatives.

    A render evaluates everything anew for each frame, so there they do.
    """
    kinds = ("objects", "meshes", "curves", "armatures", "shape_keys", "cameras", "materials", "node_groups")
    blocks = [block for kind in kinds for block in getattr(bpy.data, kind)]
    blocks += [material.node_tree for material in bpy.data.materials if material.node_tree]
    return [
        block
        for block in blocks
        if block.animation_data
        and any(
            target.data_path in _OTHER_TIMES
            or (target.data_path, variable.type) == ("frame_current", "CONTEXT_PROP")
            for driver in _drivers(block)
            for variable in driver.variables
            for target in variable.targets
        )
    ]


def _uses() -> Mapping[ID, list[ID]]:
    uses = defaultdict(list)
    for used, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(used)
    return uses


def _reads_the_scene(block: ID) -> bool:
    if isinstance(block, Scene):
        return True
    for driver in (*_drivers(block), *_drivers(getattr(block, "node_tree", None))):
        is_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
        if is_python or any(variable.type == "CONTEXT_PROP" for variable in driver.variables):
            return True
    if isinstance(block, Object):
        return (
            simulates(block)
            or block.type in ("GPENCIL", "GREASEPENCIL")  # Line Art draws the scene
            or any(constraint.type in _TRACKING for constraint in block.constraints)
        )
    return any(node.bl_idname in _SCENE_NODES for node in getattr(block, "nodes", ()))


def _drivers(block: ID | None) -> Iterator[Driver]:
    animation = getattr(block, "animation_data", None)
    return (curve.driver for curve in (animation.drivers if animation else ()))


def _reached(blocks: Iterable[ID], links: Mapping[ID, Iterable[ID]]) -> set[ID]:
    """It goes no further from a scene, which is linked to everything."""
    pending = list(blocks)
    found = set(pending)
    for block in pending:
        new = set() if isinstance(block, Scene) else set(links.get(block, ())) - found
        found |= new
        pending += new
    return found
