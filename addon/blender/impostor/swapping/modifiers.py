"""Geometry Nodes modifiers that fade to an impostor at a distance from the active camera.

They follow an animated camera, and need no add-on. Removing them brings everything back.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Collection, Material, Mesh, NodesModifier, NodeSocket, NodeTree, Object
from mathutils import Matrix, Vector

from ... import compat
from ...nodes import default_of, links_of, set_default
from ...scene.swaps import SWAP_MARK, swap_modifiers
from ...scratch import Scratch
from ...typed import expect, present, untyped
from ..applied_transforms import to_bake_space
from ..node_maths import component
from ..user_edits import discard, is_copy
from ..wiring import Wiring
from .dial import Dial, dial_in
from .far_objects import FarObjects
from .instance_matching import matches_sample
from .instancing import geometry_of, in_place_of, opened, parted
from .switch import Switch, choice, joined, matrix

_NAME = "Octaview swap"
_SOURCE, _IMPOSTOR, _SKIN = "Source", "Impostor", "Skin"
# A model's many parts share a tree, since Blender visits every tree after each change to one. So their
# modifiers hold the columns of their placements.
_COLUMNS = ("Placement X", "Placement Y", "Placement Z", "Placement Origin")
# The share at which flakes take over the shadow. Any sooner, they would darken the fading mesh.
_FLAKES_FROM = 0.85


class Swap(NamedTuple):
    sidecar: str
    impostor: Object | None  # None where another of the model's objects carries it
    far: FarObjects | None  # what shows it where it is not traced
    placement: Matrix  # from bake space to the space of what it replaces
    center: Vector  # in bake space
    dial: Dial  # whose distance is in bake space too
    leader: Material | None  # the impostor's, which has the controls
    faded: Mapping[Material | None, Material]  # what takes each material's place in the cross-fade


class Fitting(NamedTuple):
    """What a modifier is given."""

    tree: NodeTree
    placement: Matrix


def object_tree(swap: Swap, scratch: Scratch) -> NodeTree:
    """For the object itself. While it is near and there is no wind, its geometry passes untouched."""
    wire, geometry, switch = _new_tree(swap, scratch, is_shared=swap.impostor is None)
    share = switch.far_share(swap.dial.read(wire).distance)
    fading = _faded(wire, switch.marked(geometry, share, "POINT"), swap)
    near = choice(wire, wire.math("GREATER_THAN", share, 0.0), geometry, fading)
    both = switch.either(share, near, _impostor_instance(wire, swap))
    if flakes := _flakes_instance(wire, swap):
        both = joined(wire, both, choice(wire, wire.math("GREATER_THAN", share, _FLAKES_FROM), None, flakes))
    return _finish(wire, swap, switch.swaying(both, swap.leader, as_one=True))


def adapted_tree(pattern: NodeTree, swap: Swap, scratch: Scratch) -> NodeTree:
    """A copy of another part's `object_tree`. Neither has the impostor, and both fade as many materials."""
    tree = scratch.copy(pattern)
    replacing = [node for node in tree.nodes if node.type == "REPLACE_MATERIAL"]
    for node, (old, new) in zip(replacing, swap.faded.items(), strict=True):
        set_default(node.inputs["Old"], old)
        set_default(node.inputs["New"], new)
    return tree


def scatter_tree(
    swap: Swap,
    source: Object,
    holders: Sequence[Object | Collection],
    rivals: Sequence[Object],
    scratch: Scratch,
) -> NodeTree:
    """For the instances of a source that earlier modifiers have made, also within those of `holders`.

    `rivals` are the objects whose instances may be among them.
    """
    wire, geometry, switch = _new_tree(swap, scratch)

    def instances_of(model: NodeSocket) -> tuple[NodeSocket, NodeSocket]:
        sample = wire.out("GeometryNodeGeometryToInstance", model)
        return parted(wire, geometry, matches_sample(wire, geometry, sample, rivals))

    for holder in holders:
        closed, others = instances_of(geometry_of(wire, holder))
        geometry = joined(wire, others, opened(wire, closed, holder))
    ours, others = instances_of(wire("GeometryNodeObjectInfo", source, name=_SOURCE).outputs["Geometry"])
    transform, share = wire.out("GeometryNodeInstanceTransform"), switch.marked_share()
    ours = switch.swaying(
        switch.marked(ours, switch.far_share(swap.dial.read(wire).distance, transform)), swap.leader
    )
    is_far = wire.math("GREATER_THAN", share, 0.0)
    far, near = wire("GeometryNodeSeparateGeometry", ours, is_far, domain="INSTANCE").outputs
    fading = wire.out(
        "GeometryNodeSeparateGeometry", far, wire.math("LESS_THAN", share, 1.0), domain="INSTANCE"
    )
    impostors = in_place_of(wire, far, _impostor_instance(wire, swap))
    if flakes := _flakes_instance(wire, swap):
        casting, _ = parted(wire, far, wire.math("GREATER_THAN", share, _FLAKES_FROM))
        impostors = joined(wire, impostors, in_place_of(wire, casting, flakes))
    return _finish(wire, swap, joined(wire, others, near, _faded(wire, fading, swap), impostors))


