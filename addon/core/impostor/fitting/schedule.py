"""A whole fit: its passes over the examples, the compression, and the proof that it did good."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.quality import QualityLevel
from ..compression import bc3
from ..scores import Score
from .descent import Descent, shown_by
from .examples import Example
from .slots import Slots

EXAMPLES_PER_CELL = 8
_EXAMPLES_PER_RING_CELL = 24
_PASSES = 3
# The share of the source's area that the alpha test may lose or gain before its cutoff moves from one half.
_AREA_TOLERANCE = 0.04


def example_count(layout: AtlasLayout) -> int:
    return layout.cell_count * (EXAMPLES_PER_CELL if layout.is_octahedral else _EXAMPLES_PER_RING_CELL)


class Fitted(NamedTuple):
    images: dict[str, np.ndarray]  # the albedo and the normal, as they come out of BC3
    cutoff: float  # of mip level 0
    before: Score
    after: Score


class Fit:
    """Give it `example_count` examples, run through `passes`, and take its `result`."""

    def __init__(
        self, slots: Slots, layout: AtlasLayout, level: QualityLevel, random: np.random.Generator
    ) -> None:
        self._slots, self._layout, self._level, self._random = slots, layout, level, random
        self._start = {name: slots.image(name) for name in slots.values}
        self._descent = Descent(slots, layout, level, random)
        self._examples: list[Example] = []
        self._steps, self._done = _PASSES * example_count(layout), 0

    def add(self, example: Example) -> None:
        """The first pass runs as the examples arrive, while the renderer works on the next ones."""
        self._examples.append(example)
        self._learn(example, with_normals=False)

    def passes(self) -> Iterator[tuple[int, int]]:
        """Yields the steps done and their number."""
        rows, columns = np.divmod(np.arange(self._layout.cell_count), self._layout.grid)
        for number in range(1, _PASSES):
            is_last = number == _PASSES - 1
            for turn, index in enumerate(self._random.permutation(len(self._examples))):
                if is_last and turn == len(self._examples) // 2 and self._level.cells > 1:
                    compressed = self._read(_compressed(self._images()))
                    self._descent.settle((rows + columns) % 2 == 0, compressed)
                self._learn(self._examples[index], with_normals=True)
                yield self._done - len(self._examples), self._steps - len(self._examples)

    def result(self, unseen: Sequence[Example]) -> Fitted:
        """The fitted maps, or the true pictures if those do better on examples that the fit has not seen."""
        candidates = self._start, self._images()
        del self._descent, self._examples[:]
        start, fitted = (self._judged(_compressed(images), unseen) for images in candidates)
        best = fitted if fitted.after.wrong_pixels <= start.after.wrong_pixels else start
        return best._replace(before=start.after)

    def _judged(self, images: dict[str, np.ndarray], unseen: Sequence[Example]) -> Fitted:
        pictures = shown_by(self._read(images), self._layout, self._level, unseen)
        sources = [example.picture() for example in unseen]
        area = sum(int(source.colour[..., 3].sum()) for source in sources) / 255
        shown = np.sort(np.concatenate([picture.colour[0, :, 3] for picture in pictures]))[::-1] / 255
        cutoff = 0.5
        if len(shown):
            most, least = (min(int(area * (1 + side * _AREA_TOLERANCE)), len(shown) - 1) for side in (1, -1))
            cutoff = float(np.clip(np.clip(0.5, shown[most], shown[least]), 0.02, 0.98))
        score = Score.of(sources, [picture.tested(cutoff) for picture in pictures])
        return Fitted(images, round(cutoff, 4), score, score)

    def _learn(self, example: Example, *, with_normals: bool) -> None:
        if example.places.size:
            self._descent.learn(example, self._done / self._steps, with_normals=with_normals)
        self._done += 1

    def _images(self) -> dict[str, np.ndarray]:
        return {name: self._slots.image(name) for name in self._slots.values}

    def _read(self, images: dict[str, np.ndarray]) -> Slots:
        return Slots.of_maps(images, self._layout.cell_count, self._slots.packed)


def _compressed(images: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: bc3.decode(bc3.encode(image)) for name, image in images.items()}
