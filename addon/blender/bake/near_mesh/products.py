"""Take a value apart as glTF has it: a number, times vertex colours, times the rest."""

from collections.abc import Container
from functools import reduce
from typing import NamedTuple

import numpy as np

from ... import colour_space
from ...materials.graph import Link, Op, Value, is_triple, op_of, times
from ...scene.meshes import Attribute, attribute_of
from ...typed import untyped
from .skin import OBJECT_COLOUR

_CHANNELS = {"Red": 0, "Green": 1, "Blue": 2, "X": 0, "Y": 1, "Z": 2, "R": 0, "G": 1, "B": 2}
RGB, ALPHA = (0, 1, 2), (3, 3, 3)


class Tint(NamedTuple):
    attribute: Attribute
    channels: tuple[int, ...]


class Product(NamedTuple):
    factor: np.ndarray  # (3,)
    tints: tuple[Tint, ...] = ()
    rest: Value = 1.0

    def times(self, other: "Product") -> "Product":
        factor = self.factor * other.factor
        if not factor.any():
            return Product(factor)
        return Product(factor, self.tints + other.tints, times(self.rest, other.rest))

    @property
    def is_constant(self) -> bool:
        return not self.tints and self.rest == 1.0


def product_of(value: Value, tinting: Container[Attribute] = ()) -> Product:
    """`tinting` are the attributes that may become vertex colours."""
    if not isinstance(value, Link):
        return Product(np.ones(3) * value)
    if value.op.kind in ("Value", "RGB"):
        return Product(np.resize(untyped(value.op.node).outputs[0].default_value, 3).astype(float))
    if (tint := _tint(value)) and tint.attribute in tinting:
        return Product(np.ones(3), (tint,))
    if operands := _operands(value):
        product = reduce(Product.times, (product_of(operand, tinting) for operand in operands))
        if not _clamps(value.op):
            return product
        if product.is_constant:
            return Product(product.factor.clip(0, 1))
        if product.factor.min() >= 0 and product.factor.max() <= 1:  # the rest is clamped when it is stored
            return product
    if value.op.kind == "RGBToBW" and (colour := product_of(value.op.inputs["Color"])).is_constant:
        return product_of(float(colour.factor @ colour_space.luminance()))
    return Product(np.ones(3), (), value)


class Reading(NamedTuple):
    """A value straight from an image."""

    op: Op
    channels: tuple[int, ...] | None  # None for its luminance


def reading_of(value: Value) -> Reading | None:
    if not isinstance(value, Link):
        return None
    op = value.op
    if op.kind == "TexImage":
        return Reading(op, ALPHA if value.output == "Alpha" else RGB)
    is_part = op.kind in ("SeparateXYZ", "SeparateRGB") or op.setting("mode") == "RGB"
    if op.kind == "RGBToBW" or (is_part and op.kind.startswith("Separate")):
        (colour,) = op.inputs.values()
        if (whole := reading_of(colour)) and whole.channels == RGB:
            return Reading(whole.op, (_CHANNELS[value.output],) * 3 if is_part else None)
    return None


def threshold_of(alpha: Value) -> tuple[Value, float | None]:
    """What an alpha tests and against which number, if it is such a test."""
    product = product_of(alpha)
    op = op_of(product.rest, "Math")
    if op and product.factor[0] == 1:
        operation, (first, second) = op.setting("operation"), _two_operands(op)
        if operation == "ROUND":
            return first, 0.5
        is_test = operation == "GREATER_THAN"
        if (operation, first) == ("SUBTRACT", 1.0) and (below := op_of(second, "Math")):
            is_test, (first, second) = below.setting("operation") == "LESS_THAN", _two_operands(below)
        if is_test and (limit := product_of(second)).is_constant and 0 <= limit.factor[0] <= 1:
            return first, max(float(limit.factor[0]), 0.002)
    return alpha, None


def _two_operands(op: Op) -> tuple[Value, Value]:
    first, second, *_ = *op.inputs.values(), 0.0
    return first, second


def _clamps(op: Op) -> bool:
    return bool(op.setting("clamp_result", op.setting("use_clamp")))


def _operands(link: Link) -> list[Value]:
    """Those whose product it is, if it is one."""
    op = link.op
    if op.kind in ("Math", "VectorMath"):
        operation, (first, second) = op.setting("operation"), _two_operands(op)
        if operation in ("ADD", "SUBTRACT") and not product_of(second).factor.any():
            return [first]
        return [first, second] if operation in ("MULTIPLY", "SCALE") else []
    if op.kind in ("Mix", "MixRGB"):
        share, first, second = op.inputs.values()
        blend = op.setting("blend_type") if link.type == "RGBA" else "MIX"
        if not is_triple(share) and share in (0.0, 1.0):
            return {"MIX": [second], "MULTIPLY": [first, second]}.get(blend, []) if share else [first]
    if op.kind == "CombineXYZ" and len(set(op.inputs.values())) == 1:
        return [op.inputs["X"]]
    return []


def _tint(link: Link) -> Tint | None:
    op = link.op
    if link.output not in ("Color", "Alpha") or op.setting("attribute_type", "GEOMETRY") != "GEOMETRY":
        return None
    kinds = {"ObjectInfo": OBJECT_COLOUR, **dict.fromkeys(("VertexColor", "Attribute"), attribute_of(link))}
    attribute = kinds.get(op.kind)
    return Tint(attribute, ALPHA if link.output == "Alpha" else RGB) if attribute else None
