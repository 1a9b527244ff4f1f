"""What a target is given to work from."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..atlas.card import SQUARE_CARD
from ..atlas.maps import LIT, SAMPLED_MAPS
from ..atlas.quality import QUALITIES, Quality
from ..formats.impostor.sidecar import Sidecar
from .templates import template


class Asset(NamedTuple):
    name: str  # safe as a file name, but otherwise the user's own text
    sidecar: Sidecar  # as it is shipped, with every default filled in
    mesh: Path | None = None  # the source as a .glb file, with its pivot at the origin


@dataclass(frozen=True)
class Package:
    name: str  # as an asset's, and that of the only one where there are no more
    assets: Sequence[Asset]  # they share the maps
    quality: Quality
    maps: Path  # the folder that holds the baked maps
    folder: Path  # the target's own
    pixels: Callable[[str], np.ndarray]  # a map by its name: (height, width, 4) of uint8
    published: Path  # where `folder` will go, and where the last export is

    @property
    def sidecar(self) -> Sidecar:
        """The first asset's."""
        return self.assets[0].sidecar

    @property
    def card(self) -> list[list[float]]:
        return self.sidecar.card or SQUARE_CARD

    @property
    def quality_number(self) -> int:
        return QUALITIES[self.quality].number

    @property
    def sampled_maps(self) -> dict[str, str]:
        """The file of each map that the shader reads."""
        maps = (each for asset in self.assets for each in asset.sidecar.maps.items())
        return {name: file for name, file in maps if name in SAMPLED_MAPS}

    def copy_maps(self) -> None:
        for file in self.sampled_maps.values():
            shutil.copyfile(self.maps / file, self.folder / file)

    def copy_lit_map(self, file: str = "") -> list[str]:
        """For the user's own shaders, where it was asked for. Gives the copy's name, if there is one."""
        if not (baked := self.sidecar.maps.get(LIT.name)):
            return []
        shutil.copyfile(self.maps / baked, self.folder / (file or baked))
        return [file or baked]

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode(errors="replace"))

    def write_licence(self) -> None:
        self.write("LICENSE.txt", template(__package__, "LICENSE.txt"))
