"""What a target is given to work from."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..atlas.card import SQUARE_CARD
from ..atlas.maps import SAMPLED_MAPS
from ..atlas.quality import QUALITIES, Quality
from ..formats.impostor.sidecar import Sidecar
from .templates import template


@dataclass(frozen=True)
class Package:
    name: str  # safe as a file name, but otherwise the user's own text
    sidecar: Sidecar  # as it is shipped, with every default filled in
    quality: Quality
    maps: Path  # the folder that holds the baked maps
    folder: Path  # the target's own
    pixels: Callable[[str], np.ndarray]  # a map by its name: (height, width, 4) of uint8
    published: Path  # where `folder` will go, and where the last export is

    @property
    def card(self) -> list[list[float]]:
        return self.sidecar.card or SQUARE_CARD

    @property
    def quality_number(self) -> int:
        return QUALITIES[self.quality].number

    @property
    def sampled_maps(self) -> dict[str, str]:
        """The file of each map that the shader reads."""
        return {name: file for name, file in self.sidecar.maps.items() if name in SAMPLED_MAPS}

    def copy_maps(self) -> None:
        for file in self.sampled_maps.values():
            shutil.copyfile(self.maps / file, self.folder / file)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode(errors="replace"))

    def write_licence(self) -> None:
        self.write("LICENSE.txt", template(__package__, "LICENSE.txt"))
