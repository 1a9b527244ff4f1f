"""Hair, curves and point clouds as arrays, in their object's own space."""

from typing import NamedTuple

import numpy as np
from bpy.types import Curves, FloatAttribute, Object, ParticleSystem, bpy_struct

from ...core.geometry import Indices, transform_points
from ..arrays import find_attribute, read_array, read_positions
from ..typed import present
from .instances import Drawable

_USUAL_RADIUS = 0.01


class Strands(NamedTuple):
    points: np.ndarray  # (n, 3)
    radii: np.ndarray  # (n,)
    starts: Indices  # the first point of each strand


def read_strands(drawable: Drawable, most: int | None = None) -> Strands:
    """Each point of a cloud is a strand. Particle hair is slow to read, so `most` thins it out."""
    if isinstance(drawable.data, ParticleSystem):
        return _particle_hair(drawable.source, drawable.data, most)
    points = read_positions(drawable.data)
    offsets = drawable.data.curve_offset_data if isinstance(drawable.data, Curves) and len(points) else None
    starts = read_array(offsets, "value", 1, np.int32)[:-1, 0] if offsets else np.arange(len(points))
    return Strands(points, point_radii(drawable.data, len(points)), starts)


def point_radii(data: bpy_struct, count: int) -> np.ndarray:
    attribute = find_attribute(data, "radius")
    if isinstance(attribute, FloatAttribute) and attribute.domain == "POINT":
        return read_array(attribute.data, "value", 1)[:, 0]
    return np.full(count, _USUAL_RADIUS, np.float32)


def hair_numbers(system: ParticleSystem) -> range:
    """Where there are children, only they render."""
    parents, children = len(system.particles), len(system.child_particles)
    return range(parents if children else 0, parents + children)


def _particle_hair(obj: Object, system: ParticleSystem, most: int | None) -> Strands:
    settings, numbers = present(system.settings), hair_numbers(system)
    numbers = numbers[:: -(-len(numbers) // most)] if most and numbers else numbers
    keys, place = 2**settings.render_step + 1, system.co_hair
    world = np.fromiter(
        (value for n in numbers for key in range(keys) for value in place(obj, particle_no=n, step=key)[:]),
        np.float32,
    ).reshape(-1, keys, 3)
    # A key that a strand has not got comes back as zero, and so may a root.
    exists = np.abs(world).max(axis=2) > 0
    exists[:, 0] = exists[:, 1]
    counts = exists.sum(axis=1)
    tip = 0.0 if settings.use_close_tip else settings.tip_radius
    along = np.linspace(0, 1, keys) * np.ones((len(world), 1))
    power = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-4)
    widths = settings.tip_radius + (settings.root_radius - settings.tip_radius) * (1 - along) ** power
    widths[:, -1] = tip
    to_local = np.array(obj.matrix_world.inverted_safe(), np.float32)
    return Strands(
        transform_points(world[exists], to_local),
        (widths[exists] * settings.radius_scale / 2).astype(np.float32),
        (np.cumsum(counts) - counts)[counts > 0],
    )
