"""A set against the standard method with the same memory, in Godot: wrong pixels for each asset."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import godot_views
import numpy as np
from octaview.atlas.maps import SAMPLED_MAPS
from octaview.atlas.packed import WITH_MIP_LEVELS
from octaview.atlas.quality import DEFAULT_QUALITY
from octaview.files.names import name_of
from octaview.formats.impostor.set_sidecar import member_path, read_set
from octaview.formats.impostor.sidecar import read_sidecar

from .comparison import Comparison, listed, side_by_side
from .kept_bakes import yardstick_of
from .processes import heading, row
from .scoring import References

_SET = Path("meadow")
_STANDARDS = {"unlit": 4, "bc7": 1}  # the bytes of a texel, in each copy of the standard method
_GRIDS = (10, 12, 14, 16)  # that it is tried with
_SWITCH_LAYOUT = yardstick_of(4, 512)  # the least that has frames of the usual size


@dataclass(frozen=True)
class SharedComparison(Comparison):
    memory: float = 16

    def share(self, assets: Sequence[Path]) -> None:
        path = self.bakes.bake_set(_SET, assets, self.memory)
        members = [member_path(path, name) for name in read_set(path).assets]
        by_file = {os.path.realpath((read_sidecar(each).source or {})["file"]): each for each in members}
        heading("Asset", "Method", "Frames", "MiB", "Wrong pixels at the switch, a half and a quarter")
        held = [self._rows_of(asset, by_file[os.path.realpath(asset)], len(assets)) for asset in assets]
        print(f"\nGodot holds {max(held):.2f} MiB of the set.")

    def _rows_of(self, asset: Path, member: Path, count: int) -> float:
        """Gives the memory of the whole set."""
        bakes, sidecar = self.bakes, read_sidecar(member)
        bakes.bake(asset, _SWITCH_LAYOUT)
        references = References(*bakes.references(asset, _SWITCH_LAYOUT))
        # The standard method is not charged for a map of one colour either.
        maps = sum(kind in SAMPLED_MAPS for kind in sidecar.maps)
        texels = self.memory / count * 2**20 / WITH_MIP_LEVELS / maps
        sizes = {copy: int(math.sqrt(texels / each)) // 16 * 16 for copy, each in _STANDARDS.items()}
        grids = {copy: self._best_grid(asset, size, references) for copy, size in sizes.items()}
        scenes = [bakes.imported(asset, [yardstick_of(grids[c], sizes[c])], c)[0] for c in _STANDARDS]
        (shared,) = bakes.imported(_SET, [DEFAULT_QUALITY], "unlit")
        scenes.append(f"{shared.rpartition('/')[0]}/{name_of(member)}.tscn")
        *standards, ours = godot_views.draw(bakes.project, scenes, references.views, self.method)

        def report(method: str, grid: int, mebibytes: float, drawn: godot_views.Drawn) -> None:
            wrong = listed(references.wrong_pixels(drawn.pictures), ".1%")
            row(asset.stem, method, f"{grid} x {grid}", f"{mebibytes:.1f}", wrong)

        for copy, drawn in zip(_STANDARDS, standards, strict=True):
            method = f"Standard, {sizes[copy]} px" + ", BC7" * (copy == "bc7")
            report(method, grids[copy], drawn.mebibytes * maps / max(maps, 3), drawn)
        report("Set", sidecar.grid, sidecar.mebibytes, ours)
        rows = [references.pictures, *(each.pictures for each in (*standards, ours))]
        self._save(asset.stem, np.vstack([side_by_side(each[: references.count]) for each in rows]))
        return ours.mebibytes

    def _best_grid(self, asset: Path, size: int, references: References) -> int:
        """At the switch, before compression, which takes long."""
        kinds = [yardstick_of(grid, size) for grid in _GRIDS]
        for kind in kinds:
            self.bakes.bake(asset, kind)
        scenes = self.bakes.imported(asset, kinds, "unlit")

        def measure() -> list[float]:
            drawn = godot_views.draw(self.bakes.project, scenes, references.views, self.method)
            return [references.wrong_pixels(each.pictures)[0] for each in drawn]

        wrong = self.bakes.once(f"grids {asset.stem} {size}", repr((kinds, self.method)), measure)
        return _GRIDS[int(np.argmin(wrong))]
