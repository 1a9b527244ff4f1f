"""How much an impostor gains from more memory, from two small atlases that are not fitted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...atlas.maps import ALBEDO, DEPTH, NORMAL
from ...atlas.quality import QUALITIES
from ...core.camera.view import View
from ...core.impostor import planning
from ...core.impostor.channel_packing import pack_channels
from ...core.impostor.directions import cells_around
from ...core.impostor.fitting.examples import Example, example_views
from ...core.impostor.fitting.judging import judged
from ...core.impostor.fitting.slots import Slots
from ...core.impostor.framing import Framing
from ...core.impostor.layers import Layers, coverage_in
from ...core.impostor.repacking import to_slots
from ...settings.bake import BakeSettings
from ...steps import Steps
from .filling import bake_atlas
from .fitting import Source
from .subject import Subject

_VIEWS, _SAMPLES, _MOST_PIXELS = 16, 16, 128
_SMALL_SHARE, _TIMES_LARGER = 0.5, 4  # of the texels that the fewest square cells would take
# Against noise, and for things that are right with any memory: of the wrong pixels, and of the covered ones.
_LEAST_OF_WRONG, _LEAST_OF_COVERED = 0.1, 0.001

Reference = tuple[View, Layers]


def gain_from_memory(subject: Subject, settings: BakeSettings) -> Steps[tuple[float, set[str]]]:
    """The wrong pixels in a view that four times the memory cures, and the maps that are not constant.

    Those are the errors of parallax between frames, and the detail that is too fine for the smaller atlas.
    """
    layout = settings.fitted_layout
    layout = replace(layout, size=min(layout.size, layout.grid * _MOST_PIXELS))
    area = planning.area_within(_SMALL_SHARE * settings.fewest_cells * layout.cell_texels**2)
    small, large = (
        planning.plan_atlas(
            subject.hull,
            planning.Wishes(layout, settings.quality, settings.keeps_grid, each, spends_all=True),
        )
        for each in (area, _TIMES_LARGER * area)
    )
    settings = replace(settings, samples=min(settings.samples, _SAMPLES))
    source, references = Source(subject, Framing(subject.hull, layout), settings.renderer), []
    views = example_views(source.framing, _VIEWS, np.random.default_rng(0))

    def keep(view: View, layers: Layers) -> None:
        references.append((view, {name: each.copy() for name, each in layers.items()}))

    yield from source.render("Surveying", views, 2 * settings.samples, keep)
    seen = cells_around(large.layout, -np.array([v.forward for v in views])) if layout.is_octahedral else None
    worse, maps = yield from _tried(subject, settings, small, references)
    better, _ = yield from _tried(subject, replace(settings, maps=()), large, references, seen)
    covered = np.mean([coverage_in(layers).sum() for _, layers in references])
    return max(float(covered), 1) * max(worse - better, _LEAST_OF_WRONG * worse, _LEAST_OF_COVERED), maps


def _tried(
    subject: Subject,
    settings: BakeSettings,
    plan: planning.Plan,
    references: Sequence[Reference],
    only: Collection[int] | None = None,
) -> Steps[tuple[float, set[str]]]:
    """The share of wrong pixels, and the maps that it would have."""
    layout = plan.layout
    plain = replace(settings, fit="off", grid=max(layout.grid, 2), size=layout.size)
    baked = yield from bake_atlas(subject, plain, only)
    images, _ = baked.atlas.finish(baked.cells, "coverage")
    del images[DEPTH.name]
    # Whether other maps vary does not count here: the set's normal map is as large for all.
    packed = replace(
        plan.packed, sizes=dict.fromkeys((ALBEDO.name, NORMAL.name), plan.packed.sizes[ALBEDO.name])
    )
    slots = Slots.of_pictures(
        {name: to_slots(images[name], name, layout, packed) for name in packed.sizes}, packed
    )
    examples = [Example.of(view, layers, baked.framing) for view, layers in references]
    wrong = judged(slots.images(), layout, packed, QUALITIES[settings.quality], examples).wrong_pixels
    return wrong, set(pack_channels(images, plan.packed)[0])
