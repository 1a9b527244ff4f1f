"""Have Cycles work out values at points of the subject itself, where they may depend on anything.

Each pixel of a plate is a portal, which sends its ray to one point from just outside.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....core.geometry import unit_vectors
from ....steps import Steps
from ... import compat
from ...arrays import write_pixels
from ...materials.builder import building_in
from ...materials.graph import Link, Op, Value, combine, over
from ...materials.rig import rigged_for_values
from ...materials.surface import ReducedMaterial
from ...scratch import Scratch
from ...typed import untyped
from ..cycles.subject_scene import SubjectScene
from ..subject import Subject
from .plates import SQUARE, Plate, require_cycles
from .skin import Skin, Spots

_WIDTH = 1024
# In scene units: from nearer, a ray would not get past a culled face that lies in the same place.
_USUAL_REACH = 4e-4


class Probe(NamedTuple):
    material: ReducedMaterial
    values: Sequence[Value]
    skin: Skin
    spots: Spots


class Found(NamedTuple):
    values: list[np.ndarray]  # (spots, 3) each
    is_hit: np.ndarray  # (spots,) not where another surface lies in the same place


def probe(subject: Subject, probes: Sequence[Probe], texel: float) -> Steps[list[Found]]:
    """`texel` is the width on the surface that bumps are measured across."""
    if not probes:
        return []
    require_cycles(subject)
    # The first value says which material was hit, and from how far.
    written: dict[ReducedMaterial, list[Value]] = defaultdict(list)
    firsts = []
    for each in probes:
        firsts.append(1 + len(written[each.material]))
        written[each.material] += each.values
    numbers = {material: number for number, material in enumerate(written, 1)}
    with Scratch() as scratch:
        scene = SubjectScene(scratch, subject, 1)
        reach = _reach(subject, scene)
        for material in (material for material in subject.materials if material.source):
            values: dict[int, Value] = dict(enumerate(written.get(material, ()), 1))
            if values:
                length = Link(Op("LightPath"), "Ray Length", "VALUE")
                values[0] = combine(
                    numbers[material] // 1024.0, numbers[material] % 1024.0, over(length, reach)
                )
            for worn in scene.replica.as_worn(material):
                scratch.enter_context(rigged_for_values(worn, values, scratch))
        plate = _portals(scratch, subject, scene, probes, reach, texel)
        pictures = yield from plate.pictures(scene.replica.renders, 1 + max(map(len, written.values())))
    found, end = [], 0
    for each, first in zip(probes, firsts, strict=True):
        start, end = end, end + len(each.spots.triangles)
        mark, *results = (
            pictures[n].reshape(-1, 3)[start:end] for n in (0, *range(first, first + len(each.values)))
        )
        high, low, distance = mark.T.astype(np.float32)
        is_near = each.skin.stands_in | (distance < 3)
        found.append(Found(results, (high * 1024 + low == numbers[each.material]) & is_near))
    return found


def _reach(subject: Subject, scene: SubjectScene) -> float:
    size = subject.hull.radius * scene.scale
    if any(material.moves_geometry for material in subject.materials):
        return size / 100  # Cycles may subdivide it in its own way
    rounding = 2e-6 * float(np.abs(scene.placed(subject.hull.center)).max() + size)
    return max(min(_USUAL_REACH, size / 500), 1e-5 * size, rounding)


def _widths(skin: Skin) -> np.ndarray:
    """Of each triangle, across its longest edge."""
    corners = skin.positions[skin.triangles]
    edges = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    return 2 * skin.areas / edges.max(1).clip(1e-30)


def _portals(
    scratch: Scratch,
    subject: Subject,
    scene: SubjectScene,
    probes: Sequence[Probe],
    reach: float,
    texel: float,
) -> Plate:
    count = sum(len(each.spots.triangles) for each in probes)
    width = _WIDTH if count > _WIDTH * 16 else 64
    height = -(-count // width)
    starts, directions = np.ones((2, height * width, 4), np.float32)
    end = 0
    for _, _, skin, spots in probes:
        rows = slice(end, end := end + len(spots.triangles))
        outwards = unit_vectors(skin.spans.astype(float)).astype(np.float32).take(spots.triangles, axis=0)
        starts[rows, :3] = scene.placed(skin.at(spots, skin.positions)) + reach * outwards
        if skin.stands_in:  # Cycles misses a hair from within two of its radii
            starts[rows, :3] += 2 * scene.scale * _widths(skin)[spots.triangles, None] * outwards
        directions[rows, :3] = -outwards

    def table(rows: np.ndarray) -> Link:
        image = scratch.own(bpy.data.images.new(".Octaview", width, height, float_buffer=True, is_data=True))
        write_pixels(image, rows)
        return Link(
            Op("TexImage", settings={"image": untyped(image), "interpolation": "Closest"}), "Color", "RGBA"
        )

    material = scratch.own(bpy.data.materials.new(".Octaview"))
    compat.set_uses_nodes(material)
    portal = Op("BsdfRayPortal", {"Position": table(starts), "Direction": table(directions)})
    shader: dict[str, Value] = {"Surface": Link(portal, "BSDF", "SHADER")}
    builder = scratch.enter_context(building_in(material, scratch))
    builder.node(Op("OutputMaterial", shader, {"target": "CYCLES", "is_active_output": True}))
    corner = scene.placed(subject.hull.center + np.array([0, 0, 2 * subject.hull.radius]))
    # Far from the origin, floats could not tell finer pixels apart.
    texel = max(texel * scene.scale, 2e-5 * float(np.abs(corner).max()))
    return Plate(scratch, scene.scene, material, {"Octaview": SQUARE}, (width, height), texel, corner)
