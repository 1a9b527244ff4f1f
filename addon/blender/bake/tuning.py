"""Choose the grid and the size by baking a few cells of each candidate and measuring it."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...atlas.layout import SMALLEST_CELL
from ...core.impostor.cutoffs import alpha_cutoffs
from ...core.impostor.directions import cells_around
from ...core.impostor.inspection import between_cells, scored_views, switch_pixels
from ...core.impostor.scores import Score
from ...errors import UsageError
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import LARGEST_SIZE, BakeSettings
from ...steps import Steps
from .filling import bake_atlas
from .measuring import ImpostorCamera, clean_pictures
from .subject import Subject

_GRIDS = (4, 6, 8, 12, 16, 20, 24, 32)
# Texels of a cell for each pixel on screen: as many as are worth having, and a thrifty choice.
_DENSITIES = (1.5, 1.0)
# A cell with fewer texels than this for each pixel loses to a coarser grid.
_BLURRIEST = 0.45
_MOST_TRIALS = 7
_DIRECTIONS = 12
# A smaller atlas wins where it has at most this many times the wrong pixels of the best.
_AS_GOOD = 1.05


class Trial(NamedTuple):
    grid: int
    size: int
    wrong_pixels: float


def candidates(settings: BakeSettings, *, emission: bool) -> list[tuple[int, int]]:
    """(grid, size) pairs. Sizes are multiples of 16, which texture compression needs for its first mips."""
    limit = settings.atlas_layout.size
    if settings.memory:
        limit = min(int(math.sqrt(settings.memory / settings.megabytes(1, emission=emission))), LARGEST_SIZE)
    limit -= limit % 16
    if limit < _GRIDS[0] * SMALLEST_CELL:
        raise UsageError("That leaves no room for an atlas. Raise the memory budget or the size.")
    pairs = {
        (grid, min(limit, 16 * math.ceil(grid * settings.on_screen * density / 16)))
        for grid in _GRIDS
        for density in _DENSITIES
    }
    usable = [
        (grid, size)
        for grid, size in sorted(pairs)
        if size >= grid * max(_BLURRIEST * settings.on_screen, SMALLEST_CELL)
    ]
    return usable[-_MOST_TRIALS:] or [(_GRIDS[0], limit)]


def tune(subject: Subject, settings: BakeSettings) -> Steps[tuple[BakeSettings, list[Trial]]]:
    pairs = candidates(settings, emission=subject.emits)
    directions, center = between_cells(settings.atlas_layout, _DIRECTIONS), subject.hull.center
    views = scored_views(center, 1.04 * subject.hull.radius, switch_pixels(settings.on_screen), directions)
    sources = yield from clean_pictures("Rendering the source", subject, views, settings.renderer)
    trials = []
    for grid, size in pairs:
        trial = replace(settings, grid=grid, size=size, maps=())
        baked = yield from bake_atlas(subject, trial, cells_around(trial.atlas_layout, directions))
        coverage = baked.atlas.coverage
        cutoffs = alpha_cutoffs(coverage, coverage.mean() / 255, trial.atlas_layout.mip_levels)
        images, _ = baked.atlas.finish(baked.cells, "coverage")
        sidecar = Sidecar(settings.layout, grid, size, [0, 0, 0], center.tolist(), baked.framing.radius, {})
        camera = ImpostorCamera(replace(sidecar, alpha_cutoffs=cutoffs), images, center)
        pictures = yield from camera.pictures(views, settings.quality)
        trials.append(Trial(grid, size, round(Score.of(sources, pictures).wrong_pixels, 5)))
    fewest = min(trial.wrong_pixels for trial in trials)
    best = min(
        (t for t in trials if t.wrong_pixels <= _AS_GOOD * fewest), key=lambda t: (t.size, t.wrong_pixels)
    )
    return replace(settings, grid=best.grid, size=best.size), trials
