"""Divide a sheet into regions, and move as few as possible of those that it has."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..atlas.sheet import Region, Sheet
from ..settings.bake import LARGEST_FITTED_SIZE

# Of its share, the least and the most that an asset gets among regions that stay. Halving one will then do.
_LEAST, _MOST = 0.45, 2
_SMALLEST_SPARE = 0.25  # of a hole
_MOST_TRIES = 8  # for each region that has to give way
_SPARE = ""  # no asset has this name


@dataclass(frozen=True)
class Division:
    sheet: Sheet
    shares: Mapping[str, float]  # the area that each asset should have
    holds: Callable[[Region], bool]  # whether an impostor fits in at all
    earlier: Mapping[str, Region]

    def regions(self, kept: Collection[str], fixed: Collection[str]) -> dict[str, Region] | None:
        """Those that are `kept` stay where they were unless the room is needed, and the `fixed` always do."""
        staying = {name: self.earlier[name] for name in (*kept, *fixed)}
        regions, worst = self._around(staying)
        while worst < 1 and (movable := [name for name in staying if name not in fixed]):
            tries = [
                {name: region for name, region in staying.items() if name != leaving}
                for leaving in self._likeliest(movable, staying)
            ]
            staying = max(tries, key=lambda each: self._around(each)[1])
            regions, worst = self._around(staying)
        return regions if worst else None

    def _likeliest(self, movable: Sequence[str], staying: Mapping[str, Region]) -> list[str]:
        """Those that can give the most, with the holes beside them."""
        holes = _holes(self.sheet.whole, staying.values())

        def gain(name: str) -> float:
            beside = sum(hole.area for hole in holes if hole.overlaps(staying[name], margin=1))
            return staying[name].area + beside - _LEAST * self.shares[name]

        return sorted(movable, key=gain, reverse=True)[:_MOST_TRIES]

    def _around(self, staying: Mapping[str, Region]) -> tuple[dict[str, Region], float]:
        """All regions, and how the worst-off of the new ones fares: 1 is enough, and 0 is no room."""
        wanting = sorted(self.shares.keys() - staying.keys(), key=lambda name: (-self.shares[name], name))
        holes = _holes(self.sheet.whole, staying.values())
        claims: dict[Region, dict[str, float]] = {hole: {} for hole in holes}
        for name in wanting if holes else ():
            claim = min(_MOST * self.shares[name], LARGEST_FITTED_SIZE**2)
            claims[max(holes, key=lambda h: h.area / (claim + sum(claims[h].values())))][name] = claim
        regions = dict(staying)
        for hole, wanted in claims.items():
            spare = hole.area - sum(wanted.values())
            wanted |= {_SPARE: spare} if spare > _SMALLEST_SPARE * hole.area else {}
            regions |= _split(hole, sorted(wanted.items(), key=lambda each: -each[1]), self.sheet.tile)
        regions.pop(_SPARE, None)
        return regions, min((self._satisfaction(name, regions.get(name)) for name in wanting), default=1)

    def _satisfaction(self, name: str, region: Region | None) -> float:
        if not (region and self.holds(region)):
            return 0
        enough = _LEAST * min(self.shares[name], LARGEST_FITTED_SIZE**2)
        return region.area / min(enough, self.earlier[name].area if name in self.earlier else enough)


def _split(region: Region, claims: Sequence[tuple[str, float]], tile: Sequence[int]) -> dict[str, Region]:
    """In proportion, by cuts across the longer side. A claim for which no tile is left gets nothing."""
    if region.height > region.width:
        return {name: _turned(each) for name, each in _cut(_turned(region), claims, tile[::-1]).items()}
    return _cut(region, claims, tile)


def _cut(region: Region, claims: Sequence[tuple[str, float]], tile: Sequence[int]) -> dict[str, Region]:
    if len(claims) < 2 or region.width < 2 * tile[0]:
        return {name: region for name, _ in claims[:1]}
    *sums, total = accumulate(area for _, area in claims)
    count, first = min(enumerate(sums, 1), key=lambda each: abs(each[1] - total / 2))
    tiles = region.width // tile[0]
    width = tile[0] * min(max(round(tiles * first / total), 1), tiles - 1)
    rest = region._replace(left=region.left + width, width=region.width - width)
    return _split(region._replace(width=width), claims[:count], tile) | _split(rest, claims[count:], tile)


def _holes(whole: Region, taken: Iterable[Region]) -> list[Region]:
    """What is free, as rectangles: cut along rows or along columns, whichever leaves larger ones."""
    taken = list(taken)
    by_columns = list(map(_turned, _holes_by_rows(_turned(whole), list(map(_turned, taken)))))
    return max(_holes_by_rows(whole, taken), by_columns, key=lambda holes: sum(h.area**2 for h in holes))


def _holes_by_rows(whole: Region, taken: Sequence[Region]) -> list[Region]:
    taken = sorted(taken)
    edges = sorted({whole.top, whole.bottom, *(edge for each in taken for edge in (each.top, each.bottom))})
    tops: dict[tuple[int, int, int], int] = {}  # of each hole, by its left, right and bottom
    for top, bottom in pairwise(edges):
        crossing = (each for each in taken if each.top <= top < each.bottom)
        sides = [whole.left, *(side for each in crossing for side in (each.left, each.right)), whole.right]
        for left, right in zip(sides[::2], sides[1::2], strict=True):
            if left < right:
                tops[left, right, bottom] = tops.pop((left, right, top), top)
    return [Region(left, top, right - left, bottom - top) for (left, right, bottom), top in tops.items()]


def _turned(region: Region) -> Region:
    return Region(region.top, region.left, region.height, region.width)
