"""What a target is given to work from, and what every engine's wrapper has in common."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from ..atlas.maps import SAMPLED_MAPS
from ..atlas.quality import QUALITIES, Quality
from ..formats.impostor.sidecar import Sidecar
from ..shader import source as shader

_MIP_LEVELS = 8


@dataclass(frozen=True)
class Package:
    name: str  # safe as a file name, but otherwise the user's own text
    sidecar: Sidecar  # as it is shipped, with every default filled in
    quality: Quality
    maps: Path  # the folder that holds the baked maps
    folder: Path  # the target's own
    pixels: Callable[[str], np.ndarray]  # a map by its kind: (size, size, 4) of uint8
    published: Path  # where `folder` will go, and where the last export is

    @property
    def card(self) -> list[list[float]]:
        assert self.sidecar.card
        return self.sidecar.card

    @property
    def quality_number(self) -> int:
        return QUALITIES[self.quality].number

    @property
    def sampled_maps(self) -> dict[str, str]:
        """File names by kind, of the maps that the shader reads."""
        return {kind: file for kind, file in self.sidecar.maps.items() if kind in SAMPLED_MAPS}

    def copy_maps(self) -> None:
        for file in self.sampled_maps.values():
            shutil.copyfile(self.maps / file, self.folder / file)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode(errors="replace"))

    def write_licence(self) -> None:
        self.write("LICENSE.txt", resource(__package__, "LICENSE.txt"))

    def constants(self) -> dict[str, float | list[float]]:
        """What the shared source expects of a wrapper, lookups aside. A list is a vec2 or a vec4."""
        cutoffs = self.sidecar.alpha_cutoffs[:_MIP_LEVELS]
        padded = [*cutoffs, *[0.0] * (_MIP_LEVELS - len(cutoffs))]
        return {
            **shader.constants(self.sidecar),
            "OV_LAST_MIP": len(cutoffs) - 1.0,
            "OV_CUTOFFS_LOW": padded[:4],
            "OV_CUTOFFS_HIGH": padded[4:],
            **{f"OV_CORNER_{index}": corner for index, corner in enumerate(self.card)},
        }

    def lookups(self, read: Callable[[str], str], *, every_map: bool = False) -> str:
        """The wrapper's five functions. `read(kind)` is GLSL for that map's vec4 at `uv` and `lod`."""
        values = {
            kind: read(kind) if every_map or kind in self.sidecar.maps else "vec4(0.0, 0.0, 0.0, 0.0)"
            for kind in SAMPLED_MAPS
        }
        return "".join(
            f"OvTexel ov_{kind}(vec2 uv, float lod) {{\n  vec4 value = {value};\n  OvTexel texel;\n"
            "  texel.rgb = value.rgb;\n  texel.a = value.a;\n  return texel;\n}\n\n"
            for kind, value in values.items()
        )


def engine_source(lookups: str) -> str:
    """The sampling and the card, as GLSL."""
    return shader.with_lookups(lookups) + shader.card_source()


def resource(package: str, name: str, /, **values: Any) -> str:
    """A text file that lies in a package, with any values put in for its $names."""
    text = files(package).joinpath(name).read_text(encoding="utf-8")
    return Template(text).substitute(values) if values else text
