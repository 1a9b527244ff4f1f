"""The settings of a swap, in a node group that all its modifiers share. They can be keyed there."""

from typing import NamedTuple

import bpy
from bpy.types import ID, NodeSocket, NodeTree

from ...nodes import default_of, group_of, set_default
from ...scratch import Scratch
from ...typed import present, untyped
from ..drivers import drive_by_scene
from ..user_edits import ADJUSTABLE
from ..wiring import Wiring

_NAME, _AUTOMATIC, _TINT = "octaview_name", "octaview_automatic_distance", "octaview_tint"
_DIAL, _OUTPUT, _CYCLES, _RENDERED = "Settings", "Output", "Cycles Renders", "Viewport Is Rendered"
# Blender lists EEVEE and Workbench before any other engine, and a driver reads the place in that list.
_RASTER_ENGINES = 2


class Reading(NamedTuple):
    distance: NodeSocket
    is_on: NodeSocket
    is_traced: NodeSocket  # by Cycles or the like, and not drawn by EEVEE or Workbench


class Dial:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dial) and other.tree == self.tree

    def __hash__(self) -> int:
        return hash(self.tree)

    @property
    def name(self) -> str:
        return self.tree[_NAME]

    @property
    def distance_socket(self) -> NodeSocket:
        return self.tree.nodes[_OUTPUT].inputs[0]

    @property
    def cycles_socket(self) -> NodeSocket:
        return self.tree.nodes[_CYCLES].inputs[0]

    @property
    def nearer_socket(self) -> NodeSocket:
        """A factor on the distance, which no key overrides. At 0 all that can switch does."""
        return self.tree.nodes[_OUTPUT].inputs[1]

    @property
    def distance(self) -> float:
        return default_of(self.distance_socket)

    @distance.setter
    def distance(self, value: float) -> None:
        set_default(self.distance_socket, value)

    @property
    def cycles(self) -> bool:
        return default_of(self.cycles_socket)

    @cycles.setter
    def cycles(self, value: bool) -> None:
        set_default(self.cycles_socket, value)

    @property
    def tint(self) -> list[float]:
        """What EEVEE does to the colour of the mesh at the switch."""
        return list(self.tree.get(_TINT, (1.0, 1.0, 1.0)))

    @tint.setter
    def tint(self, value: list[float]) -> None:
        self.tree[_TINT] = value

    @property
    def is_automatic(self) -> bool:
        """Whether the distance is still the one that was worked out."""
        return not self.is_keyed and self.tree.get(_AUTOMATIC) == self.distance

    @property
    def is_keyed(self) -> bool:
        return bool(self.tree.animation_data and self.tree.animation_data.action)

    def set(self, chosen: float | None, automatic: float) -> None:
        self.distance = chosen or automatic
        self.tree[_AUTOMATIC] = -1.0 if chosen else self.distance

    def read(self, wire: Wiring) -> Reading:
        distance, nearer, is_on, is_traced = wire(
            "GeometryNodeGroup", node_tree=self.tree, name=_DIAL
        ).outputs
        return Reading(wire.math("MULTIPLY", distance, nearer), is_on, is_traced)


def new_dial(name: str, scratch: Scratch) -> Dial:
    wire = Wiring(scratch.own(present(bpy.data.node_groups.new(f".{name} swap", "GeometryNodeTree"))))
    wire.tree[ADJUSTABLE], wire.tree[_NAME] = True, name
    wire.add_socket("Distance", "OUTPUT", "Float", subtype="DISTANCE")
    untyped(wire.tree.interface).items_tree[0].min_value = 0.0
    wire.add_socket("Nearer", "OUTPUT", "Float")
    wire.add_socket("Is On", "OUTPUT", "Float")
    wire.add_socket("Is Traced", "OUTPUT", "Float")
    engine = wire.out("ShaderNodeValue", label="Engine")
    drive_by_scene(wire.tree, engine.path_from_id("default_value"), "render.engine")
    is_render = wire.math("SUBTRACT", 1.0, wire.out("GeometryNodeIsViewport"))
    is_traced = wire.math(
        "MULTIPLY",
        wire.math("GREATER_THAN", engine, _RASTER_ENGINES - 0.5),
        _either(wire, _RENDERED, is_render),
    )
    is_on = _either(wire, _CYCLES, wire.math("SUBTRACT", 1.0, is_traced))
    wire("NodeGroupOutput", None, 1.0, is_on, is_traced, name=_OUTPUT)
    wire.arrange()
    return Dial(wire.tree)


def _either(wire: Wiring, tick: str, other: NodeSocket) -> NodeSocket:
    return wire.out("FunctionNodeBooleanMath", None, other, operation="OR", name=tick, label=tick)


def is_dial(block: ID) -> bool:
    return block.get(_NAME) is not None


def tell_dials(*, is_viewport_rendered: bool) -> None:
    """Nodes cannot ask for a viewport's shading."""
    for tree in bpy.data.node_groups:
        node = tree.nodes.get(_RENDERED) if is_dial(tree) and not tree.library else None
        if node and default_of(node.inputs[0]) != is_viewport_rendered:
            set_default(node.inputs[0], is_viewport_rendered)


def dial_in(tree: NodeTree) -> Dial | None:
    """None in a swap from before there were dials."""
    group = group_of(tree.nodes.get(_DIAL))
    return Dial(group) if group else None
