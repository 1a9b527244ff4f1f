"""Geometry Nodes that swaps and prefabs have in common: the cross-fade by distance, and the wind."""

import numpy as np
from bpy.types import Material, NodeSocket
from mathutils import Matrix, Vector

from ....shader.controls import FADE_MARGIN
from ....shader.source import controls_source
from ...scratch import Scratch
from ..controls import control_path
from ..drivers import drive
from ..fading import FADE_ATTRIBUTE
from ..node_groups import NodeGroups, as_numeric
from ..node_maths import Numeric, component
from ..wiring import Feed, Inputs, Wiring


class Switch:
    """`placement` leads from bake space to the model's own, and `center` is in bake space."""

    def __init__(self, wire: Wiring, placement: NodeSocket, center: Vector, scratch: Scratch) -> None:
        self._wire, self._placement, self._center = wire, placement, center
        self._functions = NodeGroups(controls_source(), "", {}, {}, scratch)

    def far_share(self, distance: NodeSocket, instance: NodeSocket | None = None) -> Numeric:
        """Measured in bake space, so that a larger copy switches farther away."""
        wire = self._wire
        camera = wire.out("GeometryNodeInputActiveCamera")
        eye = wire("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").outputs["Location"]
        if instance is not None:
            eye = wire.out("FunctionNodeTransformPoint", eye, wire.out("FunctionNodeInvertMatrix", instance))
        baked = wire.out(
            "FunctionNodeTransformPoint", eye, wire.out("FunctionNodeInvertMatrix", self._placement)
        )
        away = wire.vector("DISTANCE", baked, self._center[:])
        return as_numeric(self._functions.call(wire, "ov_far_share", away, distance, FADE_MARGIN))

    def marked(self, geometry: Feed, share: Numeric, domain: str = "INSTANCE") -> NodeSocket:
        """With the impostor's share, for the materials to read."""
        inputs: Inputs = {"Name": FADE_ATTRIBUTE, "Value": self._wire.out("ShaderNodeCombineXYZ", share, 1.0)}
        return self._wire.out(
            "GeometryNodeStoreNamedAttribute",
            geometry,
            inputs=inputs,
            data_type="FLOAT_VECTOR",
            domain=domain,
        )

    def marked_share(self) -> Numeric:
        mark = self._wire.out("GeometryNodeInputNamedAttribute", FADE_ATTRIBUTE, data_type="FLOAT_VECTOR")
        return component(self._wire, mark, 0)

    def either(self, share: Numeric, near: Feed, far: Feed) -> NodeSocket:
        """Of one model: whichever have a share."""
        wire = self._wire
        return joined(
            wire,
            choice(wire, wire.math("LESS_THAN", share, 1.0), None, near),
            choice(wire, wire.math("GREATER_THAN", share, 0.0), None, far and self.marked(far, share)),
        )

    def swaying(self, geometry: NodeSocket, leader: Material | None, *, as_one: bool = False) -> NodeSocket:
        """Lean each instance, or all of the geometry, by the Sway of an impostor's material."""
        wire = self._wire
        path = control_path(leader, "sway") if leader else None
        if not (leader and path):
            return geometry
        sway = wire.out("ShaderNodeValue", name="Sway")
        drive(wire.tree, sway.path_from_id("default_value"), -1, leader, path)
        instances = wire.out("GeometryNodeGeometryToInstance", geometry) if as_one else geometry
        leaning = wire.out(
            "GeometryNodeSetInstanceTransform", instances, inputs={"Transform": self._leaned(sway)}
        )
        return choice(wire, wire.math("GREATER_THAN", sway, 0.0), geometry, leaning)

    def _leaned(self, sway: NodeSocket) -> NodeSocket:
        """An instance's transform, sheared in the world about its pivot."""
        wire = self._wire

        def product(a: NodeSocket, b: NodeSocket) -> NodeSocket:
            return wire.out("FunctionNodeMatrixMultiply", a, b)

        own = wire("GeometryNodeObjectInfo", wire.out("GeometryNodeSelfObject")).outputs["Transform"]
        in_world = product(own, wire.out("GeometryNodeInstanceTransform"))
        pivot = wire.out("FunctionNodeTransformPoint", None, product(in_world, self._placement))
        seconds = wire.out("GeometryNodeInputSceneTime")
        lean = as_numeric(self._functions.call(wire, "ov_lean", sway, pivot, seconds))
        back = wire.vector("SCALE", lean, wire.math("MULTIPLY", component(wire, pivot, 2), -1.0))
        entries = {
            f"Column {column} Row {row + 1}": component(wire, vector, row)
            for column, vector in ((3, lean), (4, back))
            for row in range(2)
        }
        shear = wire.out("FunctionNodeCombineMatrix", inputs=entries)
        return product(wire.out("FunctionNodeInvertMatrix", own), product(shear, in_world))


def matrix(wire: Wiring, value: Matrix) -> NodeSocket:
    return wire.out("FunctionNodeCombineMatrix", *np.array(value).ravel("F").tolist())


def choice(wire: Wiring, condition: NodeSocket, otherwise: Feed, then: Feed) -> NodeSocket:
    return wire.out("GeometryNodeSwitch", condition, otherwise, then, input_type="GEOMETRY")


def joined(wire: Wiring, first: NodeSocket, *more: NodeSocket) -> NodeSocket:
    node = wire("GeometryNodeJoinGeometry", first)
    for geometry in more:
        wire.feed(node.inputs[0], geometry)
    return node.outputs[0]
