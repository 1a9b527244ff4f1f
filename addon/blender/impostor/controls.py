"""The node on which an artist sets an impostor's tint, sway and the like."""

from collections.abc import Iterable

from bpy.types import Material, Node, NodeSocket

from ...shader.controls import CONTROLS, PLAYBACK
from ..typed import present
from .drivers import drive
from .fading import fade_of
from .group_marks import node_for
from .node_groups import as_numeric
from .playback import ORIGIN
from .shading import Shading
from .spaces import scene_value, transformed
from .wiring import Feed, Wiring

# Of each control's socket.
LABELS = {control.name: control.name.replace("_", " ").title() for control in (*CONTROLS, *PLAYBACK)}
# Blender's materials have no use for baked occlusion: they work out the model's shadows on itself.
_HELP = {"occlusion_strength": "How much the impostor shades itself"}


def controls(wire: Wiring, shading: Shading) -> None:
    for control in (*CONTROLS, *(PLAYBACK if shading.sidecar.clips else ())):
        is_colour = isinstance(control.default, tuple)
        wire.add_socket(
            LABELS[control.name],
            "INPUT",
            "Color" if is_colour else "Float",
            description=_HELP.get(control.name, control.help),
            default_value=(*control.default, 1.0) if isinstance(control.default, tuple) else control.default,
            **({} if is_colour else {"min_value": 0.0, "max_value": control.most}),
        )
    given = dict(zip(LABELS, wire("NodeGroupInput").outputs, strict=False))

    def unless_zero(name: str, plain: Feed, full: Feed) -> NodeSocket:
        """Renderers drop the side of a mix that cannot show."""
        is_used = wire.math("GREATER_THAN", given[name], 0.0)
        return wire.out("ShaderNodeMix", is_used, plain, full, data_type="VECTOR")

    ground = wire.vector("SCALE", wire.out("ShaderNodeObjectInfo"), shading.sidecar.unit_scale)
    seconds = _seconds(wire, scene_value(wire, "frame_float"))
    wind = as_numeric(shading.groups.call(wire, "ov_lean", 1.0, ground, seconds))
    # A swap leans the whole instance.
    unswapped = wire.math(
        "MULTIPLY", wire.vector("LENGTH", wind), wire.math("SUBTRACT", 1.0, fade_of(wire).is_swapped)
    )
    amount = wire.math("MULTIPLY", unswapped, given["sway"])
    heading = wire.vector("NORMALIZE", transformed(wire, wind, "VECTOR", "WORLD", "OBJECT"))
    colour = shading.groups.call(
        wire, "ov_colour", given["tint"], given["brightness"], given["variation"], ground
    )
    wire.give(
        colour=unless_zero(
            "variation", wire.vector("SCALE", given["tint"], given["brightness"]), as_numeric(colour)
        ),
        shadow=given["occlusion_strength"],
        cutoff=given["alpha_cutoff"],
        lean=unless_zero("sway", 0.0, wire.vector("SCALE", heading, amount)),
        **({ORIGIN: _pose_origin(wire, shading, given, ground)} if shading.sidecar.clips else {}),
    )


def _pose_origin(
    wire: Wiring, shading: Shading, given: dict[str, NodeSocket], ground: NodeSocket
) -> NodeSocket:
    """An instance's own values are its properties or attributes. Alpha is 0 where it has none."""
    names = "clip", "speed", "phase"
    clip, speed, phase = (
        wire("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=name).outputs for name in names
    )
    faster = wire.math("MULTIPLY", wire.math("SUBTRACT", speed["Fac"], 1.0), speed["Alpha"])
    own = wire.out("ShaderNodeCombineXYZ", clip["Fac"], faster, phase["Fac"])
    playback = wire.out("ShaderNodeCombineXYZ", *(given[name] for name in names))
    seconds = _seconds(
        wire, wire.math("SUBTRACT", scene_value(wire, "frame_float"), scene_value(wire, "frame_start"))
    )
    shift = shading.groups.call(wire, "ov_pose_shift", playback, given["stagger"], own, ground, seconds)
    return wire.vector("ADD", as_numeric(shift), shading.groups.constants[ORIGIN])


def _seconds(wire: Wiring, frames: NodeSocket) -> NodeSocket:
    scaled = wire.math("MULTIPLY", frames, scene_value(wire, "render.fps_base"))
    return wire.math("DIVIDE", scaled, scene_value(wire, "render.fps"))


def add_controls(wire: Wiring, shading: Shading) -> Node:
    node = shading.call(wire, controls)
    node.name = node.label = "Controls"
    node.show_options, node.width, wire.tree.nodes.active = False, 200, node
    return node


def controls_of(material: Material | None) -> Node | None:
    return node_for(material, controls.__name__)


def control_path(material: Material, name: str) -> str | None:
    """From the material to a control's value. None if it has not got that one."""
    node = controls_of(material)
    socket = node.inputs.get(LABELS[name]) if node else None
    return f"node_tree.{socket.path_from_id('default_value')}" if socket else None


def follow_controls(follower: Material, leader: Material, names: Iterable[str]) -> None:
    """Keep some controls of one material at those of another."""
    for name in names:
        path, source = control_path(follower, name), control_path(leader, name)
        if path and source:
            for index in range(3) if name == "tint" else (-1,):
                part = f"[{index}]" if index >= 0 else ""
                drive(
                    present(follower.node_tree), path.removeprefix("node_tree."), index, leader, source + part
                )
