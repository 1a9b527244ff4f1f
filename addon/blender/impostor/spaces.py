"""Nodes that lead from the world to the shader's unit space, and back."""

from typing import Literal

from bpy.types import NodeSocket

from ...formats.impostor.sidecar import Sidecar
from .applied_transforms import OFFSET_ATTRIBUTE, ROW_ATTRIBUTES
from .node_groups import as_numeric
from .node_maths import Numeric
from .shading import Shading
from .wiring import Wiring

Space = Literal["WORLD", "OBJECT", "CAMERA"]


def transformed(
    wire: Wiring, vector: Numeric, kind: Literal["POINT", "VECTOR", "NORMAL"], start: Space, end: Space
) -> NodeSocket:
    return wire.out("ShaderNodeVectorTransform", vector, vector_type=kind, convert_from=start, convert_to=end)


def in_unit_space(wire: Wiring, baked: Numeric, sidecar: Sidecar) -> NodeSocket:
    return wire.vector("SCALE", wire.vector("SUBTRACT", baked, tuple(sidecar.center)), 1 / sidecar.radius)


def scene_value(wire: Wiring, path: str, output: Literal["Fac", "Vector", "Alpha"] = "Fac") -> NodeSocket:
    """A property of the scene that is being drawn, or 0 where it has none such."""
    return wire("ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=path).outputs[output]


def unit_space(wire: Wiring, shading: Shading) -> None:
    """A point and a direction of the world, as the leaning model has them at rest."""
    point, direction, lean = wire.take(point="Vector", direction="Vector", lean="Vector")
    offset = _attribute(wire, OFFSET_ATTRIBUTE)
    baked = wire.vector("ADD", _unapplied(wire, transformed(wire, point, "POINT", "WORLD", "OBJECT")), offset)
    along = _unapplied(wire, transformed(wire, direction, "VECTOR", "WORLD", "OBJECT"))
    unit = in_unit_space(wire, baked, shading.sidecar)
    wire.give(
        point=as_numeric(shading.groups.call(wire, "ov_upright_point", unit, lean)),
        direction=as_numeric(shading.groups.call(wire, "ov_upright_view", along, lean)),
        unleaned=unit,
    )


def world_normal(wire: Wiring, _: Shading) -> None:
    (baked,) = wire.take(normal="Vector")
    normal = baked
    for name, component in zip(ROW_ATTRIBUTES, wire("ShaderNodeSeparateXYZ", baked).outputs, strict=True):
        normal = wire.vector("MULTIPLY_ADD", _attribute(wire, name), component, normal)
    wire.give(normal=transformed(wire, normal, "NORMAL", "OBJECT", "WORLD"))


def _unapplied(wire: Wiring, vector: NodeSocket) -> NodeSocket:
    """In bake space, where the object's transform has been applied to its mesh."""
    change = (wire.vector("DOT_PRODUCT", _attribute(wire, name), vector) for name in ROW_ATTRIBUTES)
    return wire.vector("ADD", vector, wire.out("ShaderNodeCombineXYZ", *change))


def _attribute(wire: Wiring, name: str) -> NodeSocket:
    return wire("ShaderNodeAttribute", attribute_name=name).outputs["Vector"]
