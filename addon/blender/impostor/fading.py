"""The cross-fade of a swap, as materials see it. Each ray meets either the mesh or its impostor."""

from typing import NamedTuple

from bpy.types import Material, NodeSocket

from ..nodes import links_of
from ..typed import present
from .wiring import Wiring

# A vector that a swap puts on an instance or on geometry: the impostor's share of the rays, and then 1.
FADE_ATTRIBUTE = "octaview_fade"
# Many periods to a pixel, and few enough for single precision a kilometre from the origin.
_BY_DIRECTION, _BY_PLACE = (23117.0, 17483.0, 29311.0), (151.0, 114.0, 191.0)


class Fade(NamedTuple):
    far_share: NodeSocket
    is_swapped: NodeSocket


def fade_of(wire: Wiring, owner: str = "INSTANCER") -> Fade:
    attribute = wire("ShaderNodeAttribute", attribute_type=owner, attribute_name=FADE_ATTRIBUTE)
    return Fade(*wire("ShaderNodeSeparateXYZ", attribute.outputs["Vector"]).outputs[:2])


def meets_impostor(wire: Wiring, far_share: NodeSocket) -> NodeSocket:
    """0 or 1, and the same all along a ray, since its direction and its moment are."""
    direction = wire.geometry("Incoming")
    moment = wire.vector("CROSS_PRODUCT", wire.geometry("Position"), direction)
    phase = wire.math(
        "ADD",
        wire.vector("DOT_PRODUCT", direction, _BY_DIRECTION),
        wire.vector("DOT_PRODUCT", moment, _BY_PLACE),
    )
    return wire.math("LESS_THAN", wire.math("FRACT", phase), far_share)


def is_faded_out(wire: Wiring) -> NodeSocket:
    """For the impostor: whether this ray is the mesh's."""
    fade = fade_of(wire)
    return wire.math("GREATER_THAN", fade.is_swapped, meets_impostor(wire, fade.far_share))


def add_fade(material: Material) -> None:
    """Make a mesh's material let the impostor's rays through."""
    wire = Wiring(present(material.node_tree))
    surfaces = [node.inputs["Surface"] for node in wire.tree.nodes if node.type == "OUTPUT_MATERIAL"]
    share = wire.math("MAXIMUM", fade_of(wire).far_share, fade_of(wire, "GEOMETRY").far_share)
    # Its shadow stays while it can be seen, or light would fall right through its own crown.
    share = wire.math("POWER", share, wire.math("MULTIPLY_ADD", wire.light_path("Is Shadow Ray"), 7.0, 1.0))
    is_gone, clear = meets_impostor(wire, share), wire.out("ShaderNodeBsdfTransparent")
    for surface, shader in [(each, link.from_socket) for each in surfaces for link in links_of(each)]:
        wire.feed(surface, wire.out("ShaderNodeMixShader", is_gone, shader, clear))
    wire.arrange()
    material.use_transparent_shadow = True
