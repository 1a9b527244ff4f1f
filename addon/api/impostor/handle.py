"""A baked impostor on disk."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from ...atlas.clips import in_words
from ...atlas.quality import DEFAULT_QUALITY, Quality
from ...blender.impostor.map_images import read_map
from ...core.impostor.proxies import polygon_area
from ...errors import OctaviewError, listed, nearest_hint
from ...files.names import name_of
from ...formats.impostor.set_sidecar import SetSidecar, member_path, read_index, read_set
from ...formats.impostor.sidecar import Sidecar, read_sidecar
from ...targets.threejs import VIEWER


@dataclass(frozen=True)
class Impostor:
    path: Path  # of the sidecar
    sidecar: Sidecar
    reason: str = ""  # why `auto` took Cycles
    notes: tuple[str, ...] = ()  # what the bake left out or stood in for, as sentences
    read_file: Callable[[Path], np.ndarray] = field(default=read_map, repr=False, compare=False)

    @classmethod
    def open(cls, path: "Baked | str | Path", asset: str | None = None) -> "Impostor":
        """From its sidecar, or from its set's and its name there. One that is open already is given back."""
        found = open_baked(path)
        if isinstance(found, Impostor) and asset in (None, found.name):
            return found
        return ImpostorSet.open(found).impostor(asset)

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def quality(self) -> Quality:
        """The level that it is drawn at, unless another is asked for."""
        return self.sidecar.fitted_to or DEFAULT_QUALITY

    @property
    def summary(self) -> str:
        how = f"baked with {self.sidecar.renderer}" + (self.reason and f", because {self.reason}")
        layout, memory = self.sidecar.atlas_layout, f"in {self.sidecar.mebibytes:.3g} MiB"
        cells = layout.cells_in_words(" x ", " frames")
        if self.sidecar.fitted_to:
            how += f", and fitted to '{self.quality}': {cells} {memory}"
        if self.sidecar.clips:
            how += (
                f": {in_words(self.sidecar.clips)}, from {cells} of {layout.cell_texels:.0f} pixels, {memory}"
            )
        return ". ".join([how, " ".join(self.notes)] if self.notes else [how])

    @property
    def overdraw_saved(self) -> float:
        """The share of a square card that the cut-out card leaves undrawn."""
        return 1 - polygon_area(np.array(self.sidecar.card)) / 4 if self.sidecar.card else 0.0

    def map_path(self, name: str) -> Path:
        return self.path.parent / self.sidecar.maps[name]

    def read_maps(self, *names: str) -> dict[str, np.ndarray]:
        """Each as (height, width, 4) of uint8, top row first."""
        images = {name: self.read_file(self.map_path(name)) for name in names}
        for name, image in images.items():
            width, height = self.sidecar.map_size(name)
            if image.shape[:2] != (height, width):
                raise OctaviewError(
                    f"The map '{self.map_path(name)}' is not {width} x {height} pixels. Bake again."
                )
        return images

    def pixels(self, name: str) -> np.ndarray:
        return self.read_maps(name)[name]


@dataclass(frozen=True)
class ImpostorSet:
    """Impostors in one folder that share their maps."""

    path: Path  # of the set's own sidecar
    sidecar: SetSidecar
    notes: tuple[str, ...] = ()  # of an export

    @classmethod
    def open(cls, path: "Baked | str | Path") -> "ImpostorSet":
        """From its sidecar, or from that of one of its impostors."""
        found = open_baked(path)
        if isinstance(found, ImpostorSet):
            return found
        if not found.sidecar.shared:
            raise OctaviewError(f"'{found.path}' is of one impostor, and not of a set.")
        path = member_path(found.path, found.sidecar.shared)
        return cls(path, read_set(path))

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def impostors(self) -> list[Impostor]:
        return [self.impostor(name) for name in self.sidecar.assets]

    def impostors_read_once(self) -> list[Impostor]:
        """For one pass over them all: each shared map is read once, and held for as long as they are."""
        read_file = cache(read_map)
        return [replace(impostor, read_file=read_file) for impostor in self.impostors]

    @property
    def quality(self) -> Quality:
        return self.impostor(self.sidecar.assets[0]).quality

    def impostor(self, name: str | None) -> Impostor:
        """The only one needs no name."""
        names = self.sidecar.assets
        if name is None and len(names) > 1:
            raise OctaviewError(f"'{self.path}' is of a set. Name one of its assets: {listed(names)}.")
        if name is not None and name not in names:
            raise OctaviewError(f"The set '{self.path}' has no asset '{name}'. {nearest_hint(name, names)}")
        path = member_path(self.path, name or names[0])
        return Impostor(path, read_sidecar(path))


Baked = Impostor | ImpostorSet


def open_baked(path: Baked | str | Path) -> Baked:
    """Whichever the sidecar is of."""
    if isinstance(path, Baked):
        return path
    found, path = read_index(Path(path)), Path(path).absolute()
    return ImpostorSet(path, found) if isinstance(found, SetSidecar) else Impostor(path, found)


def viewer_path(sidecar: Path) -> Path:
    """The page that shows an impostor in a browser. It exists once the target `threejs` is written."""
    return sidecar.parent / "threejs" / VIEWER
