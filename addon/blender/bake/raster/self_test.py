"""Bake the known scene on each of the two paths, and compare every layer with what numpy traces."""

from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ....atlas.maps import ALBEDO, COVERAGE, EMISSION, HEIGHT, NORMAL, ORM, SAMPLED_MAPS, TRANSLUCENCY
from ....core.camera.view import View
from ....core.impostor.inspection import square_views
from ....core.impostor.lattice import Lattice
from ....core.impostor.layers import Layers
from ...gpu import context
from ...gpu.known_scene import Card, known_cards, pixel_corners, trace
from ...gpu.self_tests import SelfTest, differs
from ...scene.meshes import PlacedMesh
from ...scratch import Scratch
from ..subject import PlacedStrands
from .renderer import RasterRenderer

_SAMPLES, _TEXELS, _RADIUS = 16, 32, 1.5
_DIRECTIONS = np.array([(0.0, -0.1, 1.0), (0.3, -0.05, 1.0), (-0.2, 0.05, -1.0)])
_TOLERANCE = 0.03
# Where an edge crosses a texel, a driver may give a sample or two to the other side.
_EDGE_TOLERANCE = 0.2


@dataclass(frozen=True, eq=False)
class _Geometry:
    meshes: list[PlacedMesh]
    others: list[PlacedStrands] = field(default_factory=list)
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    triangle_count: int = 0  # it only chooses the path, which the test does itself


def _wrong_share(*, scanlines: bool) -> float:
    directions = _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
    views = square_views(np.zeros(3), _RADIUS, _TEXELS, directions)
    with Scratch() as scratch:
        cards = known_cards(scratch)
        geometry = _Geometry([card.mesh() for card in cards])
        with closing(RasterRenderer(geometry, SAMPLED_MAPS, _SAMPLES, views)) as renderer:
            renderer.uses_scanlines = scanlines
            list(renderer.prepare())
            drawn = list(filter(None, renderer.render(views)))
    return max(_compared(layers, cards, view) for layers, view in zip(drawn, views, strict=True))


def _compared(drawn: Layers, cards: list[Card], view: View) -> float:
    """The share of wrong texels."""
    hits = trace(cards, view, pixel_corners(view)[:, :, None] + Lattice.within(_SAMPLES).positions)
    known = {name: np.zeros((*hits.card.shape, 4)) for name in SAMPLED_MAPS}
    veiled = hits.card == len(cards) - 1
    for number, card in enumerate(cards):
        met, surface = hits.card == number, card.material.surface
        known[ALBEDO.name][met, :3] = card.albedo(hits.uv[met]) if card.albedo else np.array(surface.albedo)
        known[NORMAL.name][met, :3] = hits.normal[met]
        known[ORM.name][met, :3] = [getattr(surface, channel) for channel in ORM.channels]
        known[EMISSION.name][met, :3] = np.array(surface.emission)
        known[TRANSLUCENCY.name][met, :3] = np.array(surface.translucency)
        known[COVERAGE.map][met, COVERAGE.index] = 1
        known[HEIGHT.map][met, HEIGHT.index] = 1 - hits.depth[met] / view.far
    samples = np.concatenate(list(known.values()), axis=-1)
    samples[veiled] *= cards[-1].material.surface.alpha
    expected, got = samples.mean(axis=2), np.concatenate([drawn[name] for name in known], axis=-1)
    # Which of its samples the veil keeps is left to chance, so only its mean is known.
    for values in (expected, got):
        values[veiled.any(axis=2)] = values[veiled.any(axis=2)].mean(axis=0)
    tolerance = _TOLERANCE + _EDGE_TOLERANCE * np.ptp(samples, axis=2)
    return float(differs(got, expected, tolerance).mean())


PIPELINE = SelfTest("Baking", partial(_wrong_share, scanlines=False), 0.005)
SCANLINES = SelfTest("Baking by scanlines", partial(_wrong_share, scanlines=True), 0.005, context.is_software)
