"""Which sheet a set gets for its memory, and what share of that each asset should have."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import geometric_mean

from ..atlas.layout import FEWEST_FITTED_GRID, SMALLEST_CELL
from ..atlas.maps import ALBEDO
from ..atlas.packed import held_mebibytes, is_within
from ..atlas.sheet import Region, Sheet, possible_sizes
from ..errors import UsageError
from ..settings.bake import LARGEST_FITTED_SIZE, BakeSettings
from .regions import Division

_USUAL_MEBIBYTES = 8.0  # for one asset. It grows with the root of their number.
_LEAST_PIXELS = 16
_MOST_UNEVEN = 3.0  # times the usual need, and under it. One model in the wrong unit must not take all.


@dataclass(frozen=True)
class Budget:
    settings: BakeSettings
    count: int  # of assets

    def sheet(self, extras: Collection[str] = ()) -> Sheet:
        """The largest within the memory, with those maps besides albedo and normal."""
        sheets = list(self._sheets(extras))
        limit = self.settings.memory or self._usual
        within = [sheet for sheet in sheets if is_within(sheet.mebibytes, limit)] or sheets[:1]
        if not self._holds_all(within[-1]) or not is_within(within[-1].mebibytes, limit):
            larger = next(filter(self._holds_all, sheets[len(within) - 1 :]), None)
            if not larger:
                raise UsageError(f"No textures hold {self.count} such impostors. Make several sets of them.")
            if self.settings.memory:
                held = "1 impostor" if self.count == 1 else f"{self.count} impostors"
                raise self.settings.too_little_memory(held, larger.mebibytes)
            return larger
        return within[-1]

    def suits(self, earlier: Sheet, extras: Collection[str]) -> bool:
        """Whether a set can stay on the sheet that it has. The default memory may be off by half for that."""
        ratio = earlier.mebibytes / self.sheet(extras).mebibytes
        is_near = math.isclose(ratio, 1) if self.settings.memory else 0.5 <= round(ratio, 3) <= 2
        return is_near and set(extras) <= earlier.sizes.keys()

    def regions(
        self,
        sheet: Sheet,
        needs: Mapping[str, float],
        earlier: Mapping[str, Region] | None = None,
        kept: Collection[str] = (),
        fixed: Collection[str] = (),
    ) -> dict[str, Region] | None:
        """By need, or in equal parts where there is too little room for that."""

        def holds(region: Region) -> bool:
            across, down = (max(side, 0) // SMALLEST_CELL for side in sheet.room(region).inside)
            return across * down >= self.settings.fewest_cells

        for each in (needs, dict.fromkeys(needs, 1.0)):
            division = Division(sheet, self._shares(sheet, each), holds, earlier or {})
            if regions := division.regions(kept, fixed):
                return regions
        return None

    @property
    def _pixels(self) -> int:
        return max(round(self.settings.fitted_layout.cell_texels), SMALLEST_CELL)

    @property
    def _least_area(self) -> int:
        return self.settings.fewest_cells * min(self._pixels, _LEAST_PIXELS) ** 2

    @property
    def _usual(self) -> float:
        """Whoever gives the number of frames has said what each asset takes."""
        if self.settings.has_cell_count:
            return self.count * held_mebibytes(
                {ALBEDO.name: [2 * self.settings.fewest_cells, self._pixels**2]}
            )
        return _USUAL_MEBIBYTES * math.sqrt(self.count) * (self._pixels / BakeSettings.on_screen) ** 2

    def _sheets(self, extras: Collection[str]) -> Iterator[Sheet]:
        for sizes in possible_sizes(extras):
            area = math.prod(sizes[ALBEDO.name]) / self.count
            if area <= LARGEST_FITTED_SIZE**2:
                # With fewer mip levels, small regions get small tiles.
                pixels = min(self._pixels, int(2 * math.sqrt(area) / FEWEST_FITTED_GRID))
                yield Sheet(sizes, replace(self.settings.atlas_layout, grid=1, size=pixels).mip_levels)

    def _holds_all(self, sheet: Sheet) -> bool:
        needs = dict.fromkeys(map(str, range(self.count)), 1.0)
        return sheet.whole.area >= 2 * self.count * self._least_area and bool(self.regions(sheet, needs))

    def _shares(self, sheet: Sheet, needs: Mapping[str, float]) -> dict[str, float]:
        usual = geometric_mean(needs.values())
        bounded = {name: min(max(n / usual, 1 / _MOST_UNEVEN), _MOST_UNEVEN) for name, n in needs.items()}
        rest = max(sheet.whole.area - len(needs) * self._least_area, 0) / sum(bounded.values())
        return {name: self._least_area + rest * need for name, need in bounded.items()}
