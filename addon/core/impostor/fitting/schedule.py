"""A whole fit: its passes over the examples, and the compression that it allows for."""

from collections.abc import Iterator

import numpy as np

from ....atlas.layout import AtlasLayout
from ....atlas.quality import QualityLevel
from .descent import Descent
from .examples import Example
from .slots import Slots

_EXAMPLES_PER_CELL, _EXAMPLES_PER_RING_CELL = 8, 24
_PASSES = 3


def example_count(layout: AtlasLayout) -> int:
    return layout.cell_count * (_EXAMPLES_PER_CELL if layout.is_octahedral else _EXAMPLES_PER_RING_CELL)


class Fit:
    """It changes `slots`. Add `example_count` examples, and then run through `later_passes`."""

    def __init__(self, slots: Slots, layout: AtlasLayout, level: QualityLevel, seed: int) -> None:
        self._slots, self._layout, self._level = slots, layout, level
        self._random = np.random.default_rng(seed)
        self._descent = Descent(slots, layout, level, self._random)
        self._examples: list[Example] = []
        self.steps, self.done = _PASSES * example_count(layout), 0

    def add(self, example: Example) -> None:
        """The first pass runs as the examples arrive, while the renderer works on the next ones."""
        self._examples.append(example)
        self._learn(example, with_normals=False)

    def later_passes(self) -> Iterator[None]:
        """Pauses after each step."""
        count = len(self._examples)
        order = np.concatenate([self._random.permutation(count) for _ in range(_PASSES - 1)])
        for turn, index in enumerate(order):
            if turn == len(order) - count // 2 and self._level.cells > 1:
                rows, columns = np.divmod(np.arange(self._layout.cell_count), self._layout.grid)
                self._descent.settle(np.flatnonzero((rows + columns) % 2), self._slots.compressed())
            self._learn(self._examples[index], with_normals=True)
            yield

    def _learn(self, example: Example, *, with_normals: bool) -> None:
        if example.covered:
            self._descent.learn(example, self.done / self.steps, with_normals=with_normals)
        self.done += 1
