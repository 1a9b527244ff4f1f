"""Make a material write its Surface to AOVs, for as long as a bake lasts.

The nodes are added to the material itself and removed afterwards. A copy would not do: linked objects,
instances and Geometry Nodes all name the original.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import compat
from ..evaluation import Scratch
from ..materials.graph import (
    Link,
    Op,
    Path,
    Value,
    combine,
    group_output,
    is_triple,
    math,
    minus,
    plus,
    socket_by_identifier,
    times,
    vector_math,
)
from ..materials.surface import Material, Surface, is_cut_out

# A surface with no material writes no AOV, so an AOV holds the difference from such a surface.
PLAIN = Surface()
TEXEL_PROPERTY = "octaview_texels"
_SOCKET_TYPES = {"RGBA": "NodeSocketColor", "VECTOR": "NodeSocketVector"}


def aov_name(layer: str) -> str:
    return f"octaview_{layer}"


@contextmanager
def rigged(material: Material, layers: Sequence[str], scratch: Scratch) -> Iterator[None]:
    with ExitStack() as undo:
        if not compat.uses_nodes(material.source):
            compat.set_uses_nodes(material.source)
            undo.callback(compat.set_uses_nodes, material.source, False)
        builder = _Builder(material.source.node_tree, scratch, undo)
        hit = _hit(material.surface.alpha)
        for layer in layers:
            difference = minus(material.surface.layer(layer), PLAIN.layer(layer))
            if material.surface.layer(layer) != PLAIN.layer(layer):
                builder.node(
                    Op("OutputAOV", {"Color": times(difference, hit)}, {"aov_name": aov_name(layer)})
                )
        # A shader that reflects nothing ends the path at once. Pure black would be optimised away.
        black = Link(Op("Emission", {"Color": (0.001, 0.001, 0.001)}), "Emission", "SHADER")
        clear = Link(Op("BsdfTransparent"), "BSDF", "SHADER")
        shader = Link(Op("MixShader", {"Fac": hit, "Shader": clear, "Shader_001": black}), "Shader", "SHADER")
        inputs: dict[str, Value] = {"Surface": black if hit == 1.0 else shader}
        if material.displacement is not None:
            inputs["Displacement"] = material.displacement
        builder.node(Op("OutputMaterial", inputs, {"target": "CYCLES", "is_active_output": True}))
        yield


def _hit(alpha: Value) -> Value:
    """1 for that share of a texel's samples, else 0. AOVs are not weighted by transparency.

    The threshold runs across the texel, in another direction for each layer that the ray has passed, so
    Cycles' stratified samples give each layer its share with little noise.
    """
    if is_cut_out(alpha):
        return alpha
    texels = Op("Attribute", settings={"attribute_type": "VIEW_LAYER", "attribute_name": TEXEL_PROPERTY})
    place = times(Link(Op("TexCoord"), "Window", "VECTOR"), Link(texels, "Vector", "VECTOR"))
    layer = Link(Op("LightPath"), "Transparent Depth", "VALUE")
    noise = Op("TexWhiteNoise", {"Vector": plus(vector_math("FLOOR", place), combine(0.0, 0.0, layer))})
    slope = combine(minus(layer, 1.0), math("MINIMUM", layer, 1.0), 0.0)
    threshold = math("FRACT", plus(vector_math("DOT_PRODUCT", place, slope), Link(noise, "Value", "VALUE")))
    return math("LESS_THAN", times(threshold, 0.99999), alpha)


class _Builder:
    """Adds nodes to a tree, and registers their removal."""

    def __init__(self, tree: Any, scratch: Scratch, undo: ExitStack) -> None:
        self._tree, self._scratch, self._undo = tree, scratch, undo
        self._nodes: dict[Op, Any] = {}
        self._groups: dict[Path, Any] = {}
        self._exposed: dict[Link, Any] = {}
        undo.callback(setattr, tree.nodes, "active", tree.nodes.active)
        for node in tree.nodes:
            if node.type == "OUTPUT_MATERIAL" and node.is_active_output:
                undo.callback(setattr, node, "is_active_output", True)

    def node(self, op: Op) -> Any:
        if op not in self._nodes:
            node = self._nodes[op] = self._new("ShaderNode" + op.kind)
            for name, value in op.settings.items():
                setattr(node, name, value)
            for identifier, value in op.inputs.items():
                self._feed(socket_by_identifier(node.inputs, identifier), value)
        return self._nodes[op]

    def _new(self, kind: str) -> Any:
        node = self._tree.nodes.new(kind)
        self._undo.callback(self._tree.nodes.remove, node)
        return node

    def _feed(self, socket: Any, value: Value) -> None:
        if isinstance(value, Link):
            self._tree.links.new(self._socket(value), socket)
        elif socket.type == "VALUE":
            socket.default_value = value
        else:
            triple: Any = value if is_triple(value) else (value,) * 3
            socket.default_value = (*triple, 1.0)[: len(socket.default_value)]

    def _socket(self, link: Link) -> Any:
        op = link.op
        if not op.path:
            return socket_by_identifier((op.node or self.node(op)).outputs, link.output)
        if link not in self._exposed:
            inner = self._group(op.path).node_tree.nodes[op.node.name]
            socket = socket_by_identifier(inner.outputs, link.output)
            for depth in range(len(op.path), 0, -1):
                socket = _expose(socket, self._group(op.path[:depth]))
            self._exposed[link] = socket.node, socket.identifier
        node, identifier = self._exposed[link]
        return socket_by_identifier(node.outputs, identifier)

    def _group(self, path: Path) -> Any:
        """A stand-in for that group node, with a copy of its tree that we are free to change."""
        if path not in self._groups:
            original = path[-1]
            node = (
                self._group(path[:-1]).node_tree.nodes[original.name]
                if path[1:]
                else self._new("ShaderNodeGroup")
            )
            node.node_tree = self._scratch.own(original.node_tree.copy())
            if not path[1:]:
                self._copy_inputs(original, node)
            self._groups[path] = node
        return self._groups[path]

    def _copy_inputs(self, original: Any, copy: Any) -> None:
        for source, target in zip(original.inputs, copy.inputs, strict=True):
            if hasattr(source, "default_value"):
                target.default_value = source.default_value
            for link in source.links:
                self._tree.links.new(link.from_socket, target).is_muted = link.is_muted


def _expose(socket: Any, group: Any) -> Any:
    """Lead a socket out of the group node that holds it."""
    tree = group.node_tree
    kind = _SOCKET_TYPES.get(socket.type, "NodeSocketFloat")
    identifier = tree.interface.new_socket("Octaview", in_out="OUTPUT", socket_type=kind).identifier
    tree.links.new(socket, socket_by_identifier(group_output(tree).inputs, identifier))
    return socket_by_identifier(group.outputs, identifier)
