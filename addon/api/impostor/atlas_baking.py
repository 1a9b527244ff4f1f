"""From a subject to the maps of its impostor, plain or fitted, and what a sidecar says of them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...atlas.maps import COVERAGE, DEPTH, OCCLUSION, PREVIEW
from ...atlas.quality import Quality
from ...atlas.sheet import Room
from ...blender.bake.filling import Baked, bake_atlas
from ...blender.bake.fitting import Source, fit_atlas
from ...blender.bake.subject import Subject
from ...core.impostor.cutoffs import alpha_cutoffs
from ...core.impostor.preview import preview_of
from ...core.impostor.proxies import cut_out_card, shell_planes
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import BakeSettings
from ...steps import Steps
from .sizing import plan_for

# In texels: a texel that the model touches reaches this far from it, once filtered.
_CARD_MARGIN = 1.5
# A job that is given the plain impostor from which a fit starts, and the level that it is for.
BeforeFit = Callable[[Sidecar, Mapping[str, np.ndarray], Quality], Steps[None]]


class BakedMaps(NamedTuple):
    images: dict[str, np.ndarray]
    sidecar: Sidecar  # which names no files yet
    reason: str  # why `auto` took Cycles


def bake_maps(
    subject: Subject,
    settings: BakeSettings,
    unit_scale: float,
    room: Room | None = None,
    before_fit: BeforeFit | None = None,
) -> Steps[BakedMaps]:
    plan = plan_for(subject.hull, settings, unit_scale, room) if settings.fits else None
    plain, trials = settings, None
    if plan:
        plain = replace(settings, fit="off", grid=max(plan.layout.grid, 2), size=plan.layout.size)
    elif settings.auto:
        from ...blender.bake.tuning import tune  # it brings the whole node builder, which is slow to load

        plain, tried = yield from tune(subject, settings)
        trials = list(map(list, tried)) or None
    baked = yield from bake_atlas(subject, plain)
    sidecar = replace(described(baked, subject, plain), unit_scale=unit_scale, trials=trials)
    framing, renderer, reason = baked.framing, baked.renderer, baked.reason
    coverage = 0 if plan else int(baked.atlas.coverage.sum(dtype=np.uint64))  # distance alpha replaces it
    flatness = baked.atlas.flatness
    images, emission_strength = baked.atlas.finish(baked.cells, settings.alpha)
    del baked
    if DEPTH.name not in settings.maps:
        del images[DEPTH.name]
    if plan:
        if before_fit:
            yield from before_fit(replace(sidecar, flatness=flatness), images, settings.quality)
        source = Source(subject, framing, settings.renderer if renderer == "raster" else renderer)
        images, packed, cutoffs, record = yield from fit_atlas(
            source, images, plan.packed, settings, flatness
        )
        sidecar = replace(sidecar, packed=packed, fit=record)
    else:
        sidecar = replace(sidecar, flatness=flatness)
        images[PREVIEW.name] = preview_of(images, framing.layout, settings.alpha)
        covered_share = coverage / 255 / framing.layout.size**2
        cutoffs = alpha_cutoffs(
            images[COVERAGE.map][..., COVERAGE.index], covered_share, framing.layout.mip_levels
        )
    sidecar = replace(sidecar, alpha_cutoffs=cutoffs, emission_strength=emission_strength or None)
    return BakedMaps(images, sidecar.completed(), reason)


def described(baked: Baked, subject: Subject, settings: BakeSettings) -> Sidecar:
    framing, layout = baked.framing, baked.framing.layout
    directions = -np.array([cell.view.forward for cell in baked.cells])
    margin = _CARD_MARGIN * framing.texel
    return Sidecar(
        layout=settings.layout,
        grid=layout.grid,
        size=layout.size,
        pivot=subject.pivot.tolist(),
        center=(framing.hull.center + subject.origin - subject.pivot).tolist(),
        radius=framing.radius,
        maps={},
        views=None if layout.is_octahedral else layout.views,
        elevation=None if layout.is_octahedral else layout.elevation,
        alpha=settings.alpha,
        occlusion=OCCLUSION.name in settings.maps or None,
        card=cut_out_card(framing.hull, directions, framing.radius, margin).round(4).tolist(),
        shell=[[float(f"{value:.6g}") for value in row] for row in shell_planes(framing.hull, margin)],
        samples=settings.samples,
        renderer=baked.renderer,
    )
