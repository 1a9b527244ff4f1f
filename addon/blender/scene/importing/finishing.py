"""Give imported materials what their file says and Blender's importers leave unconnected."""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
from bpy.types import Image, Material, Node, NodeSocket

from ....core.colour import as_floats
from ... import compat
from ...nodes import default_of, image_of, links_of
from ...typed import expect, present, untyped
from ..image_pixels import facts_of, has_pixels, stored_pixels


class _Texture(NamedTuple):
    node: Node
    image: Image


def show_vertex_colours(*, under_grey: bool = False, named: str | None = None) -> None:
    """On faces with no material. With `under_grey`, also where the material is a plain grey or white.

    They are a mesh's first, or those that are `named`.
    """
    painted: dict[tuple[Material | None, str], Material] = {}
    for mesh in bpy.data.meshes:
        layer = next((each.name for each in mesh.color_attributes if named in (None, each.name)), None)
        if layer is None:
            continue
        if not mesh.materials:
            mesh.materials.append(None)
        for slot, material in enumerate(mesh.materials):
            if material is None or (under_grey and _is_grey(material)):
                if (material, layer) not in painted:
                    painted[material, layer] = _painted(material, layer)
                mesh.materials[slot] = painted[material, layer]


def _is_grey(material: Material) -> bool:
    return all(
        not socket.is_linked and len(set(default_of(socket)[:3])) == 1
        for socket in (shader.inputs["Base Color"] for shader in _shaders(material))
    )


def _painted(plain: Material | None, layer: str) -> Material:
    material = expect(plain.copy() if plain else bpy.data.materials.new("Vertex colours"), Material)
    compat.set_uses_nodes(material)
    tree = present(material.node_tree)
    colours = tree.nodes.new("ShaderNodeVertexColor")
    untyped(colours).layer_name = layer
    for shader in _shaders(material):
        tree.links.new(colours.outputs["Color"], shader.inputs["Base Color"])
    return material


def connect_alpha(*, of_base_colour: bool) -> None:
    """An opacity map acts by its alpha if it has one, and else by its brightness.

    The FBX importers also take the base colour's alpha, but only from an image that they found themselves.
    """
    for material in bpy.data.materials:
        for shader in _shaders(material):
            colour, opacity = (_texture(shader.inputs[name]) for name in ("Base Color", "Alpha"))
            if of_base_colour and colour and not opacity and facts_of(colour.image).has_alpha:
                opacity = colour
            if opacity and has_pixels(opacity.image):
                # A colour map with no alpha is often named as the opacity map too.
                is_shared = colour and colour.image.filepath == opacity.image.filepath
                output = "Alpha" if is_shared or _uses_alpha(opacity.image) else "Color"
                present(material.node_tree).links.new(opacity.node.outputs[output], shader.inputs["Alpha"])


def _uses_alpha(image: Image) -> bool:
    """A grey mask is often saved with an alpha channel that is all opaque."""
    return facts_of(image).has_alpha and as_floats(stored_pixels(image)[..., 3]).min() < 1


def _texture(socket: NodeSocket) -> _Texture | None:
    """The image that feeds an input directly."""
    nodes = (link.from_node for link in links_of(socket))
    return next((_Texture(node, image) for node in nodes if (image := image_of(node))), None)


def _shaders(material: Material) -> Iterator[Node]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return (node for node in nodes if node.type == "BSDF_PRINCIPLED")
