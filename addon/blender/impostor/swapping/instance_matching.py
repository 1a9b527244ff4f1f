"""Nodes that tell which instances show a model. Nodes cannot ask what an instance refers to."""

from collections.abc import Callable, Sequence

from bpy.types import Mesh, NodeSocket, Object

from ..wiring import Wiring

_NUMBER, _VALUE = "octaview_number", "octaview_value"


def matches_sample(
    wire: Wiring, instances: NodeSocket, sample: NodeSocket, rivals: Sequence[Object]
) -> NodeSocket:
    """A field that is 1 for the instances that show the same as the one in `sample`.

    They have its bounds. Where `rivals` are given, they also agree in what tells those objects apart.
    """

    def agree(summary: Callable[[NodeSocket], NodeSocket], relative: float, absolute: float) -> NodeSocket:
        ours = _total(wire, summary(_at_rest(wire, sample)), 0)
        theirs = _total(wire, summary(_at_rest(wire, instances)), wire.out("GeometryNodeInputIndex"))
        is_close = wire.math("COMPARE", ours, theirs, wire.math("MULTIPLY_ADD", ours, relative, absolute))
        return wire.math("MULTIPLY", is_close, wire.math("GREATER_THAN", ours, -0.5))

    bounds = agree(lambda geometry: wire.out("GeometryNodeBoundBox", geometry), 1e-5, 0.0)
    if not rivals:
        return bounds
    return wire.math("MULTIPLY", bounds, agree(lambda geometry: _digest(wire, geometry, rivals), 0.0, 1e-4))


def _at_rest(wire: Wiring, instances: NodeSocket) -> NodeSocket:
    numbered = wire.out(
        "GeometryNodeStoreNamedAttribute",
        instances,
        inputs={"Name": _NUMBER, "Value": wire.out("GeometryNodeInputIndex")},
        data_type="INT",
        domain="INSTANCE",
    )
    return wire.out(
        "GeometryNodeSetInstanceTransform",
        wire("GeometryNodeSeparateComponents", numbered).outputs["Instances"],
        inputs={"Transform": wire.out("FunctionNodeCombineTransform")},
    )


def _digest(wire: Wiring, instances: NodeSocket, rivals: Sequence[Object]) -> NodeSocket:
    """Each mesh as one point, placed by a hash of its shape, materials, UVs and colours."""
    meshes = [obj.data for obj in rivals if isinstance(obj.data, Mesh)]
    materials = {slot.material: None for obj in rivals for slot in obj.material_slots if slot.material}
    layers = {
        name: None for mesh in meshes for name in (*mesh.uv_layers.keys(), *mesh.color_attributes.keys())
    }
    noise = wire.out("ShaderNodeTexWhiteNoise", wire.out("GeometryNodeInputPosition"))
    for material in materials:
        chosen = wire.out("GeometryNodeMaterialSelection", material)
        noise = wire.out("ShaderNodeTexWhiteNoise", wire.out("ShaderNodeCombineXYZ", noise, chosen))
    for name in layers:
        values = wire.out("GeometryNodeInputNamedAttribute", name, data_type="FLOAT_VECTOR")
        noise = wire.out("ShaderNodeTexWhiteNoise", values, noise, noise_dimensions="4D")
    total = wire("GeometryNodeAccumulateField", wire.math("SUBTRACT", noise, 0.5), domain="CORNER")
    place = wire.out("ShaderNodeCombineXYZ", wire.math("FRACT", total.outputs["Total"]))
    first = wire.math("LESS_THAN", wire.out("GeometryNodeInputIndex"), 0.5)
    return wire.out("GeometryNodeMeshToPoints", instances, first, place, mode="CORNERS")


def _total(wire: Wiring, instances: NodeSocket, number: NodeSocket | int) -> NodeSocket:
    """A sum over the few points of the instance with that number, or -1 if it has none."""
    points = wire.out("GeometryNodeRealizeInstances", instances)
    owner = wire.out("GeometryNodeInputNamedAttribute", _NUMBER, data_type="INT")
    skewed = wire.vector(
        "MULTIPLY_ADD", wire.out("GeometryNodeInputPosition"), (1.0, 1.3, 1.7), (0.011, 0.013, 0.017)
    )
    total = wire("GeometryNodeAccumulateField", wire.vector("LENGTH", skewed), owner).outputs["Total"]
    stored = wire.out("GeometryNodeStoreNamedAttribute", points, inputs={"Name": _VALUE, "Value": total})
    # Lined up by their owner's number, the points can be looked up by it.
    line = wire.out(
        "GeometryNodeSetPosition", stored, inputs={"Position": wire.out("ShaderNodeCombineXYZ", owner)}
    )
    nearest = wire.out("GeometryNodeSampleNearest", line, wire.out("ShaderNodeCombineXYZ", number))
    # An instance without points, such as a light, would get its neighbour's.
    is_its_own = wire.math("COMPARE", wire.out("GeometryNodeSampleIndex", line, owner, nearest), number, 0.5)
    value = wire.out(
        "GeometryNodeSampleIndex", line, wire.out("GeometryNodeInputNamedAttribute", _VALUE), nearest
    )
    return wire.math("MULTIPLY_ADD", is_its_own, value, wire.math("SUBTRACT", is_its_own, 1.0))
