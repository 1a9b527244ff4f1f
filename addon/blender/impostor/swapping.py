"""Geometry Nodes modifiers that show an impostor beyond a distance from the active camera.

They follow an animated camera, and need no add-on. Removing them brings everything back.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Vector

from ..evaluation import SWAP_MARK, swap_modifiers
from .stand_in import ENOUGH_TRANSPARENT_BOUNCES
from .wiring import Wiring

_NAME = "Octaview swap"
_BOUNCES_BEFORE = "octaview_transparent_bounces"
_NUMBER = "octaview_number"


class Swap(NamedTuple):
    sidecar: str
    impostor: Any  # the object, or None for a part that another part's impostor stands for
    placement: Matrix  # from bake space to the space of what it replaces
    center: Vector  # in bake space
    distance: float  # in bake space


def object_tree(swap: Swap) -> Any:
    """For the object itself."""
    wire, geometry = _new_tree(swap)
    far = _is_far(wire, swap, None)
    return _finish(
        wire, wire.out("GeometryNodeSwitch", far, geometry, _stand_in(wire, swap), input_type="GEOMETRY")
    )


def scatter_tree(swap: Swap, source: Any) -> Any:
    """For the instances of a source, an object or a collection, that earlier modifiers have made."""
    wire, geometry = _new_tree(swap)
    kind = (
        "GeometryNodeCollectionInfo" if isinstance(source, bpy.types.Collection) else "GeometryNodeObjectInfo"
    )
    sample = wire(
        "GeometryNodeGeometryToInstance", next(s for s in wire(kind, source).outputs if s.type == "GEOMETRY")
    ).outputs[0]
    ours, theirs = (
        _fingerprint(wire, sample, 0),
        _fingerprint(wire, geometry, wire.out("GeometryNodeInputIndex")),
    )
    matches = wire.math("COMPARE", ours, theirs, wire.math("MULTIPLY", ours, 1e-5))
    transform = wire.out("GeometryNodeInstanceTransform")
    chosen = wire.math("MULTIPLY", matches, _is_far(wire, swap, transform))
    near = wire.out("GeometryNodeDeleteGeometry", geometry, chosen, domain="INSTANCE")
    far = wire.out("GeometryNodeSeparateGeometry", geometry, chosen, domain="INSTANCE")
    stand_ins = wire.out(
        "GeometryNodeInstanceOnPoints",
        wire.out("GeometryNodeInstancesToPoints", far),
        inputs={"Instance": _stand_in(wire, swap)},
    )
    kept = wire.out(
        "GeometryNodeSampleIndex",
        far,
        transform,
        wire.out("GeometryNodeInputIndex"),
        data_type="FLOAT4X4",
        domain="INSTANCE",
    )
    joined = wire("GeometryNodeJoinGeometry", near)
    wire.feed(
        joined.inputs[0], wire.out("GeometryNodeSetInstanceTransform", stand_ins, inputs={"Transform": kept})
    )
    return _finish(wire, joined.outputs[0])


def _new_tree(swap: Swap) -> tuple[Wiring, Any]:
    wire = Wiring(bpy.data.node_groups.new(_NAME, "GeometryNodeTree"))
    wire.tree[SWAP_MARK] = swap.sidecar
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    return wire, wire.out("NodeGroupInput")


def _finish(wire: Wiring, geometry: Any) -> Any:
    wire("NodeGroupOutput", geometry)
    wire.arrange()
    return wire.tree


def _stand_in(wire: Wiring, swap: Swap) -> Any:
    if swap.impostor is None:
        return None
    instance = wire("GeometryNodeObjectInfo", swap.impostor, True).outputs["Geometry"]
    location, rotation, scale = swap.placement.decompose()
    placement = {"Translation": location[:], "Rotation": rotation.to_euler()[:], "Scale": scale[:]}
    return wire.out("GeometryNodeTransform", instance, inputs=placement)


def _is_far(wire: Wiring, swap: Swap, instance: Any) -> Any:
    """Measured in the source's own space, so that a larger copy switches farther away."""
    camera = wire(
        "GeometryNodeObjectInfo", wire.out("GeometryNodeInputActiveCamera"), transform_space="RELATIVE"
    )
    eye = camera.outputs["Location"]
    if instance is not None:
        eye = wire.out("FunctionNodeTransformPoint", eye, wire.out("FunctionNodeInvertMatrix", instance))
    offset = wire.vector("SUBTRACT", eye, (swap.placement @ swap.center)[:])
    linear: Any = swap.placement.to_3x3().inverted_safe()
    baked = wire.out("ShaderNodeCombineXYZ", *(wire.vector("DOT_PRODUCT", offset, row[:]) for row in linear))
    return wire.math("GREATER_THAN", wire.vector("LENGTH", baked), swap.distance)


