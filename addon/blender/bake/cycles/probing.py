"""Have Cycles work out values at points of the subject itself, where they may depend on anything.

Each pixel of a plate is a portal, which sends its ray to one point from just outside.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....steps import Steps
from ... import compat
from ...arrays import write_pixels
from ...materials.builder import building_in
from ...materials.graph import Link, Op, Value, combine, over
from ...materials.rig import rigged_for_values
from ...materials.surface import ReducedMaterial
from ...scratch import Scratch
from ...typed import untyped
from ..subject import Subject
from .plate import SQUARE, Plate, require_cycles
from .subject_scene import SubjectScene

_WIDTH = 1024
# In scene units: from nearer, a ray would not get past a culled face that lies in the same place.
_USUAL_REACH = 4e-4


class Probe(NamedTuple):
    material: ReducedMaterial
    values: Sequence[Value]
    points: np.ndarray  # (n, 3) in the subject's space
    outwards: np.ndarray  # (n, 3) unit vectors, to the side that is asked about
    is_exact: bool = True  # whether the points lie on Cycles' own surface


class Found(NamedTuple):
    values: list[np.ndarray]  # (n, 3) each
    is_hit: np.ndarray  # (n,) not where another surface lies in the same place


def probe(
    stage: str, subject: Subject, probes: Sequence[Probe], texel: float, *, keeps_bumps: bool = False
) -> Steps[list[Found]]:
    """`texel` is the width on the surface that bumps are measured across.

    With `keeps_bumps`, a material's displacement bends its normal, and otherwise it has no effect.
    """
    if not probes:
        return []
    require_cycles(subject)
    # By their AOVs. That of number 0 says which material was hit, and from how far.
    written: dict[ReducedMaterial, dict[Value, int]] = defaultdict(dict)
    for each in probes:
        for value in each.values:
            written[each.material].setdefault(value, 1 + len(written[each.material]))
    numbers = {material: number for number, material in enumerate(written, 1)}
    with Scratch() as scratch:
        scene = SubjectScene(scratch, subject, 1)
        reach = _reach(subject, scene)
        for material in (material for material in subject.materials if material.source):
            values = {aov: value for value, aov in written.get(material, {}).items()}
            if values:
                length = Link(Op("LightPath"), "Ray Length", "VALUE")
                values[0] = combine(
                    numbers[material] // 1024.0, numbers[material] % 1024.0, over(length, reach)
                )
            for worn in scene.replica.as_worn(material):
                scratch.enter_context(rigged_for_values(worn, values, scratch, keeps_bumps=keeps_bumps))
        plate = _portals(scratch, subject, scene, probes, reach, texel)
        count = 1 + max(map(len, written.values()))
        pictures = yield from plate.pictures(stage, scene.replica.renders, count)
    found, end = [], 0
    for each in probes:
        rows = slice(end, end := end + len(each.points))
        aovs = 0, *(written[each.material][value] for value in each.values)
        mark, *results = (pictures[aov].reshape(-1, 3)[rows] for aov in aovs)
        high, low, distance = mark.T.astype(np.float32)
        is_near = (distance < 3) | (not each.is_exact)
        found.append(Found(results, (high * 1024 + low == numbers[each.material]) & is_near))
    return found


def _reach(subject: Subject, scene: SubjectScene) -> float:
    size = subject.hull.radius * scene.scale
    if any(material.moves_geometry for material in subject.materials):
        return size / 100  # Cycles may subdivide it in its own way
    rounding = 2e-6 * float(np.abs(scene.placed(subject.hull.center)).max() + size)
    return max(min(_USUAL_REACH, size / 500), 1e-5 * size, rounding)


def _portals(
    scratch: Scratch,
    subject: Subject,
    scene: SubjectScene,
    probes: Sequence[Probe],
    reach: float,
    texel: float,
) -> Plate:
    count = sum(len(each.points) for each in probes)
    width = _WIDTH if count > _WIDTH * 16 else 64
    height = -(-count // width)
    starts, directions = np.ones((2, height * width, 4), np.float32)
    end = 0
    for each in probes:
        rows = slice(end, end := end + len(each.points))
        starts[rows, :3] = scene.placed(each.points) + reach * each.outwards
        directions[rows, :3] = -each.outwards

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
