"""Render the sprites of a model's poses."""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from ...atlas.maps import ALBEDO, EMISSION, NORMAL, ORM
from ...core.impostor.figures import Figure
from ...core.impostor.layers import Layers, coverage_in, covered_means
from ...core.impostor.occlusion import DepthPicture
from ...core.sprites.cells import Sprite, empty_sprite, make_sprite
from ...core.sprites.framing import Shot, SpriteFraming
from ...core.sprites.studio import normals_in, studio_colours, sun_bases
from ...settings.bake import RendererChoice
from ...settings.sprites import SpriteSettings
from ...steps import Steps
from .. import colour_space
from .cycles.lit import render_lit
from .raster.renderer import Kept
from .rendering import Chosen, Renderer, for_each, with_renderer
from .subject import Subject

_MOST_WAITING_PIXELS = 1 << 19  # of one pose


class SpriteRenderer:
    def __init__(self, framing: SpriteFraming, settings: SpriteSettings) -> None:
        self._framing, self._settings, self._kept = framing, settings, Kept()
        self.chosen = Chosen("raster", "")  # Cycles, once any pose has needed it
        self._to_rec709 = colour_space.to_rec709()
        self._waiting: deque[Callable[[], None]] = deque()

    def close(self) -> None:
        del self._kept

    def nothing(self) -> list[Sprite]:
        return [empty_sprite(-anchor) for anchor in self._framing.anchors]

    def render(self, subject: Subject, figure: Figure) -> Steps[list[Sprite]]:
        """One for each view. The list may be filled only by the next call, or by `catch_up`."""
        framing, settings = self._framing, self._settings
        shots = framing.shots(figure, framing.bases)
        suns = framing.shots(figure, sun_bases(framing.bases)) if settings.light == "studio" else []
        views = [shot.view for shot in (*suns, *shots)]
        wanted = {ALBEDO: True, NORMAL: suns or settings.normals, ORM: suns, EMISSION: subject.emits}
        names = [each.name for each, is_wanted in wanted.items() if is_wanted]
        may_wait = sum(math.prod(shot.view.size) for shot in shots) <= _MOST_WAITING_PIXELS
        lit: dict[int, np.ndarray] = {}
        if settings.light == "scene":
            pictures = render_lit(subject, settings.samples, views, allow_missing=settings.missing_textures)
            yield from for_each("Lighting", pictures, range(len(views)), lit.__setitem__)

        def draw(renderer: Renderer) -> Steps[list[Sprite]]:
            from_sun: list[DepthPicture] = []
            sprites: list[Sprite] = []

            def make(index: int, layers: Layers) -> None:
                sprites.append(self._sprite(index, shots[index], layers, from_sun, lit.get(index)))

            def use(number: int, layers: Layers) -> None:
                if number < len(suns):
                    from_sun.append(DepthPicture.of_layers(views[number], layers))
                else:
                    self._waiting.append(partial(make, number - len(suns), layers))
                if not may_wait:
                    self.catch_up()

            results = self._catching_up(renderer.render(views))
            yield from for_each("Rendering", results, range(len(views)), use)
            return sprites

        samples = 1 if settings.pixel_art else settings.samples
        choice: RendererChoice = "cycles" if self.chosen.name == "cycles" else settings.renderer
        sprites, chosen = yield from with_renderer(subject, views, names, samples, choice, draw, self._kept)
        if self.chosen.name != "cycles":
            self.chosen = chosen
        return sprites

    def catch_up(self) -> None:
        while self._waiting:
            self._waiting.popleft()()

    def _catching_up(
        self, results: Generator[Layers | None, None, None]
    ) -> Generator[Layers | None, None, None]:
        """A pose's sprites are lit and trimmed while the driver draws the next."""
        with closing(results):
            yield next(results)
            self.catch_up()
            yield from results

    def _sprite(
        self, index: int, shot: Shot, layers: Layers, from_sun: Sequence[DepthPicture], lit: np.ndarray | None
    ) -> Sprite:
        basis, is_hard = self._framing.bases[index], self._settings.pixel_art
        coverage = coverage_in(layers)
        covered = coverage > 0
        if not covered.any():
            return self.nothing()[index]
        normals = normals_in(layers, shot.view) if from_sun or self._settings.normals else None
        if from_sun and normals is not None:
            colours = studio_colours(layers, normals, shot.view, basis, from_sun[index], is_hard=is_hard)
        elif lit is not None:
            colours = lit[covered, :3] / np.maximum(lit[covered, 3:], 1e-6)
        else:
            given = {each.name: layers[each.name] for each in (ALBEDO, EMISSION) if each.name in layers}
            colours = np.sum(list(covered_means(given, coverage, covered).values()), axis=0)[:, :3]
        if self._to_rec709 is not None:
            colours = colours @ self._to_rec709.T
        in_picture = normals @ basis.T if normals is not None and self._settings.normals else None
        return make_sprite(coverage, colours, in_picture, shot.corner, is_hard=is_hard)
