"""Pack a baked atlas, and fit it to fresh views of its subject."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...atlas.maps import ALBEDO, COVERAGE, MEASURED_MAPS, NORMAL, PREVIEW
from ...atlas.packed import PackedLayout
from ...atlas.quality import QUALITIES
from ...core.camera.view import View
from ...core.impostor.channel_packing import pack_channels
from ...core.impostor.cutoffs import packed_cutoffs
from ...core.impostor.fitting.examples import Example, example_views
from ...core.impostor.fitting.judging import judged, samples_needed
from ...core.impostor.fitting.schedule import Fit, example_count
from ...core.impostor.fitting.slots import Slots, compressed
from ...core.impostor.framing import Framing
from ...core.impostor.layers import Layers
from ...core.impostor.preview import preview_of
from ...core.impostor.repacking import laid_out, to_slots
from ...core.impostor.scores import Picture, Score
from ...settings.bake import BakeSettings, RendererChoice
from ...steps import FITTING, Progress, Steps
from ..gpu.pool import KeptPool
from .raster.renderer import Kept
from .rendering import Renderer, for_each, in_rec709, with_renderer
from .subject import Subject

_SEED = 1
_UNSEEN_VIEWS = 16
# For each of the bake's samples. The noise of the examples mostly averages out, unlike the unseen views'.
_FEWEST_SAMPLES, _MOST_SAMPLES, _UNSEEN_SAMPLES = 0.5, 4, 8
_SAMPLE_LIMIT = 256


class FittedAtlas(NamedTuple):
    images: dict[str, np.ndarray]
    packed: PackedLayout
    cutoffs: list[float]
    record: dict[str, object]  # for the sidecar


@dataclass(frozen=True)
class Source:
    """What a fit's examples are taken from."""

    subject: Subject
    framing: Framing
    renderer: RendererChoice
    textures: KeptPool = field(default_factory=KeptPool)  # so that large images are not decoded each time

    def render(
        self, stage: str, views: Sequence[View], samples: int, use: Callable[[View, Layers], None]
    ) -> Steps[None]:
        """If Cycles has to take over from the GPU, it goes on from the view that failed."""
        done = 0

        def counted(view: View, layers: Layers) -> None:
            nonlocal done
            use(view, layers)
            done += 1

        def work(renderer: Renderer) -> Steps[None]:
            return for_each(stage, in_rec709(renderer.render(views[done:])), views[done:], counted)

        yield from with_renderer(
            self.subject, views, MEASURED_MAPS, samples, self.renderer, work, Kept(self.textures)
        )


def fit_atlas(
    source: Source,
    plain: dict[str, np.ndarray],
    packed: PackedLayout,
    settings: BakeSettings,
    flatness: float,
) -> Steps[FittedAtlas]:
    """`plain` holds the maps of the source's framing, and is emptied to save memory."""
    framing, layout, level = source.framing, source.framing.layout, QUALITIES[settings.quality]
    preview = preview_of(plain, layout)
    pictures, packed = yield from _packed(plain, framing, packed)
    covered = float(pictures[COVERAGE.map][:, COVERAGE.index].mean()) / 255
    slots = Slots.of_pictures({name: pictures.pop(name) for name in MEASURED_MAPS}, packed)
    slots.values[NORMAL.name][:3] *= flatness
    random = np.random.default_rng(_SEED)
    seen, unseen_views = (example_views(framing, n, random) for n in (example_count(layout), _UNSEEN_VIEWS))

    def samples(share: float) -> int:
        return min(max(round(settings.samples * share), 1), _SAMPLE_LIMIT)

    unseen, noise = yield from _unseen(
        source, unseen_views, samples(_UNSEEN_SAMPLES), samples(_FEWEST_SAMPLES)
    )
    start = judged(compressed(slots.images()), layout, packed, level, unseen)
    needed = min(samples_needed(samples(_FEWEST_SAMPLES), noise, start.wrong_pixels), samples(_MOST_SAMPLES))
    yield from _fit(source, Fit(slots, layout, level, _SEED), seen, needed)
    fitted = judged(compressed(slots.images()), layout, packed, level, unseen)
    best = min(fitted, start, key=lambda each: each.wrong_pixels)

    images = best.images | {name: laid_out(each, name, packed) for name, each in pictures.items()}
    images[PREVIEW.name] = preview
    packed = replace(packed, sizes={**packed.sizes, PREVIEW.name: list(preview.shape[:2])})
    # What lies beyond the slots repeats their rims, which are empty.
    covered *= layout.cell_count * math.prod(packed.slot) / math.prod(packed.sizes[COVERAGE.map])
    _, *smaller = packed_cutoffs(images[COVERAGE.map][..., COVERAGE.index], covered, layout.mip_levels)
    record: dict[str, object] = {
        "quality": settings.quality,
        "views": len(seen),
        "samples": needed,
        "wrong_pixels_before": round(start.wrong_pixels, 4),
        "wrong_pixels_after": round(best.wrong_pixels, 4),
    }
    return FittedAtlas(images, packed, [best.cutoff, *smaller], record)


def _packed(
    plain: dict[str, np.ndarray], framing: Framing, packed: PackedLayout
) -> Steps[tuple[dict[str, np.ndarray], PackedLayout]]:
    yield Progress("Packing", 0, len(plain))
    kept, packed = pack_channels(plain, packed)
    plain.clear()
    pictures: dict[str, np.ndarray] = {}
    for name in list(kept):
        yield Progress("Packing", len(pictures), len(packed.sizes))
        pictures[name] = to_slots(kept.pop(name), name, framing.layout, packed)
    return pictures, packed


def _fit(source: Source, fit: Fit, views: Sequence[View], samples: int) -> Steps[None]:
    def learn(view: View, layers: Layers) -> None:
        fit.add(Example.of(view, layers, source.framing))

    with closing(source.render(FITTING, views, samples, learn)) as first_pass:
        for _ in chain(first_pass, fit.later_passes()):
            yield Progress(FITTING, fit.done, fit.steps)


def _unseen(source: Source, views: Sequence[View], many: int, few: int) -> Steps[tuple[list[Example], float]]:
    """Examples with many samples, and the wrong pixels that the same views have with few."""
    examples: list[Example] = []
    pictures: list[Picture] = []

    def keep(view: View, layers: Layers) -> None:
        pictures.append(Picture.from_layers(layers[ALBEDO.name], layers[NORMAL.name]))
        if len(examples) < len(views):
            examples.append(Example.of(view, layers, source.framing))

    for samples in (many, few):
        yield from source.render("Rendering views to judge by", views, samples, keep)
    return examples, Score.of(pictures[: len(views)], pictures[len(views) :]).wrong_pixels
