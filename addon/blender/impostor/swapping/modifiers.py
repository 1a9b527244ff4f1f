"""Geometry Nodes modifiers that fade to an impostor at a distance from the active camera.

They follow an animated camera, and need no add-on. Removing them brings everything back.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

import bpy
from bpy.types import Collection, Material, Mesh, NodesModifier, NodeSocket, NodeTree, Object
from mathutils import Matrix, Vector

from ...nodes import default_of, links_of
from ...scene.swaps import SWAP_MARK, swap_modifiers
from ...scratch import Scratch
from ...typed import expect, present
from ..applied_transforms import to_bake_space
from ..user_edits import discard
from ..wiring import Wiring
from .faded_materials import faded_in
from .instance_matching import matches_sample
from .switch import Switch, choice, joined, matrix

_NAME = "Octaview swap"
_AUTOMATIC = "octaview_automatic"
_DISTANCE = "Distance"


class Swap(NamedTuple):
    sidecar: str
    impostor: Object | None  # None where another of the model's objects carries it
    placement: Matrix  # from bake space to the space of what it replaces
    center: Vector  # in bake space
    distance: float  # in bake space
    automatic: bool  # whether the distance was worked out, and not chosen
    leader: Material | None  # the impostor's, which has the controls
    faded: Mapping[Material | None, Material]  # what takes each material's place in the cross-fade


def object_tree(swap: Swap, scratch: Scratch) -> NodeTree:
    """For the object itself. While it is near and there is no wind, its geometry passes untouched."""
    wire, geometry, switch = _new_tree(swap, scratch)
    share = switch.far_share(_distance(wire, swap))
    fading = _faded(wire, switch.marked(geometry, share, "POINT"), swap)
    near = choice(wire, wire.math("GREATER_THAN", share, 0.0), geometry, fading)
    both = switch.either(share, near, _impostor_instance(wire, swap))
    return _finish(wire, switch.swaying(both, swap.leader, as_one=True))


def scatter_tree(
    swap: Swap, source: Object | Collection, rivals: Sequence[Object], scratch: Scratch
) -> NodeTree:
    """For the instances of a source, an object or a collection, that earlier modifiers have made.

    `rivals` are the objects whose instances may be among them.
    """
    wire, geometry, switch = _new_tree(swap, scratch)
    kind = "GeometryNodeCollectionInfo" if isinstance(source, Collection) else "GeometryNodeObjectInfo"
    sample = wire(
        "GeometryNodeGeometryToInstance", next(s for s in wire(kind, source).outputs if s.type == "GEOMETRY")
    ).outputs[0]
    matches = matches_sample(wire, geometry, sample, rivals)
    transform, share = wire.out("GeometryNodeInstanceTransform"), switch.marked_share()
    others = wire.out("GeometryNodeDeleteGeometry", geometry, matches, domain="INSTANCE")
    chosen = wire.out("GeometryNodeSeparateGeometry", geometry, matches, domain="INSTANCE")
    ours = wire("GeometryNodeSeparateComponents", chosen).outputs["Instances"]
    ours = switch.swaying(
        switch.marked(ours, switch.far_share(_distance(wire, swap), transform)), swap.leader
    )
    is_far = wire.math("GREATER_THAN", share, 0.0)
    far, near = wire("GeometryNodeSeparateGeometry", ours, is_far, domain="INSTANCE").outputs
    fading = wire.out(
        "GeometryNodeSeparateGeometry", far, wire.math("LESS_THAN", share, 1.0), domain="INSTANCE"
    )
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
    impostors = wire.out("GeometryNodeSetInstanceTransform", impostors, inputs={"Transform": kept})
    return _finish(wire, joined(wire, others, near, _faded(wire, fading, swap), impostors))


def _new_tree(swap: Swap, scratch: Scratch) -> tuple[Wiring, NodeSocket, Switch]:
    wire = Wiring(scratch.own(present(bpy.data.node_groups.new(_NAME, "GeometryNodeTree"))))
    wire.tree[SWAP_MARK], wire.tree[_AUTOMATIC] = swap.sidecar, swap.automatic
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    return wire, wire.out("NodeGroupInput"), Switch(wire, swap.placement, swap.center, scratch)


def _finish(wire: Wiring, geometry: NodeSocket) -> NodeTree:
    wire("NodeGroupOutput", geometry)
    wire.arrange()
    return wire.tree


def _impostor_instance(wire: Wiring, swap: Swap) -> NodeSocket | None:
    if swap.impostor is None:
        return None
    instance = wire("GeometryNodeObjectInfo", swap.impostor, True).outputs["Geometry"]
    # A whole matrix: undoing a turned and unevenly scaled source takes a shear.
    placement = matrix(
        wire, swap.placement @ Matrix(to_bake_space(expect(swap.impostor.data, Mesh)).tolist())
    )
    return wire.out("GeometryNodeSetInstanceTransform", instance, inputs={"Transform": placement})


def _faded(wire: Wiring, geometry: NodeSocket, swap: Swap) -> NodeSocket:
    for old, new in swap.faded.items():
        geometry = wire.out("GeometryNodeReplaceMaterial", geometry, old, new)
    return geometry


def _distance(wire: Wiring, swap: Swap) -> NodeSocket:
    return wire.out("ShaderNodeMath", swap.distance, 0.0, operation="ADD", name=_DISTANCE, label=_DISTANCE)


def chosen_distance(tree: NodeTree) -> float | None:
    """None where it was worked out."""
    if tree.get(_AUTOMATIC):
        return None
    if node := tree.nodes.get(_DISTANCE):
        return default_of(node.inputs[0])
    # Before there was a cross-fade.
    limits = (node for node in tree.nodes if getattr(node, "operation", "") == "GREATER_THAN")
    return next((default_of(node.inputs[1]) for node in limits), None)


def scattered_by(tree: NodeTree) -> Object | Collection | None:
    """The object or collection whose instances a tree swaps. None if it swaps the object itself."""
    samples = (link.from_node for link in links_of(tree) if link.to_node.type == "GEOMETRY_TO_INSTANCE")
    return next((default_of(node.inputs[0]) for node in samples if node.type.endswith("_INFO")), None)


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
    discard([*trees, *faded_in(trees)])
    return list(dict.fromkeys(objects))
