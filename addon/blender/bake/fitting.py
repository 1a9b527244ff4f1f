"""Pack a baked atlas, and fit it to fresh views of its subject."""

from typing import NamedTuple

import numpy as np

from ...atlas.maps import ALBEDO, COVERAGE, NORMAL
from ...atlas.packed import COVERAGE_GAIN, PackedLayout
from ...atlas.quality import QUALITIES
from ...core.camera.view import View
from ...core.impostor.channel_packing import pack_channels
from ...core.impostor.cutoffs import alpha_cutoffs
from ...core.impostor.fitting.examples import Example, example_views
from ...core.impostor.fitting.schedule import Fit, example_count
from ...core.impostor.fitting.slots import Slots
from ...core.impostor.framing import Framing
from ...core.impostor.layers import Layers
from ...core.impostor.repacking import laid_out, to_slots
from ...settings.bake import BakeSettings, RendererName
from ...steps import Progress, Steps
from .. import colour_space
from .rendering import Renderer, for_each, with_renderer
from .subject import Subject

_SEED = 1
# Of the bake's samples. The examples' noise averages out, and that of the unseen views does not.
_EXAMPLE_SAMPLES, _UNSEEN_SAMPLES = 0.5, 4
_UNSEEN_VIEWS = 24
_FITTED = (ALBEDO.name, NORMAL.name)


class FittedAtlas(NamedTuple):
    images: dict[str, np.ndarray]
    packed: PackedLayout
    cutoffs: list[float]
    record: dict[str, object]  # for the sidecar


def fit_atlas(
    subject: Subject,
    framing: Framing,
    plain: dict[str, np.ndarray],
    packed: PackedLayout,
    settings: BakeSettings,
    renderer: RendererName,
) -> Steps[FittedAtlas]:
    """`plain` holds the maps of `framing`, and is emptied to save memory."""
    layout, level = framing.layout, QUALITIES[settings.quality]
    yield Progress("Packing", 0, 1)
    kept, packed = pack_channels(plain, packed)
    plain.clear()
    pictures: dict[str, np.ndarray] = {}
    for name in list(kept):
        yield Progress("Packing", len(pictures), len(packed.sizes))
        pictures[name] = to_slots(kept.pop(name), name, layout, packed)
    covered = pictures[COVERAGE.map][:, COVERAGE.index].mean() / 255
    to_rec709 = colour_space.to_rec709()

    def example(view: View, layers: Layers) -> Example:
        if to_rec709 is not None:
            layers[ALBEDO.name][..., :3] = layers[ALBEDO.name][..., :3] @ to_rec709.T
        return Example.of(view, layers, framing)

    random = np.random.default_rng(_SEED)
    seen, unseen = (example_views(framing, count, random) for count in (example_count(layout), _UNSEEN_VIEWS))

    def first_pass(renderer: Renderer) -> Steps[Fit]:
        fit = Fit(Slots.of_pictures(pictures, packed), layout, level, np.random.default_rng(_SEED))
        stage = "Rendering views to fit to"
        yield from for_each(stage, renderer.render(seen), seen, lambda *shot: fit.add(example(*shot)))
        return fit

    def proof(renderer: Renderer) -> Steps[list[Example]]:
        examples: list[Example] = []
        stage = "Rendering views to judge by"
        yield from for_each(
            stage, renderer.render(unseen), unseen, lambda *shot: examples.append(example(*shot))
        )
        return examples

    choice = settings.renderer if renderer == "raster" else renderer
    samples = max(round(settings.samples * _EXAMPLE_SAMPLES), 1)
    fit, _ = yield from with_renderer(subject, seen, _FITTED, samples, choice, first_pass)
    for done, total in fit.passes():
        yield Progress("Fitting", done, total)
    samples = min(settings.samples * _UNSEEN_SAMPLES, 256)
    examples, _ = yield from with_renderer(subject, unseen, _FITTED, samples, choice, proof)
    result = fit.result(examples)
    images = result.images | {
        name: laid_out(pictures[name], name, packed) for name in pictures if name not in _FITTED
    }
    # Whatever lies beyond the slots repeats them, so the share is the same there.
    stored = alpha_cutoffs(images[COVERAGE.map][..., COVERAGE.index], covered, layout.mip_levels)
    cutoffs = [
        result.cutoff,
        *(round(max((each - 0.5) * COVERAGE_GAIN + 0.5, 0.02), 4) for each in stored[1:]),
    ]
    record: dict[str, object] = {
        "quality": settings.quality,
        "views": len(seen),
        "wrong_pixels_before": round(result.before.wrong_pixels, 4),
        "wrong_pixels_after": round(result.after.wrong_pixels, 4),
    }
    return FittedAtlas(images, packed, cutoffs, record)
