"""Nodes that exchange instances for others."""

from bpy.types import Collection, NodeSocket, Object

from ..wiring import Feed, Wiring
from .switch import joined


def geometry_of(wire: Wiring, template: Object | Collection, *, apart: bool = False) -> NodeSocket:
    """With `apart`, each of a collection's members is an instance."""
    if isinstance(template, Collection):
        return wire.out("GeometryNodeCollectionInfo", template, apart)
    return wire("GeometryNodeObjectInfo", template).outputs["Geometry"]


def only_instances(wire: Wiring, geometry: NodeSocket) -> NodeSocket:
    return wire("GeometryNodeSeparateComponents", geometry).outputs["Instances"]


def in_place_of(wire: Wiring, instances: NodeSocket, geometry: Feed) -> NodeSocket:
    """The geometry, with the transform and the attributes of each instance."""
    points = wire.out("GeometryNodeInstancesToPoints", instances)
    placed = wire.out("GeometryNodeInstanceOnPoints", points, inputs={"Instance": geometry})
    transform = wire.out(
        "GeometryNodeSampleIndex",
        instances,
        wire.out("GeometryNodeInstanceTransform"),
        wire.out("GeometryNodeInputIndex"),
        data_type="FLOAT4X4",
        domain="INSTANCE",
    )
    return wire.out("GeometryNodeSetInstanceTransform", placed, inputs={"Transform": transform})


def parted(wire: Wiring, geometry: NodeSocket, selection: NodeSocket) -> tuple[NodeSocket, NodeSocket]:
    """The selected instances, and all else."""
    chosen = wire.out("GeometryNodeSeparateGeometry", geometry, selection, domain="INSTANCE")
    others = wire.out("GeometryNodeDeleteGeometry", geometry, selection, domain="INSTANCE")
    return only_instances(wire, chosen), others


def opened(wire: Wiring, instances: NodeSocket, holder: Object | Collection) -> NodeSocket:
    """What instances of a collection or a scatter hold, as instances of the top level. No mesh is copied."""
    content = geometry_of(wire, holder, apart=True)
    inner = wire.out(
        "GeometryNodeRealizeInstances",
        in_place_of(wire, instances, only_instances(wire, content)),
        inputs={"Realize All": False, "Depth": 1},
    )
    if isinstance(holder, Collection):
        return inner
    own = wire.out("GeometryNodeDeleteGeometry", content, domain="INSTANCE")
    return joined(wire, inner, in_place_of(wire, instances, own))
