"""Geometry Nodes modifiers that show an impostor beyond a distance from the active camera.

They follow an animated camera, and need no add-on. Removing them brings everything back.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Vector

from ...scene.swaps import SWAP_MARK, swap_modifiers
from ...scratch import Scratch
from ..applied_transforms import to_bake_space
from ..user_edits import discard
from ..wiring import Wiring
from .instance_matching import matches_sample

_NAME = "Octaview swap"
_AUTOMATIC = "octaview_automatic"


class Swap(NamedTuple):
    sidecar: str
    impostor: Any  # the object, or None for a part that another part's impostor stands for
    placement: Matrix  # from bake space to the space of what it replaces
    center: Vector  # in bake space
    distance: float  # in bake space
    automatic: bool  # whether the distance was worked out, and not chosen


def object_tree(swap: Swap, scratch: Scratch) -> Any:
    """For the object itself."""
    wire, geometry = _new_tree(swap, scratch)
    far = _is_far(wire, swap, None)
    return _finish(
        wire,
        wire.out("GeometryNodeSwitch", far, geometry, _impostor_instance(wire, swap), input_type="GEOMETRY"),
    )


def scatter_tree(swap: Swap, source: Any, rivals: Sequence[Any], scratch: Scratch) -> Any:
    """For the instances of a source, an object or a collection, that earlier modifiers have made.

    `rivals` are the objects whose instances may be among them.
    """
    wire, geometry = _new_tree(swap, scratch)
    kind = (
        "GeometryNodeCollectionInfo" if isinstance(source, bpy.types.Collection) else "GeometryNodeObjectInfo"
    )
    sample = wire(
        "GeometryNodeGeometryToInstance", next(s for s in wire(kind, source).outputs if s.type == "GEOMETRY")
    ).outputs[0]
    matches = matches_sample(wire, geometry, sample, rivals)
    transform = wire.out("GeometryNodeInstanceTransform")
    chosen = wire.math("MULTIPLY", matches, _is_far(wire, swap, transform))
    near = wire.out("GeometryNodeDeleteGeometry", geometry, chosen, domain="INSTANCE")
    far = wire.out("GeometryNodeSeparateGeometry", geometry, chosen, domain="INSTANCE")
    impostors = wire.out(
        "GeometryNodeInstanceOnPoints",
        wire.out("GeometryNodeInstancesToPoints", far),
        inputs={"Instance": _impostor_instance(wire, swap)},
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
        joined.inputs[0], wire.out("GeometryNodeSetInstanceTransform", impostors, inputs={"Transform": kept})
    )
    return _finish(wire, joined.outputs[0])


def _new_tree(swap: Swap, scratch: Scratch) -> tuple[Wiring, Any]:
    wire = Wiring(scratch.own(bpy.data.node_groups.new(_NAME, "GeometryNodeTree")))
    wire.tree[SWAP_MARK], wire.tree[_AUTOMATIC] = swap.sidecar, swap.automatic
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    return wire, wire.out("NodeGroupInput")


def _finish(wire: Wiring, geometry: Any) -> Any:
    wire("NodeGroupOutput", geometry)
    wire.arrange()
    return wire.tree


def _impostor_instance(wire: Wiring, swap: Swap) -> Any:
    if swap.impostor is None:
        return None
    instance = wire("GeometryNodeObjectInfo", swap.impostor, True).outputs["Geometry"]
    # A whole matrix: undoing a turned and unevenly scaled source takes a shear.
    matrix: Any = swap.placement @ Matrix(to_bake_space(swap.impostor.data).tolist())
    placement = wire.out("FunctionNodeCombineMatrix", *(value for column in matrix.col for value in column))
    return wire.out("GeometryNodeSetInstanceTransform", instance, inputs={"Transform": placement})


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


def chosen_distance(tree: Any) -> float | None:
    """None where it was worked out."""
    limits = [node for node in tree.nodes if getattr(node, "operation", "") == "GREATER_THAN"]
    return limits[0].inputs[1].default_value if limits and not tree.get(_AUTOMATIC) else None


def scattered_by(tree: Any) -> Any:
    """The object or collection whose instances a tree swaps. None if it swaps the object itself."""
    samples = (link.from_node for link in tree.links if link.to_node.type == "GEOMETRY_TO_INSTANCE")
    return next((getattr(node.inputs[0], "default_value", None) for node in samples), None)


def add_modifier(obj: Any, tree: Any) -> None:
    obj.modifiers.new(_NAME, "NODES").node_group = tree


def modifiers_of(objects: Iterable[Any], sidecars: Collection[str] | None = None) -> list[Any]:
    """All that can be changed, or those of some impostors."""
    return [
        modifier
        for obj in objects
        if not obj.library
        for modifier in swap_modifiers(obj)
        if sidecars is None or modifier.node_group[SWAP_MARK] in sidecars
    ]


def remove_modifiers(modifiers: Sequence[Any]) -> list[Any]:
    """Gives the objects that had them."""
    trees, objects = [m.node_group for m in modifiers], [m.id_data for m in modifiers]
    for obj, modifier in zip(objects, modifiers, strict=True):
        obj.modifiers.remove(modifier)
    discard(trees)
    return list(dict.fromkeys(objects))