def _new_tree(swap: Swap, scratch: Scratch, *, is_shared: bool = False) -> tuple[Wiring, NodeSocket, Switch]:
    wire = Wiring(scratch.own(present(bpy.data.node_groups.new(_NAME, "GeometryNodeTree"))))
    wire.tree[SWAP_MARK] = swap.sidecar
    wire.add_socket("Geometry", "INPUT", "Geometry")
    wire.add_socket("Geometry", "OUTPUT", "Geometry")
    placement = _given_placement(wire) if is_shared else matrix(wire, swap.placement)
    return wire, wire.out("NodeGroupInput"), Switch(wire, placement, swap.center, scratch)


def _given_placement(wire: Wiring) -> NodeSocket:
    for name in _COLUMNS:
        wire.add_socket(name, "INPUT", "Vector", hide_in_modifier=True)
    entries = {
        f"Column {column + 1} Row {row + 1}": component(wire, wire("NodeGroupInput").outputs[name], row)
        for column, name in enumerate(_COLUMNS)
        for row in range(3)
    }
    return wire.out("FunctionNodeCombineMatrix", inputs=entries)


def _finish(wire: Wiring, swap: Swap, geometry: NodeSocket) -> NodeTree:
    wire("NodeGroupOutput", choice(wire, swap.dial.read(wire).is_on, wire.out("NodeGroupInput"), geometry))
    wire.arrange()
    return wire.tree


def _impostor_instance(wire: Wiring, swap: Swap) -> NodeSocket | None:
    if swap.impostor is None:
        return None
    whole = _instance(wire, swap, swap.impostor, _IMPOSTOR)
    if swap.far is None:
        return whole
    return choice(wire, swap.dial.read(wire).is_traced, _instance(wire, swap, swap.far.skin, _SKIN), whole)


def _flakes_instance(wire: Wiring, swap: Swap) -> NodeSocket | None:
    if swap.far is None:
        return None
    return choice(
        wire, swap.dial.read(wire).is_traced, _instance(wire, swap, swap.far.flakes, "Flakes"), None
    )


def _instance(wire: Wiring, swap: Swap, obj: Object, name: str) -> NodeSocket:
    instance = wire("GeometryNodeObjectInfo", obj, True, name=name).outputs["Geometry"]
    # A whole matrix: undoing a turned and unevenly scaled source takes a shear.
    in_bake_space = Matrix(to_bake_space(expect(present(swap.impostor).data, Mesh)).tolist())
    placement = matrix(wire, swap.placement @ in_bake_space)
    return wire.out("GeometryNodeSetInstanceTransform", instance, inputs={"Transform": placement})


def _faded(wire: Wiring, geometry: NodeSocket, swap: Swap) -> NodeSocket:
    for old, new in swap.faded.items():
        geometry = wire.out("GeometryNodeReplaceMaterial", geometry, old, new)
    return geometry


def earlier_distance(tree: NodeTree) -> float | None:
    """Of a swap without a dial. None where it was worked out."""
    if tree.get("octaview_automatic"):
        return None
    if node := tree.nodes.get("Distance"):
        return default_of(node.inputs[0])
    # Before there was a cross-fade.
    limits = (node for node in tree.nodes if getattr(node, "operation", "") == "GREATER_THAN")
    return next((default_of(node.inputs[1]) for node in limits), None)


def scattered_by(tree: NodeTree) -> Object | Collection | None:
    """The object, or once the collection, whose instances a tree swaps. None if it swaps its own object."""
    if node := tree.nodes.get(_SOURCE):
        return default_of(node.inputs[0])
    samples = (link.from_node for link in links_of(tree) if link.to_node.type == "GEOMETRY_TO_INSTANCE")
    return next((default_of(node.inputs[0]) for node in samples if node.type.endswith("_INFO")), None)


def shown_by(tree: NodeTree) -> list[Object]:
    """Whatever has switched is an instance of one of these."""
    return [default_of(tree.nodes[name].inputs[0]) for name in (_IMPOSTOR, _SKIN) if name in tree.nodes]


def parts_of(trees: Iterable[NodeTree]) -> list[ID]:
    """The trees, and what was made for them."""
    trees = set(trees)
    values = (default_of(socket) for tree in trees for node in tree.nodes for socket in node.inputs)
    copies = {value for value in values if isinstance(value, ID) and is_copy(value)}
    meshes = [expect(obj.data, Mesh) for obj in copies if isinstance(obj, Object)]
    materials = [each for mesh in meshes for each in mesh.materials if each and is_copy(each)]
    return [*trees, *copies, *meshes, *materials, *(dial.tree for dial in map(dial_in, trees) if dial)]


def add_modifier(obj: Object, fitting: Fitting) -> None:
    fit_modifier(expect(obj.modifiers.new(_NAME, "NODES"), NodesModifier), fitting)


def fit_modifier(modifier: NodesModifier, fitting: Fitting) -> None:
    modifier.node_group, sockets = fitting.tree, untyped(fitting.tree.interface).items_tree
    for name, column in zip(_COLUMNS, np.array(fitting.placement).T.tolist(), strict=True):
        if name in sockets:
            compat.set_modifier_input(modifier, sockets[name].identifier, column[:3])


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
    discard(parts_of(trees))
    return list(dict.fromkeys(objects))