def _fingerprint(wire: Wiring, instances: Any, number: Any) -> Any:
    """A number that tells models apart by their bounds. Nodes cannot ask what an instance refers to."""
    numbered = wire.out(
        "GeometryNodeStoreNamedAttribute",
        instances,
        inputs={"Name": _NUMBER, "Value": wire.out("GeometryNodeInputIndex")},
        data_type="INT",
        domain="INSTANCE",
    )
    only_instances = wire("GeometryNodeSeparateComponents", numbered).outputs["Instances"]
    at_rest = wire.out(
        "GeometryNodeSetInstanceTransform",
        only_instances,
        inputs={"Transform": wire.out("FunctionNodeCombineTransform")},
    )
    corners = wire.out("GeometryNodeRealizeInstances", wire.out("GeometryNodeBoundBox", at_rest))
    owner = wire.out("GeometryNodeInputNamedAttribute", _NUMBER, data_type="INT")
    skewed = wire.vector(
        "MULTIPLY_ADD", wire.out("GeometryNodeInputPosition"), (1.0, 1.3, 1.7), (0.011, 0.013, 0.017)
    )
    total = wire("GeometryNodeAccumulateField", wire.vector("LENGTH", skewed), owner).outputs["Total"]
    stored = wire.out("GeometryNodeStoreNamedAttribute", corners, inputs={"Name": SWAP_MARK, "Value": total})
    # Lined up by their owner's number, the corners can be looked up by it.
    line = wire.out(
        "GeometryNodeSetPosition", stored, inputs={"Position": wire.out("ShaderNodeCombineXYZ", owner)}
    )
    nearest = wire.out("GeometryNodeSampleNearest", line, wire.out("ShaderNodeCombineXYZ", number))
    return wire.out(
        "GeometryNodeSampleIndex", line, wire.out("GeometryNodeInputNamedAttribute", SWAP_MARK), nearest
    )


def add_modifier(obj: Any, tree: Any) -> None:
    obj.modifiers.new(_NAME, "NODES").node_group = tree


def remove_modifiers(objects: Iterable[Any], sidecars: Collection[str] | None = None) -> list[Any]:
    """All of them, or those of some impostors. Gives the objects that had any."""
    found = [
        (obj, m)
        for obj in objects
        for m in swap_modifiers(obj)
        if sidecars is None or m.node_group[SWAP_MARK] in sidecars
    ]
    trees = {modifier.node_group for _, modifier in found}
    for obj, modifier in found:
        obj.modifiers.remove(modifier)
    bpy.data.batch_remove([tree for tree in trees if not tree.users])
    return list(dict.fromkeys(obj for obj, _ in found))


def match_bounces(scene: Any) -> None:
    """Give Cycles enough transparent bounces while anything is swapped, and its own number afterwards."""
    if not hasattr(scene, "cycles"):
        return
    cycles, swapped = scene.cycles, any(map(swap_modifiers, scene.objects))
    if swapped and cycles.transparent_max_bounces < ENOUGH_TRANSPARENT_BOUNCES:
        scene[_BOUNCES_BEFORE], cycles.transparent_max_bounces = (
            cycles.transparent_max_bounces,
            ENOUGH_TRANSPARENT_BOUNCES,
        )
    elif not swapped and _BOUNCES_BEFORE in scene:
        cycles.transparent_max_bounces = scene.pop(_BOUNCES_BEFORE)
