"""The settings that could improve an impostor, and what each is expected to gain.

`scripts/benchmark_verdict` rebakes with them all, and shows whether the first one does help most.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...atlas.maps import ALBEDO
from ...atlas.packed import held_mebibytes
from ...atlas.quality import CHEAPEST_QUALITY
from ...settings.bake import LARGEST_FITTED_SIZE, PLAIN_GRID, PLAIN_SIZE, BakeSettings
from .findings import FEWEST_PIXELS, MOST_WRONG, Findings
from .sidecar import Sidecar

# The share of an error that is left after a remedy, at the same size on screen.
_AFTER_TWICE_THE_GRID = 0.35  # of the error between cells
_AFTER_TWICE_THE_TEXELS, _AFTER_MORE_SAMPLES, _AFTER_MORE_MEMORY = 0.93, 0.65, 0.85  # of that at the cells
# Of all of it. A fit gains most where it chooses the grid, and least where one cell has to do alone.
_AFTER_FREE_FIT, _AFTER_FIT, _AFTER_FIT_ALONE = 0.55, 0.72, 0.9
_AFTER_REFIT = 0.85  # of an atlas that was fitted to one cell alone, and is drawn with more
_MOST_GRID, _MOST_VIEWS = 32, 64  # that are advised
_NOISY_SAMPLES = 2
_TIMES_THE_MEMORY = 4  # which is what twice the grid or twice the texels take


class Remedy(NamedTuple):
    name: str
    settings: dict[str, Any]  # over those of the bake. None leaves one out.
    expected: float  # the share of wrong pixels that would be left
    mebibytes: float | None = None  # that it would take, where that changes and is no setting


def remedies(sidecar: Sidecar, found: Findings) -> list[Remedy]:
    """The most helpful first."""
    options = list(_for_packed(sidecar, found) if sidecar.packed else _for_plain(sidecar, found))
    if found.pixels >= FEWEST_PIXELS:  # or else only larger cells are of use
        options += _for_any(sidecar, found)
    return sorted(options, key=lambda each: each.expected)


def _for_any(sidecar: Sidecar, found: Findings) -> Iterator[Remedy]:
    if found.wrong_by_level:
        wrong, level = min((wrong, level) for level, wrong in found.wrong_by_level.items())
        wrong *= _AFTER_REFIT if sidecar.fitted_to == CHEAPEST_QUALITY else 1
        if wrong < found.wrong:
            yield Remedy("a more faithful quality level", {"quality": level}, wrong)
    if sidecar.samples and sidecar.samples <= _NOISY_SAMPLES:
        yield Remedy("more samples", {"samples": BakeSettings.samples}, _left(found, _AFTER_MORE_SAMPLES, 1))


def _for_plain(sidecar: Sidecar, found: Findings) -> Iterator[Remedy]:
    layout, is_coarse = sidecar.atlas_layout, found.pixels < FEWEST_PIXELS

    def resized(name: str, settings: dict[str, Any], texels: float, expected: float) -> Iterator[Remedy]:
        grid = BakeSettings(layout=layout.name, **settings).atlas_layout.grid if settings else layout.grid
        size = min(round(grid * texels), LARGEST_FITTED_SIZE)
        if size > layout.size:
            memory = sidecar.mebibytes * (size / layout.size) ** 2
            yield Remedy(name, {**settings, "size": size}, expected, memory)

    more, between = _more_cells(sidecar, found)
    if is_coarse:
        lacks_cells = more and found.wrong - found.wrong_at_cells > MOST_WRONG / 2
        name, settings = ("more and larger frames", more) if lacks_cells else ("larger frames", {})
        yield from resized(name, settings, BakeSettings.on_screen, 0)
        return
    if more:
        yield from resized("more frames", more, layout.cell_texels, _left(found, 1, between))
    yield from resized("larger frames", {}, 2 * layout.cell_texels, _left(found, _AFTER_TWICE_THE_TEXELS, 1))
    if not BakeSettings(alpha=sidecar.alpha, grid=2, size=layout.size).why_unfitted:
        if (layout.grid, layout.size) == (PLAIN_GRID, PLAIN_SIZE):
            left = _AFTER_FREE_FIT
        else:
            left = _AFTER_FIT_ALONE if sidecar.shipped_quality == CHEAPEST_QUALITY else _AFTER_FIT
        yield Remedy("a fit, which also takes less memory", {"fit": "on"}, left * found.wrong)


def _for_packed(sidecar: Sidecar, found: Findings) -> Iterator[Remedy]:
    """Left to itself, a packed atlas divides its memory between cells and texels."""
    layout, is_coarse = sidecar.atlas_layout, found.pixels < FEWEST_PIXELS
    pixels = BakeSettings.on_screen if is_coarse else round(layout.cell_texels)
    settings: dict[str, Any] = (
        {} if pixels == BakeSettings.on_screen == found.pixels else {"on_screen": pixels}
    )
    if layout.is_octahedral:
        between = _AFTER_TWICE_THE_GRID
    else:
        more, between = _more_cells(sidecar, found)
        settings |= more
    settings |= {"grid": None, "size": None}
    expected = _left(found, _AFTER_MORE_MEMORY, between)
    if "survey" in (sidecar.source or {}):  # of a set, or of a piece that does not know its set's budget
        yield Remedy("four times the memory for its set", settings, expected)
        return
    width, height = sidecar.map_size(ALBEDO.name)
    area = _TIMES_THE_MEMORY * width * height
    if not sidecar.clips:
        area = min(max(area, (PLAIN_GRID * pixels) ** 2), LARGEST_FITTED_SIZE**2)
    if area > width * height:
        # The other maps take as much as the albedo, whose area is a power of two. A budget is rounded up.
        memory = math.ceil(10 * 2 * held_mebibytes({ALBEDO.name: [1 << int(math.log2(area)), 1]})) / 10
        yield Remedy("more memory", {"memory": memory, **settings}, expected)


def _more_cells(sidecar: Sidecar, found: Findings) -> tuple[dict[str, int], float]:
    """The setting, doubled until it should do, and the share of the error between cells that it leaves."""
    layout, left = sidecar.atlas_layout, 1.0
    name, most = ("grid", _MOST_GRID) if layout.is_octahedral else ("views", _MOST_VIEWS)
    count, setting = getattr(layout, name), dict[str, int]()
    while 2 * count <= most and (not setting or (found.wrong - found.wrong_at_cells) * left > MOST_WRONG / 2):
        count, left = 2 * count, left * _AFTER_TWICE_THE_GRID
        setting = {name: count}
    return setting, left


def _left(found: Findings, at_cells: float, between: float) -> float:
    """The wrong pixels, if those shares of the error's two parts remain."""
    own = min(found.wrong_at_cells, found.wrong)
    return at_cells * own + between * (found.wrong - own)
