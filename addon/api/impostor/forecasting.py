"""What a bake of the selection would do, quickly enough for every redraw."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from bpy.types import ViewLayer

from ...atlas import clips
from ...atlas.layout import AtlasLayout
from ...blender.bake.forecast import Forecast, forecast
from ...blender.bake.selection import with_members
from ...blender.scene.cameras import unit_scale
from ...blender.typed import present
from ...core.impostor.directions import cell_directions
from ...core.impostor.planning import USUAL_MEBIBYTES
from ...settings.bake import BakeSettings, RendererName
from .sizing import plan_for

_CIRCLE = np.linspace(0, 2 * np.pi, 65).repeat(2)[1:-1]
_SPOKE_END = 1.07  # in radii
# Of one selection, by the session_uid of its objects.
_known: dict[tuple[int, ...], Forecast] = {}
_plan = lru_cache(maxsize=1)(plan_for)


class BakeEstimate(NamedTuple):
    layout: AtlasLayout | None  # none where it is found by trial, or nothing is selected to size a fit to
    is_limit: bool  # whether the memory may come out smaller
    megabytes: float
    renderer: RendererName
    needs_cycles: str  # the reason, if there is one


class PreviewLines(NamedTuple):
    """Points in the world, two for each line."""

    bounds: list[list[float]]  # three circles around the bounding sphere
    spokes: list[list[float]]  # one for each view direction. Not every GPU draws points of a chosen size.


def estimate(layer: ViewLayer, settings: BakeSettings) -> BakeEstimate:
    expected = _forecast(layer)
    automatic: RendererName = "cycles" if expected.needs_cycles else "raster"
    renderer = automatic if settings.renderer == "auto" else settings.renderer
    if settings.moves:
        return BakeEstimate(
            None, True, settings.memory or clips.USUAL_MEBIBYTES, renderer, expected.needs_cycles
        )
    if settings.fits:
        plan = expected.hull and _plan(
            expected.hull, settings, unit_scale(present(present(layer.depsgraph).scene))
        )
        megabytes = 2 * plan.packed.mebibytes if plan else settings.memory or USUAL_MEBIBYTES
        return BakeEstimate(
            plan.layout if plan else None, not plan, megabytes, renderer, expected.needs_cycles
        )
    megabytes = (settings.memory if settings.auto else 0) or settings.megabytes(emission=expected.emits)
    layout = None if settings.auto else settings.atlas_layout
    return BakeEstimate(layout, settings.auto, megabytes, renderer, expected.needs_cycles)


def preview_lines(layer: ViewLayer, settings: BakeSettings) -> PreviewLines | None:
    """None where no geometry is selected."""
    hull = _forecast(layer).hull
    if hull is None:
        return None
    flat = np.column_stack([np.cos(_CIRCLE), np.sin(_CIRCLE), 0 * _CIRCLE])
    circles = np.concatenate([np.roll(flat, turn, axis=1) for turn in range(3)])
    directions = cell_directions(estimate(layer, settings).layout or settings.atlas_layout)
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
