"""Turn a subject into an atlas, with whichever renderer suits it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..core import View
from ..core.atlas import Atlas, Layers
from ..core.framing import Framing, Tile, ring_directions, sphere_directions
from ..core.hull import Hull
from ..core.occlusion import ShadowMaps, depth_frame, occlude, surface_points
from ..core.octahedral import frame_directions
from ..errors import OctaviewError
from ..formats.bake_settings import BakeSettings
from ..steps import Progress, Steps
from . import colour_space
from .cycles.renderer import CyclesRenderer, render_lit
from .materials.graph import is_zero
from .raster import Unsupported
from .raster.cost import cycles_is_faster
from .raster.renderer import RasterRenderer
from .subject import Subject, box_corners

_SHADOW_MAPS = 48
# A frame serves as a shadow map if it is within some 15 degrees of where one is wanted.
_NEAR_ENOUGH = 0.965


class Renderer(Protocol):
    name: str

    def prepare(self) -> Steps[None]: ...

    def render(self, views: Sequence[View]) -> Iterator[Layers | None]:
        """The layers of each view in turn. A None in between is a chance to pause."""

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Baked:
    atlas: Atlas
    framing: Framing
    tiles: list[Tile]
    center: np.ndarray  # in the world
    renderer: str
    reason: str  # why `auto` took Cycles


def bake_atlas(subject: Subject, settings: BakeSettings, scene: Any, view_layer: Any) -> Steps[Baked]:
    hull = subject.hull
    if any(material.moves_geometry for material in subject.materials) and settings.renderer != "raster":
        hull = yield from _displaced_hull(subject, scene)
    framing = Framing(hull, settings.frames_across, settings.size)
    if settings.layout == "ring":
        tiles = framing.tiles(ring_directions(settings.views, settings.elevation))
    else:
        tiles = framing.tiles(frame_directions(settings.layout, settings.grid).reshape(-1, 3))
    views = [tile.view for tile in tiles]
    atlas = Atlas(settings.size, colour_space.to_rec709())

    renderer, reason = yield from _prepared_renderer(subject, settings, scene, views)
    with closing(renderer):
        yield from _each("Rendering", renderer.render(views), tiles, atlas.add)
        if not atlas.coverage.any():
            raise OctaviewError("Nothing shows from any side: it is fully transparent, or has no area.")
        if "occlusion" in settings.maps:
            yield from _occlude(atlas, framing, tiles, renderer)
    if "lit" in settings.maps:
        yield from _each(
            "Lighting", render_lit(subject, settings.samples, scene, view_layer, views), tiles, atlas.add_lit
        )
    return Baked(atlas, framing, tiles, subject.origin + hull.center, renderer.name, reason)


def _each(stage: str, results: Any, items: Sequence[Any], use: Callable[[Any, Any], None]) -> Steps[None]:
    done = 0
    with closing(results):
        for result in results:
            if result is not None:
                use(items[done], result)
                done += 1
            yield Progress(stage, done, len(items))


def _prepared(renderer: Renderer) -> Steps[Renderer]:
    try:
        yield from renderer.prepare()
    except BaseException:
        renderer.close()
        raise
    return renderer


def _prepared_renderer(
    subject: Subject, settings: BakeSettings, scene: Any, views: Sequence[View]
) -> Steps[tuple[Renderer, str]]:
    layers = ["albedo", "normal", "orm"]
    if not all(is_zero(material.surface.emission) for material in subject.materials):
        layers.append("emission")
    if "translucency" in settings.maps:
        layers.append("translucency")
    reason = ""
    if settings.renderer != "cycles":
        try:
            raster = RasterRenderer(subject, layers, settings.samples, views)
            if settings.renderer == "auto" and cycles_is_faster(raster, settings.samples, views):
                raise Unsupported("so many triangles are quicker to trace than to draw")
            return (yield from _prepared(raster)), ""
        except Unsupported as error:
            reason = str(error)
        if settings.renderer == "raster":
            raise OctaviewError(f"The raster renderer cannot bake this: {reason}. Use 'auto' or 'cycles'.")
    return (yield from _prepared(CyclesRenderer(subject, layers, settings.samples, scene))), reason


def _render_alone(
    stage: str, renderer: Renderer, framing: Framing, directions: np.ndarray
) -> Steps[list[Any]]:
    """The depth frames of views that have no place in the atlas."""
    views = [framing.tiles(direction[None])[0].view for direction in directions]
    frames: list[Any] = []

    def keep(view: View, layers: Layers) -> None:
        coverage = layers["albedo"][..., 3].copy()
        frames.append((view, coverage, layers["normal"][..., 3] / np.maximum(coverage, 1e-6)))

    if views:
        yield from _each(stage, renderer.render(views), views, keep)
    return frames


def _occlude(atlas: Atlas, framing: Framing, tiles: list[Tile], renderer: Renderer) -> Steps[None]:
    wanted = sphere_directions(_SHADOW_MAPS)
    closeness = wanted @ -np.array([tile.view.forward for tile in tiles]).T
    at_hand = closeness.max(1) > _NEAR_ENOUGH
    frames = [depth_frame(atlas, tiles[index]) for index in closeness.argmax(1)[at_hand]]
    frames += yield from _render_alone("Rendering shadows", renderer, framing, wanted[~at_hand])
    shadows = ShadowMaps(frames)
    for done, tile in enumerate(tiles):
        yield Progress("Occlusion", done, len(tiles))
        occlude(atlas, tile, shadows)


def _displaced_hull(subject: Subject, scene: Any) -> Steps[Hull]:
    """Only Cycles knows where displacement puts a surface, so look at it from all around."""
    center, reach = subject.hull.center, subject.hull.radius
    renderer = yield from _prepared(CyclesRenderer(subject, ["albedo", "normal", "orm"], 4, scene))
    with closing(renderer):
        while True:
            reach *= 2
            room = Framing(Hull(center + box_corners(-reach, reach), np.zeros(3), center, reach), 1, 256)
            frames = yield from _render_alone("Measuring displacement", renderer, room, sphere_directions(24))
            points = np.concatenate([surface_points(*frame) for frame in frames])
            if not len(points):
                return subject.hull
            seen = Hull.around(points)
            if np.linalg.norm(points - center, axis=1).max() < 0.9 * reach:
                margin = 2 * room.texel
                return Hull(seen.points, seen.slack + margin, seen.center, seen.radius + margin)
