"""Default bakes against the standard method, in Godot: wrong pixels, texture memory and frame times."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import engines
import godot_views
import numpy as np
from octaview.atlas.quality import DEFAULT_QUALITY, QUALITIES
from octaview.core.impostor.scores import Picture
from octaview.formats.impostor.sidecar import read_sidecar
from PIL import Image

from .kept_bakes import YARDSTICK, KeptBakes, digest
from .processes import heading, in_blender, row
from .scoring import References

_ROUNDS = 2  # of timing each kind in turn. The quickest counts, since other work only adds time.
_SHOWN_DIRECTIONS = slice(1, None, 4)


def forest_shot(radius: float) -> dict[str, Any]:
    """5,000 copies of a scene, timed."""
    places = [
        [[r * math.cos(n * 2.4), 0, r * math.sin(n * 2.4)], [0, n, 0], [1, 1, 1]]
        for n in range(5000)
        for r in [radius * math.sqrt(n)]
    ]
    camera = {"eye": [0, 24 * radius, 95 * radius], "target": [0, 0, 10 * radius], "size": [960, 540]}
    return {**camera, "sun": [-1, 1, 1], "places": places, "instanced": True, "frames": 2}


@dataclass(frozen=True)
class Comparison:
    bakes: KeptBakes
    levels: Sequence[str]
    method: str  # Godot's
    pictures: Path | None

    @property
    def kinds(self) -> list[str]:
        return [YARDSTICK, *self.levels]

    def quality(self, assets: Sequence[Path]) -> None:
        sizes = "at the switch, a half and a quarter"
        heading(
            "Asset",
            "Level",
            f"Wrong pixels {sizes}",
            "Of the yardstick's",
            "`check` says",
            "MiB",
            "Reads",
            "Bake",
        )
        shares = np.array([self._quality_of(asset) for asset in assets])
        for title, summary in (("Mean", shares.mean(0)), ("Worst", shares.max(0))):
            for level, by_size in zip(self.levels, summary, strict=True):
                row(title, level, "", listed(by_size, ".2f"), "", "", "", "")

    def times(self, assets: Sequence[Path]) -> None:
        """On uncompressed copies: a software driver decodes blocks slowly, where a graphics card gains.

        One bake serves all levels, since what it was fitted to does not change their work.
        """
        heading("5,000 of", *self.kinds)
        shares, baked = [], (YARDSTICK, DEFAULT_QUALITY)
        for asset in assets:
            for kind in baked:
                self.bakes.bake(asset, kind)
            forest = forest_shot(read_sidecar(self.bakes.sidecar(asset, YARDSTICK)).radius)
            theirs, scene = self.bakes.imported(asset, baked, "uncompressed")
            shots = [
                {**forest, "scene": theirs},
                *({**forest, "scene": scene, "quality": QUALITIES[level].number} for level in self.levels),
            ]
            pictures, times = engines.godot_shots(self.bakes.project, shots * _ROUNDS, self.method)
            self._save(f"{asset.stem}_forests", np.vstack(pictures[: len(shots)]))
            yardstick, *ours = np.reshape(times, (_ROUNDS, -1)).min(0)
            shares.append(np.divide(ours, yardstick))
            row(
                asset.stem,
                f"{yardstick:.0f} ms",
                *(f"{each:.0f} ms, {each / yardstick:.2f}" for each in ours),
            )
        row("Mean", "", *(f"{share:.2f}" for share in np.mean(shares, axis=0)))

    def _quality_of(self, asset: Path) -> np.ndarray:
        """Prints its rows. Gives shares of the yardstick's wrong pixels, by level and size."""
        bakes = self.bakes
        seconds = [bakes.bake(asset, kind) for kind in self.kinds]
        references = References(*bakes.references(asset))
        scenes = bakes.imported(asset, self.kinds, "unlit")
        drawn = godot_views.draw(bakes.project, scenes, references.views, self.method)
        wrong = np.array([references.wrong_pixels(each.pictures) for each in drawn])
        shares = wrong[1:] / wrong[0]
        row(
            asset.stem,
            YARDSTICK,
            listed(wrong[0], ".1%"),
            "",
            "",
            f"{drawn[0].mebibytes:.1f}",
            "",
            f"{seconds[0]:.0f} s",
        )
        for index, level in enumerate(self.levels, 1):
            row(
                asset.stem,
                level,
                listed(wrong[index], ".1%"),
                listed(shares[index - 1], ".2f"),
                listed(self._checked(asset, level), ".1%"),
                f"{drawn[index].mebibytes:.1f}",
                read_sidecar(bakes.sidecar(asset, level)).reads(level),
                f"{seconds[index]:.0f} s",
            )
        rows = [references.pictures, *(each.pictures for each in drawn)]
        self._save(asset.stem, np.vstack([side_by_side(each[: references.count]) for each in rows]))
        return shares

    def _checked(self, asset: Path, level: str) -> list[float]:
        sidecar, files = self.bakes.sidecar(asset, level), self.bakes.references(asset)
        printed = self.bakes.once(
            f"check {asset.stem} {level}",
            digest([sidecar, *files]) + self.bakes.code,
            lambda: in_blender("checked.py", sidecar, level, *files).results,
        )
        return list(map(float, printed))

    def _save(self, name: str, pixels: np.ndarray) -> None:
        if self.pictures:
            Image.fromarray(pixels).save(self.pictures / f"{name}.png")


def side_by_side(pictures: Sequence[Picture]) -> np.ndarray:
    return np.hstack([picture.colour for picture in pictures[_SHOWN_DIRECTIONS]])


def listed(values: Sequence[float], style: str) -> str:
    return ", ".join(format(value, style) for value in values)
