"""The instances of particle systems, noted down so that nodes can show them. Nodes cannot read particles."""

import zlib
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Mesh, NodeSocket, Object, ParticleSystemModifier, Scene, bpy_struct

from ...arrays import read_positions, write_array
from ...nodes import comparable
from ...scene.reader import SceneReader
from ...scene.swaps import replaced_particles
from ...typed import current_layer, evaluated, original, present, untyped
from ..wiring import Wiring
from .switch import joined

_TRANSFORM, _GROUP = "octaview_transform", "octaview_group"
# For each instanced object, (n, 4, 4) to the emitter's space.
Places = dict[Object, np.ndarray]


class Particles(NamedTuple):
    modifiers: Sequence[ParticleSystemModifier]
    rendered: Places
    displayed: Places  # the viewport may show fewer


def systems_showing(emitter: Object, wholes: Sequence[Sequence[Object]]) -> list[ParticleSystemModifier]:
    """Those that render instances of all the parts of a model."""

    def shows(modifier: ParticleSystemModifier) -> bool:
        settings = present(present(modifier.particle_system).settings)
        shown = {settings.instance_object} if settings.render_type == "OBJECT" else set()
        if settings.render_type == "COLLECTION" and settings.instance_collection:
            shown = set(settings.instance_collection.all_objects)
        return any(map(shown.issuperset, wholes))

    return [
        m for m in emitter.modifiers if isinstance(m, ParticleSystemModifier) and m.show_render and shows(m)
    ]


def read_particles(
    emitter: Object, modifiers: Sequence[ParticleSystemModifier], scene: Scene
) -> Particles | None:
    """None if they move on their emitter, are born or die, going by a few of the scene's frames."""
    names = {present(modifier.particle_system).name for modifier in modifiers}
    frames = {scene.frame_current, *np.linspace(scene.frame_start, scene.frame_end, 3).astype(int).tolist()}
    reader = SceneReader(scene, current_layer(), {emitter: "seen"}, narrow=True, with_camera=False)
    first, *others = reader.each_frame(sorted(frames), lambda read: _places(read.depsgraph, emitter, names))
    if not all(_are_alike(first, other) for other in others):
        return None
    return Particles(modifiers, first, _places(bpy.context.evaluated_depsgraph_get(), emitter, names))


def _places(depsgraph: Depsgraph, emitter: Object, names: Container[str]) -> Places:
    found: dict[Object, list[object]] = {}
    back = evaluated(emitter, depsgraph).matrix_world.inverted_safe()
    for instance in untyped(depsgraph).object_instances:
        system = instance.particle_system
        if system and system.name in names and instance.parent.original == emitter:
            found.setdefault(original(instance.instance_object), []).append(back @ instance.matrix_world)
    return {obj: np.array(matrices, np.float32) for obj, matrices in found.items()}


def _are_alike(a: Places, b: Places) -> bool:
    return a.keys() == b.keys() and all(
        a[obj].shape == b[obj].shape and np.allclose(a[obj], b[obj], 1e-4, 1e-3) for obj in a
    )


def add_particles(wire: Wiring, mesh: Mesh, particles: Particles) -> NodeSocket:
    """Give the mesh a vertex for each instance, and the tree the nodes that put the instances there."""
    objects = list({**particles.rendered, **particles.displayed})
    groups = [
        places.get(obj, np.empty((0, 4, 4), np.float32))
        for obj in objects
        for places in (particles.rendered, particles.displayed)
    ]
    matrices = np.concatenate(groups)
    mesh.from_pydata(matrices[:, :3, 3].tolist(), [], [])
    numbers = np.arange(len(groups), dtype=np.int32).repeat(list(map(len, groups)))
    for name, kind, values in (
        (_TRANSFORM, "FLOAT4X4", matrices.transpose(0, 2, 1)),
        (_GROUP, "INT", numbers),
    ):
        write_array(untyped(mesh.attributes).new(name, kind, "POINT").data, "value", values)

    group = wire.out("GeometryNodeInputNamedAttribute", _GROUP, data_type="INT")
    number = wire.math("SUBTRACT", group, wire.out("GeometryNodeIsViewport"))
    instances = [
        wire.out(
            "GeometryNodeInstanceOnPoints",
            wire.out("NodeGroupInput"),
            wire.math("COMPARE", number, 2.0 * index, 0.5),
            wire("GeometryNodeObjectInfo", obj, True).outputs["Geometry"],
        )
        for index, obj in enumerate(objects)
    ]
    transform = wire.out("GeometryNodeInputNamedAttribute", _TRANSFORM, data_type="FLOAT4X4")
    return wire.out(
        "GeometryNodeSetInstanceTransform", joined(wire, *instances), inputs={"Transform": transform}
    )


def particle_digest(emitter: Object) -> str:
    """Changes when the replaced particles' settings or their emitter's vertices do."""
    systems = [untyped(modifier).particle_system for modifier in replaced_particles(emitter)]
    described = [(each.seed, each.vertex_group_density, list(_values(each.settings))) for each in systems]
    points = read_positions(present(emitter.data))
    return f"{zlib.crc32(repr(described).encode() + points.tobytes()):08x}"


def _values(settings: bpy_struct) -> Iterator[object]:
    for each in settings.bl_rna.properties:
        if not (each.is_readonly or each.identifier in ID.bl_rna.properties):
            value = getattr(settings, each.identifier)
            yield (
                value.name if isinstance(value, ID) else None if each.type == "POINTER" else comparable(value)
            )
