"""Geometry Nodes modifiers that show an impostor beyond a distance from the active camera.

They follow an animated camera, and need no add-on. Removing them brings everything back.
"""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodesModifier, NodeSocket, NodeTree, Object
from mathutils import Matrix, Vector

from ...nodes import default_of, links_of
from ...scene.swaps import SWAP_MARK, swap_modifiers
from ...scratch import Scratch
from ...typed import expect, present
from ..applied_transforms import to_bake_space
from ..user_edits import discard
from ..wiring import Wiring
from .instance_matching import matches_sample

_NAME = "Octaview swap"
_AUTOMATIC = "octaview_automatic"


class Swap(NamedTuple):
    sidecar: str
    impostor: Object | None  # None where another of the model's objects carries it
    placement: Matrix  # from bake space to the space of what it replaces
    center: Vector  # in bake space
    distance: float  # in bake space
    automatic: bool  # whether the distance was worked out, and not chosen


def object_tree(swap: Swap, scratch: Scratch) -> NodeTree:
    """For the object itself."""
    wire, geometry = _new_tree(swap, scratch)
    far = _is_far(wire, swap, None)
    return _finish(
        wire,
        wire.out("GeometryNodeSwitch", far, geometry, _impostor_instance(wire, swap), input_type="GEOMETRY"),
    )


def scatter_tree(
    swap: Swap, source: Object | Collection, rivals: Sequence[Object], scratch: Scratch
) -> NodeTree:
    """For the instances of a source, an object or a collection, that earlier modifiers have made.

    `rivals` are the objects whose instances may be among them.
    """
    wire, geometry = _new_tree(swap, scratch)
    kind = "GeometryNodeCollectionInfo" if isinstance(source, Collection) else "GeometryNodeObjectInfo"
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


def _new_tree(swap: Swap, scratch: Scratch) -> tuple[Wiring, NodeSocket]:
    wire = Wiring(scratch.own(present(bpy.data.node_groups.new(_NAME, "GeometryNodeTree"))))
    wire.tree[SWAP_MARK], wire.tree[_AUTOMATIC] = swap.sidecar, swap.automatic
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    return wire, wire.out("NodeGroupInput")


def _finish(wire: Wiring, geometry: NodeSocket) -> NodeTree:
    wire("NodeGroupOutput", geometry)
    wire.arrange()
    return wire.tree


def _impostor_instance(wire: Wiring, swap: Swap) -> NodeSocket | None:
    if swap.impostor is None:
        return None
    instance = wire("GeometryNodeObjectInfo", swap.impostor, True).outputs["Geometry"]
    # A whole matrix: undoing a turned and unevenly scaled source takes a shear.
    matrix = swap.placement @ Matrix(to_bake_space(expect(swap.impostor.data, Mesh)).tolist())
    placement = wire.out("FunctionNodeCombineMatrix", *np.array(matrix).ravel("F").tolist())
    return wire.out("GeometryNodeSetInstanceTransform", instance, inputs={"Transform": placement})


def _is_far(wire: Wiring, swap: Swap, instance: NodeSocket | None) -> NodeSocket:
    """Measured in the source's own space, so that a larger copy switches farther away."""
    camera = wire(
        "GeometryNodeObjectInfo", wire.out("GeometryNodeInputActiveCamera"), transform_space="RELATIVE"
    )
    eye = camera.outputs["Location"]
    if instance is not None:
        eye = wire.out("FunctionNodeTransformPoint", eye, wire.out("FunctionNodeInvertMatrix", instance))
    offset = wire.vector("SUBTRACT", eye, (swap.placement @ swap.center)[:])
    linear = np.array(swap.placement.to_3x3().inverted_safe()).tolist()
    baked = wire.out(
        "ShaderNodeCombineXYZ", *(wire.vector("DOT_PRODUCT", offset, tuple(row)) for row in linear)
    )
    return wire.math("GREATER_THAN", wire.vector("LENGTH", baked), swap.distance)


def chosen_distance(tree: NodeTree) -> float | None:
    """None where it was worked out."""
    limits = [node for node in tree.nodes if getattr(node, "operation", "") == "GREATER_THAN"]
    return default_of(limits[0].inputs[1]) if limits and not tree.get(_AUTOMATIC) else None


def scattered_by(tree: NodeTree) -> Object | Collection | None:
    """The object or collection whose instances a tree swaps. None if it swaps the object itself."""
    samples = (link.from_node for link in links_of(tree) if link.to_node.type == "GEOMETRY_TO_INSTANCE")
    return next((default_of(node.inputs[0]) for node in samples), None)


def add_modifier(obj: Object, tree: NodeTree) -> None:
    expect(obj.modifiers.new(_NAME, "NODES"), NodesModifier).node_group = tree


def modifiers_of(objects: Iterable[Object], sidecars: Container[str] | None = None) -> list[NodesModifier]:
    """All that can be changed, or those of some impostors."""
    return [
        modifier
        for obj in objects
        if not obj.library
        for modifier in swap_modifiers(obj)
        if sidecars is None or present(modifier.node_group)[SWAP_MARK] in sidecars
    ]


def owner_of(modifier: NodesModifier) -> Object:
    return expect(modifier.id_data, Object)


def remove_modifiers(modifiers: Sequence[NodesModifier]) -> list[Object]:
    """Gives the objects that had them."""
    trees, objects = [present(m.node_group) for m in modifiers], list(map(owner_of, modifiers))
    for obj, modifier in zip(objects, modifiers, strict=True):
        obj.modifiers.remove(modifier)
    discard(trees)
    return list(dict.fromkeys(objects))
