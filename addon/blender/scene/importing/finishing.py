"""Give imported materials what their file says and Blender's importers leave unconnected."""

from collections.abc import Iterator
from typing import Any

import bpy

from ... import compat
from ...arrays import read_pixels


def show_vertex_colours(*, under_grey: bool) -> None:
    """On faces with no material. With `under_grey`, also where the material is a plain grey or white."""
    painted: dict[tuple[Any, str], Any] = {}
    for mesh in bpy.data.meshes:
        if not mesh.color_attributes:
            continue
        if not mesh.materials:
            mesh.materials.append(None)
        layer = mesh.color_attributes[0].name
        for slot, material in enumerate(mesh.materials):
            if material is None or (under_grey and _is_grey(material)):
                if (material, layer) not in painted:
                    painted[material, layer] = _painted(material, layer)
                mesh.materials[slot] = painted[material, layer]


def _is_grey(material: Any) -> bool:
    return all(
        not socket.is_linked and len(set(socket.default_value[:3])) == 1
        for socket in (shader.inputs["Base Color"] for shader in _shaders(material))
    )


def _painted(plain: Any, layer: str) -> Any:
    material: Any = plain.copy() if plain else bpy.data.materials.new("Vertex colours")
    compat.set_uses_nodes(material)
    colours = material.node_tree.nodes.new("ShaderNodeVertexColor")
    colours.layer_name = layer
    for shader in _shaders(material):
        material.node_tree.links.new(colours.outputs["Color"], shader.inputs["Base Color"])
    return material


def connect_alpha(*, of_base_colour: bool) -> None:
    """An opacity map acts by its alpha if it has one, and else by its brightness.

    The FBX importers also take the base colour's alpha, but only from an image that they found themselves.
    """
    for material in bpy.data.materials:
        for shader in _shaders(material):
            colour, opacity = (_image_node(shader.inputs[name]) for name in ("Base Color", "Alpha"))
            if of_base_colour and colour and not opacity and _has_alpha(colour):
                opacity = colour
            if opacity and opacity.image.size[0]:
                # A colour map with no alpha is often named as the opacity map too.
                is_shared = colour and colour.image.filepath == opacity.image.filepath
                output = "Alpha" if is_shared or _uses_alpha(opacity) else "Color"
                shader.id_data.links.new(opacity.outputs[output], shader.inputs["Alpha"])


def _has_alpha(node: Any) -> bool:
    return node.image.depth in ((64, 128) if node.image.is_float else (16, 32))


def _uses_alpha(node: Any) -> bool:
    """A grey mask is often saved with an alpha channel that is all opaque."""
    return _has_alpha(node) and read_pixels(node.image)[..., 3].min() < 1


def _image_node(socket: Any) -> Any:
    return next((link.from_node for link in socket.links if getattr(link.from_node, "image", None)), None)


def _shaders(material: Any) -> Iterator[Any]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return (node for node in nodes if node.type == "BSDF_PRINCIPLED")
