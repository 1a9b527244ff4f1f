"""What a bake of the selection would do, quickly enough for every redraw."""

from typing import NamedTuple, Protocol

import numpy as np
from bpy.types import ViewLayer

from ...atlas.layout import LAYOUTS, AtlasLayout, Layout
from ...blender.bake.forecast import Forecast, forecast
from ...blender.bake.selection import with_members
from ...blender.typed import present
from ...core.impostor.directions import cell_directions
from ...settings.bake import BakeSettings, RendererName

_CIRCLE = np.linspace(0, 2 * np.pi, 65).repeat(2)[1:-1]
_SPOKE_END = 1.07  # in radii
# Of one selection, by the session_uid of its objects.
_known: dict[tuple[int, ...], Forecast] = {}


class LayoutChoices(Protocol):
    """Those fields of BakeSettings as a panel holds them, where they need not go together yet."""

    layout: Layout
    grid: int
    size: int
    views: int
    elevation: float
    auto: bool


class BakeEstimate(NamedTuple):
    megabytes: float  # the most, where the settings are found by trial
    renderer: RendererName
    needs_cycles: str  # the reason, if there is one


class PreviewLines(NamedTuple):
    """Points in the world, two for each line."""

    bounds: list[list[float]]  # three circles around the bounding sphere
    spokes: list[list[float]]  # one for each view direction. Not every GPU draws points of a chosen size.


def estimate(layer: ViewLayer, settings: BakeSettings) -> BakeEstimate:
    expected = _forecast(layer)
    budget = settings.memory if settings.auto else 0
    automatic: RendererName = "cycles" if expected.needs_cycles else "raster"
    return BakeEstimate(
        budget or settings.megabytes(emission=expected.emits),
        automatic if settings.renderer == "auto" else settings.renderer,
        expected.needs_cycles,
    )


def cell_settings(choices: LayoutChoices) -> list[str]:
    """The names of the settings that say where the cells of this layout look from."""
    if not LAYOUTS[choices.layout].is_octahedral:
        return ["views", "elevation"]
    return [] if choices.auto else ["grid"]


def preview_lines(layer: ViewLayer, choices: LayoutChoices) -> PreviewLines | None:
    """None where no geometry is selected."""
    hull = _forecast(layer).hull
    if hull is None:
        return None
    flat = np.column_stack([np.cos(_CIRCLE), np.sin(_CIRCLE), 0 * _CIRCLE])
    circles = np.concatenate([np.roll(flat, turn, axis=1) for turn in range(3)])
    directions = cell_directions(
        AtlasLayout.from_settings(
            choices.layout, choices.grid, choices.size, choices.views, choices.elevation
        )
    )
    spokes = (directions[:, None] * np.array([[1.0], [_SPOKE_END]])).reshape(-1, 3)
    return PreviewLines(*((hull.center + hull.radius * points).tolist() for points in (circles, spokes)))


def forget_forecast() -> None:
    """Call this whenever the scene changes."""
    _known.clear()


def _forecast(layer: ViewLayer) -> Forecast:
    selected = list(layer.objects.selected)
    key = tuple(obj.session_uid for obj in selected)
    if key not in _known:
        _known.clear()
        _known[key] = forecast(present(layer.depsgraph), with_members(layer, selected))
    return _known[key]
