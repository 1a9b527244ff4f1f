"""What references.py has saved, at the switch size and the smaller ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from octaview.core.impostor import inspection
from octaview.core.impostor.scores import Picture, Score
from octaview.formats.impostor.sidecar import read_sidecar

_TIMES_SMALLER = (1, *inspection.SMALLER.values())


class References:
    """`views` are in bake space. They and the `pictures` list all directions at one size, then the next."""

    def __init__(self, sidecar_path: Path, saved: Path) -> None:
        sidecar, colours = read_sidecar(sidecar_path), np.load(saved)
        self.count, pixels = colours.shape[:2]
        directions = inspection.between_cells(sidecar.atlas_layout, self.count)
        views = inspection.scored_views(np.array(sidecar.center), sidecar.radius, pixels, directions)
        large = [Picture(colour, np.zeros((pixels, pixels, 3))) for colour in colours]
        self.views = [inspection.shrunk(view, times) for times in _TIMES_SMALLER for view in views]
        self.pictures = [picture.shrunk(times) for times in _TIMES_SMALLER for picture in large]

    def wrong_pixels(self, pictures: Sequence[Picture]) -> list[float]:
        """At each size."""
        sizes = (slice(start, start + self.count) for start in range(0, len(self.views), self.count))
        return [Score.of(self.pictures[size], pictures[size]).wrong_pixels for size in sizes]
