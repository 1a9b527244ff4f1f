"""A baked impostor on disk."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...atlas.quality import DEFAULT_QUALITY, Quality
from ...blender.impostor.map_images import read_map
from ...core.impostor.proxies import polygon_area
from ...errors import OctaviewError
from ...files.names import SIDECAR_SUFFIX
from ...formats.impostor.sidecar import Sidecar, read_sidecar
from ...targets.threejs import VIEWER


@dataclass(frozen=True)
class Impostor:
    path: Path  # of the sidecar
    sidecar: Sidecar
    reason: str = ""  # why `auto` took Cycles
    notes: tuple[str, ...] = ()  # what the bake left out or stood in for, as sentences

    @classmethod
    def open(cls, path: "Impostor | str | Path") -> "Impostor":
        """From its sidecar. One that is open already is given back."""
        if isinstance(path, Impostor):
            return path
        return cls(Path(path).absolute(), read_sidecar(Path(path)))

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SIDECAR_SUFFIX)

    @property
    def quality(self) -> Quality:
        """The level that it is drawn at, unless another is asked for."""
        return self.sidecar.fitted_to or DEFAULT_QUALITY

    @property
    def summary(self) -> str:
        how = f"baked with {self.sidecar.renderer}" + (self.reason and f", because {self.reason}")
        if self.sidecar.fitted_to:
            cells = self.sidecar.atlas_layout.cells_in_words(" x ", " frames")
            how += f", and fitted to '{self.quality}': {cells} in {self.sidecar.mebibytes:.3g} MiB"
        return ". ".join([how, " ".join(self.notes)] if self.notes else [how])

    @property
    def overdraw_saved(self) -> float:
        """The share of a square card that the cut-out card leaves undrawn."""
        return 1 - polygon_area(np.array(self.sidecar.card)) / 4 if self.sidecar.card else 0.0

    def map_path(self, name: str) -> Path:
        return self.path.parent / self.sidecar.maps[name]

    def read_maps(self, *names: str) -> dict[str, np.ndarray]:
        """Each as (height, width, 4) of uint8, top row first."""
        images = {name: read_map(self.map_path(name)) for name in names}
        for name, image in images.items():
            width, height = self.sidecar.map_size(name)
            if image.shape[:2] != (height, width):
                raise OctaviewError(
                    f"The map '{self.map_path(name)}' is not {width} x {height} pixels. Bake again."
                )
        return images


def viewer_path(sidecar: Path) -> Path:
    """The page that shows an impostor in a browser. It exists once the target `threejs` is written."""
    return sidecar.parent / "threejs" / VIEWER
