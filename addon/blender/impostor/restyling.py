"""Give a material the nodes that a new bake wants, unless the user has edited those that it has."""

from bpy.types import Material, NodeTree

from ...atlas.quality import QUALITIES
from ..nodes import comparable, default_of, links_of, set_default
from ..scratch import Scratch
from ..typed import present
from .controls import controls, controls_of
from .earlier_materials import fill_like
from .group_marks import feeder, function_in
from .material import Look, empty_material, fill
from .rays import rays
from .shading import Shading
from .user_edits import are_wired_alike


def _look_of(tree: NodeTree) -> Look | None:
    """None for a material that is not built on ours."""
    functions = set(map(function_in, tree.nodes))
    qualities = [quality for quality, level in QUALITIES.items() if level.function in functions]
    used = {link.from_socket.name for link in links_of(tree) if function_in(link.from_node)}
    return (
        Look(qualities[-1], "result emission" in used, "result translucency" in used) if qualities else None
    )


def _is_earlier(tree: NodeTree) -> bool:
    return rays.__name__ not in map(function_in, tree.nodes)


def _is_edited(tree: NodeTree, shading: Shading, look: Look) -> bool:
    """Setting the controls is no edit."""
    with Scratch() as scratch:
        untouched = empty_material(".Octaview", scratch)
        if _is_earlier(tree):
            fill_like(tree, present(untouched.node_tree), shading, look)
        else:
            fill(untouched, shading, look)
        return bool(tree.animation_data) or not are_wired_alike(
            tree, present(untouched.node_tree), but_for=lambda node: function_in(node) == controls.__name__
        )


def restyle(material: Material, shading: Shading, look: Look) -> list[str]:
    """Gives what to tell the user."""
    tree = present(material.node_tree)
    has = _look_of(tree)
    if has is None or (has == look and not _is_earlier(tree)):
        return []
    if not _is_edited(tree, shading, has):
        old = controls_of(material)
        settings = [comparable(default_of(socket)) for socket in old.inputs] if old else []
        fill(material, shading, look)
        for socket, value in zip(present(controls_of(material)).inputs, settings, strict=False):
            set_default(socket, value)
        return []
    if look.emission and not has.emission:
        _add_glow(tree, shading.sidecar.emission_factor)
    if has.quality != look.quality or has.translucency < look.translucency:
        kept = "its quality level and its choice of maps"
    elif _is_earlier(tree):
        kept = "has no controls and no shade of its own in EEVEE"
    else:
        return []
    return [
        f"'{material.name}' keeps your edits, and so {kept}. Empty its slot and rebake for a new material."
    ]


def _add_glow(tree: NodeTree, strength: float) -> None:
    for shader in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        sampler = feeder(shader.inputs["Alpha"])
        while sampler and function_in(sampler) in ("ov_opacity", "ov_shadowed"):
            sampler = feeder(sampler.inputs["alpha"])
        colour, factor = (shader.inputs[f"Emission {name}"] for name in ("Color", "Strength"))
        if sampler and "result emission" in sampler.outputs and not (colour.is_linked or default_of(factor)):
            set_default(factor, strength)
            tree.links.new(sampler.outputs["result emission"], colour)
