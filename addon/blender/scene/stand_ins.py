"""Plain objects that look as instances did when they were read."""

import bpy
import numpy as np
from bpy.types import (
    Curves,
    Material,
    Mesh,
    Object,
    ParticleSystem,
    ParticleSystemModifier,
    PointCloud,
    Volume,
)
from mathutils import Matrix

from ..arrays import write_attribute
from ..properties import plain_properties
from ..scratch import Scratch
from ..typed import evaluated, expect, original, present, untyped
from .drawings import drawing_mesh
from .instances import Drawable, Instances, name_hashes
from .materials import FrameMaterials
from .strands import hair_numbers, read_strands

Geometry = Mesh | Curves | PointCloud | Volume
_FEWEST_NAMES = 1 << 16


def make_stand_ins(scratch: Scratch, instances: Instances, materials: FrameMaterials) -> list[Object]:
    """An object for each row, in no scene yet."""
    if not len(instances.entries):
        return []
    # An object's own transform cannot shear, but the one between it and a parent can.
    origin = scratch.own(bpy.data.objects.new(".Octaview", None))
    names = _names_for(instances.randoms)
    objects: dict[int, Object] = {}
    copies: dict[tuple[int, tuple[Material | None, ...]], Geometry] = {}
    for drawable, rows in instances.rows.items():
        key = drawable.key, drawable.materials
        if key not in copies:
            copies[key] = scratch.own(_copy_data(drawable))
            _assign(copies[key], [material and materials.held(material) for material in drawable.materials])
        owner = evaluated(drawable.owner, instances.depsgraph)
        properties = {**plain_properties(drawable.source), **plain_properties(owner)}
        for row in rows.tolist():
            obj = objects[row] = scratch.own(bpy.data.objects.new(names[row], copies[key]))
            obj.parent, obj.matrix_parent_inverse = origin, Matrix(instances.matrices[row].tolist())
            untyped(obj).color, obj.pass_index = drawable.colour, drawable.source.pass_index
            obj.is_shadow_catcher = drawable.source.is_shadow_catcher or owner.is_shadow_catcher
            obj.is_holdout = drawable.is_matte and not obj.is_shadow_catcher
            for name, value in properties.items():
                obj[name] = value
            if getattr(obj.data, "shape_keys", None):  # they have had their effect
                obj.shape_key_clear()
    return [objects[row] for row in range(len(names))]


def _names_for(randoms: np.ndarray) -> list[str]:
    """Object Info's Random is a hash of the name, so choose names that give nearly these numbers."""
    pool = [f".Octaview {number}" for number in range(max(_FEWEST_NAMES, 8 * len(randoms)))]
    hashes = name_hashes(pool) / 2**32
    by_hash, order, rank = np.argsort(hashes), np.argsort(randoms), np.arange(len(randoms))
    nearest = np.searchsorted(hashes[by_hash], randoms[order])
    distinct = np.maximum.accumulate(nearest - rank).clip(max=len(pool) - len(randoms)) + rank
    return [pool[index] for index in by_hash[distinct[np.argsort(order)]]]


def _copy_data(drawable: Drawable) -> Geometry:
    if drawable.kind == "particle hair":
        return _hair_curves(drawable)
    if drawable.kind == "Grease Pencil":
        vertices, triangles = drawing_mesh(drawable)
        mesh = bpy.data.meshes.new(".Octaview")
        mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
        return mesh
    assert isinstance(drawable.data, Geometry)
    copy = present(drawable.data.copy())
    copy.animation_data_clear()
    unmodified = original(drawable.source).data
    if isinstance(copy, Mesh) and isinstance(unmodified, Mesh):  # for Generated coordinates
        copy.use_auto_texspace = False
        copy.texspace_location, copy.texspace_size = unmodified.texspace_location, unmodified.texspace_size
    return copy


def _assign(data: Geometry, materials: list[Material | None]) -> None:
    """Slot by slot, as clearing them would reset the faces."""
    for index, material in enumerate(materials):
        material = None if material and material.is_grease_pencil else material
        if index < len(data.materials):
            data.materials[index] = material
        else:
            data.materials.append(material)


def _hair_curves(drawable: Drawable) -> Curves:
    strands, system, emitter = read_strands(drawable), expect(drawable.data, ParticleSystem), drawable.source
    curves = bpy.data.hair_curves.new(".Octaview")
    if not len(strands.points):
        return curves
    curves.add_curves(np.diff(strands.starts, append=len(strands.points)).tolist())
    write_attribute(curves.attributes["position"], strands.points)
    write_attribute(curves.attributes.new("radius", "FLOAT", "POINT"), strands.radii)
    uv_layers = expect(emitter.data, Mesh).uv_layers
    numbers, layer = hair_numbers(system), uv_layers.active
    if layer and len(numbers) == len(strands.starts):  # hair takes its colour from where it grows
        modifier = next(
            m
            for m in emitter.modifiers
            if isinstance(m, ParticleSystemModifier) and m.particle_system == system
        )
        index, last = present(uv_layers.active_index), len(system.particles) - 1
        uvs = [
            system.uv_on_emitter(
                modifier, particle=system.particles[min(n, last)], particle_no=n, uv_no=index
            )
            for n in numbers
        ]
        write_attribute(curves.attributes.new(layer.name, "FLOAT2", "CURVE"), np.array(uvs, np.float32))
    return curves
