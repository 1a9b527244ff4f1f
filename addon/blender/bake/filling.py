"""Turn a subject into an atlas."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.camera.view import View
from ...core.geometry import box_corners
from ...core.impostor.atlas import Atlas, Layers
from ...core.impostor.framing import Framing, Tile, layout_directions, sphere_directions
from ...core.impostor.hull import Hull
from ...core.impostor.occlusion import ShadowMaps, depth_frame, occlude, surface_points
from ...errors import OctaviewError
from ...settings.bake import BakeSettings
from ...steps import Progress, Steps
from .. import colour_space
from .cycles.renderer import render_lit
from .rendering import Renderer, for_each, prepared_renderer
from .subject import Subject

_SHADOW_MAPS = 48
# A frame serves as a shadow map if it is within some 15 degrees of where one is wanted.
_NEAR_ENOUGH = 0.965


@dataclass(frozen=True, eq=False)
class Baked:
    atlas: Atlas
    framing: Framing
    tiles: list[Tile]
    renderer: str
    reason: str  # why `auto` took Cycles


def bake_atlas(subject: Subject, settings: BakeSettings, only: Collection[int] | None = None) -> Steps[Baked]:
    """`only` leaves all frames but those empty, for a trial."""
    framing = Framing(subject.hull, settings.frames_across, settings.size)
    tiles = framing.tiles(
        layout_directions(settings.layout, settings.grid, settings.views, settings.elevation)
    )
    tiles = tiles if only is None else [tiles[index] for index in only]
    views = [tile.view for tile in tiles]
    atlas = Atlas(settings.size, colour_space.to_rec709())
    layers = [
        "albedo",
        "normal",
        "orm",
        *["emission"] * subject.emits,
        *{"translucency"} & set(settings.maps),
    ]

    renderer, reason = yield from prepared_renderer(
        subject, views, layers, settings.samples, settings.renderer
    )
    with closing(renderer):
        yield from for_each("Rendering", renderer.render(views), tiles, atlas.add)
        if not atlas.coverage.any():
            raise OctaviewError("Nothing shows from any side: it is fully transparent, or has no area.")
        if "occlusion" in settings.maps:
            yield from _occlude(atlas, framing, tiles, renderer)
    if "lit" in settings.maps:
        pictures = render_lit(subject, settings.samples, views, allow_missing=settings.missing_textures)
        yield from for_each("Lighting", pictures, tiles, atlas.add_lit)
    return Baked(atlas, framing, tiles, renderer.name, reason)


def _depth_frames(stage: str, renderer: Renderer, views: list[View]) -> Steps[list[Any]]:
    frames: list[Any] = []

    def keep(view: View, layers: Layers) -> None:
        coverage = layers["albedo"][..., 3].copy()
        frames.append((view, coverage, layers["normal"][..., 3] / np.maximum(coverage, 1e-6)))

    if views:
        yield from for_each(stage, renderer.render(views), views, keep)
    return frames


def _loose_views(framing: Framing, directions: np.ndarray) -> list[View]:
    """Views like the atlas's own, which have no place in it."""
    return [framing.tiles(direction[None])[0].view for direction in directions]


def _occlude(atlas: Atlas, framing: Framing, tiles: list[Tile], renderer: Renderer) -> Steps[None]:
    wanted = sphere_directions(_SHADOW_MAPS)
    closeness = wanted @ -np.array([tile.view.forward for tile in tiles]).T
    at_hand = closeness.max(1) > _NEAR_ENOUGH
    frames = [depth_frame(atlas, tiles[index]) for index in closeness.argmax(1)[at_hand]]
    frames += yield from _depth_frames("Rendering shadows", renderer, _loose_views(framing, wanted[~at_hand]))
    shadows = ShadowMaps(frames)
    for done, tile in enumerate(tiles):
        yield Progress("Occlusion", done, len(tiles))
        occlude(atlas, tile, shadows)


def include_displacement(subject: Subject) -> Steps[None]:
    """Widen the subject's hull. Only Cycles knows where displacement puts a surface, so look at it."""
    if not any(material.moves_geometry for material in subject.materials):
        return
    center, reach = subject.hull.center, subject.hull.radius
    renderer, _ = yield from prepared_renderer(subject, [], ["albedo", "normal", "orm"], 4, "cycles")
    with closing(renderer):
        while True:
            reach *= 2
            room = Framing(Hull(center + box_corners(-reach, reach), np.zeros(3), center, reach), 1, 256)
            frames = yield from _depth_frames(
                "Measuring displacement", renderer, _loose_views(room, sphere_directions(24))
            )
            points = np.concatenate([surface_points(*frame) for frame in frames])
            if not len(points):
                return
            if np.linalg.norm(points - center, axis=1).max() < 0.9 * reach:
                seen, margin = Hull.around(points), 2 * room.texel
                subject.hull = Hull(seen.points, seen.slack + margin, seen.center, seen.radius + margin)
                return
