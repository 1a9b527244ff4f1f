"""Plain images that take the place of missing ones while a subject is rendered."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

import bpy
from bpy.types import Node, NodeTree

from ...steps import Steps
from ..materials.graph import Link, Op, Value
from ..materials.surface import ReducedMaterial
from ..nodes import group_of, image_of, links_of
from ..properties import assigned
from ..scene.image_pixels import unreadable_files
from ..typed import present, untyped
from .subject import Subject

T = TypeVar("T")
_IMAGES = ("TexImage", "TexEnvironment")
_GREY, _FLAT_NORMAL = 0.5, (0.5, 0.5, 1.0)
_NEUTRAL = {"alpha": 1.0, "occlusion": 1.0, "metallic": 0.0, "emission": 0.0}
_CHANNELS = {"Red": (0,), "X": (0,), "Green": (1,), "Y": (1,), "Blue": (2,), "Z": (2,)}


class _Use(NamedTuple):
    """How a link acts on one of a surface's values."""

    link: Link
    role: str
    channels: tuple[int, ...] = (0, 1, 2)
    inverted: bool = False


def with_neutral_images(subject: Subject, steps: Steps[T]) -> Steps[T]:
    """Run the steps with every missing image replaced, and put those back afterwards."""
    with ExitStack() as undo:
        for node, colour in _neutral_colours(subject).items():
            image = present(
                bpy.data.images.new(".Octaview", 1, 1, alpha=True, float_buffer=True, is_data=True)
            )
            undo.callback(bpy.data.images.remove, image)
            untyped(image).generated_color, image.alpha_mode = colour, "CHANNEL_PACKED"
            undo.enter_context(assigned(node, "image", image))
        return (yield from steps)


def image_ops(material: ReducedMaterial) -> set[Op]:
    """The image nodes that have a say in the maps."""
    return {use.link.op for use in _uses(material) if use.link.op.kind in _IMAGES}


def _neutral_colours(subject: Subject) -> dict[Node, list[float]]:
    uses: dict[Node, list[_Use]] = {}
    for material in subject.materials:
        if material.source and material.source.node_tree:
            for node in _image_nodes(material.source.node_tree):
                uses.setdefault(node, [])
            for use in _uses(material):
                if use.link.op.kind in _IMAGES:
                    is_unlit = use.role == "emission" and material.surface.albedo == (0.0, 0.0, 0.0)
                    uses.setdefault(present(use.link.op.node), []).append(
                        use._replace(role="albedo") if is_unlit else use
                    )
    lost = {image for image in set(map(image_of, uses)) if image is None or unreadable_files(image)}
    return {node: _colour(uses[node]) for node in uses if image_of(node) in lost}


def _colour(uses: list[_Use]) -> list[float]:
    """Opacity has the last word on a channel, and otherwise the most direct use."""
    colour = [_GREY, _GREY, _GREY, 1.0]
    for use in reversed(sorted(uses, key=lambda use: use.role != "alpha")):  # noqa: C413  (ties reverse too)
        for channel in (3,) if use.link.output == "Alpha" else use.channels:
            if use.role == "normal map":
                colour[channel] = (*_FLAT_NORMAL, 1.0)[channel]
            elif channel < 3 or use.role in _NEUTRAL:
                value = _NEUTRAL.get(use.role, _GREY)
                colour[channel] = 1 - value if use.inverted else value
    return colour


def _uses(material: ReducedMaterial) -> list[_Use]:
    """The most direct first."""
    values = {**vars(material.surface), "displacement": material.displacement}
    uses = [_Use(value, role) for role, value in values.items() if isinstance(value, Link)]
    seen = set(uses)
    for use in uses:
        op = use.link.op
        role = "normal map" if op.kind == "NormalMap" else use.role
        channels = _CHANNELS.get(use.link.output, use.channels) if "Separate" in op.kind else use.channels
        for name, value in _acting_inputs(op).items():
            if isinstance(value, Link):
                below = _Use(value, role, channels, use.inverted != _inverts(op, name))
                if below not in seen:
                    seen.add(below)
                    uses.append(below)
    return uses


def _acting_inputs(op: Op) -> dict[str, Value]:
    idle: tuple[str, ...] = ()
    if op.kind in ("NormalMap", "Bump") and op.inputs.get("Strength") == 0.0:
        idle = ("Color", "Height")
    elif op.kind == "Mix" and op.inputs.get("Factor_Float") == 0.0:
        idle = ("B_",)
    elif op.kind == "Mix" and op.inputs.get("Factor_Float") == 1.0 and op.setting("blend_type") == "MIX":
        idle = ("A_",)
    return {name: value for name, value in op.inputs.items() if not name.startswith(idle)}


def _inverts(op: Op, name: str) -> bool:
    """Whether the node's result falls as that input rises."""
    if op.kind == "ValToRGB":
        ramp = op.setting("color_ramp")
        return sum(ramp.evaluate(0)) > sum(ramp.evaluate(1))
    operation = op.setting("operation")
    if operation == "MULTIPLY":
        return any(isinstance(value, float) and value < 0 for value in op.inputs.values())
    if operation in ("SUBTRACT", "GREATER_THAN", "LESS_THAN"):
        return name.endswith("_001") != (operation == "LESS_THAN")
    return (op.kind, name) == ("Invert", "Color")


def _image_nodes(tree: NodeTree) -> Iterator[Node]:
    """Also those that only a lit picture shows."""
    for node in {link.from_node for link in links_of(tree)}:
        if node.bl_idname.removeprefix("ShaderNode") in _IMAGES:
            yield node
        elif group := group_of(node):
            yield from _image_nodes(group)
