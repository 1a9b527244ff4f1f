"""Turn a subject into an atlas."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...atlas.maps import LIT, OCCLUSION, ORM, baked_maps
from ...core.impostor.directions import sphere_directions
from ...core.impostor.framing import Cell, Framing
from ...core.impostor.occlusion import DepthPicture, ShadowMaps, occlude
from ...core.impostor.packing import Atlas
from ...errors import OctaviewError
from ...settings.bake import BakeSettings, RendererName
from ...steps import Progress, Steps
from .. import colour_space
from .cycles.lit import render_lit
from .raster.renderer import Kept
from .rendering import Renderer, depth_pictures, for_each, with_renderer
from .subject import Subject

_SHADOW_MAPS = 48
# A cell serves as a shadow map if it is within some 15 degrees of where one is wanted.
_NEAR_ENOUGH = 0.965


@dataclass(frozen=True, eq=False)
class Baked:
    atlas: Atlas
    framing: Framing
    cells: list[Cell]
    renderer: RendererName
    reason: str  # why `auto` took Cycles


def bake_atlas(
    subject: Subject,
    settings: BakeSettings,
    only: Collection[int] | None = None,
    *,
    kept: Kept | None = None,
    may_be_empty: bool = False,
) -> Steps[Baked]:
    """`only` leaves all cells but those empty, for a trial."""
    framing = Framing(subject.hull, settings.atlas_layout)
    cells = framing.cells()
    if only is not None:
        cells = [cells[index] for index in only]
    views = [cell.view for cell in cells]
    layers = [each.name for each in baked_maps(settings.maps, emits=subject.emits) if each.is_sampled]
    if finish := subject.only_finish:
        layers.remove(ORM.name)

    def fill(renderer: Renderer) -> Steps[Atlas]:
        atlas = Atlas(framing.layout.size, colour_space.to_rec709())
        if finish:
            atlas.fill(ORM.name, finish)
        yield from for_each("Rendering", renderer.render(views), cells, atlas.add)
        if not (may_be_empty or atlas.coverage.any()):
            raise OctaviewError("Nothing shows from any side: it is fully transparent, or has no area.")
        if OCCLUSION.name in settings.maps:
            yield from _occlude(atlas, framing, cells, renderer)
        return atlas

    atlas, chosen = yield from with_renderer(
        subject, views, layers, settings.samples, settings.renderer, fill, kept
    )
    if LIT.name in settings.maps:
        pictures = render_lit(subject, settings.samples, views, allow_missing=settings.missing_textures)
        yield from for_each("Lighting", pictures, cells, atlas.add_lit)
    return Baked(atlas, framing, cells, *chosen)


def _occlude(atlas: Atlas, framing: Framing, cells: list[Cell], renderer: Renderer) -> Steps[None]:
    wanted = sphere_directions(_SHADOW_MAPS)
    closeness = wanted @ -np.array([cell.view.forward for cell in cells]).T
    at_hand = closeness.max(1) > _NEAR_ENOUGH
    pictures = [DepthPicture.of_cell(atlas, cells[index]) for index in closeness.argmax(1)[at_hand]]
    pictures += yield from depth_pictures("Rendering shadows", renderer, framing.views_from(wanted[~at_hand]))
    shadows = ShadowMaps(pictures)
    for done, cell in enumerate(cells):
        yield Progress("Occlusion", done, len(cells))
        occlude(atlas, cell, shadows)
