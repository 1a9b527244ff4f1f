"""What the settings ask of a fitted atlas, for a model of some size."""

from dataclasses import replace

from ...core.impostor import planning
from ...core.impostor.hull import Hull
from ...settings.bake import LARGEST_FITTED_SIZE, BakeSettings


def plan_for(hull: Hull, settings: BakeSettings, unit_scale: float) -> planning.Plan:
    """A given grid or size keeps the switch where a plain atlas would have it."""
    layout = settings.atlas_layout
    has_grid = settings.grid is not None and not settings.auto
    is_sized = settings.size is not None and not settings.auto
    if not (has_grid or is_sized):
        layout = replace(layout, size=layout.grid * settings.on_screen)
    if settings.memory:
        area = min(planning.area_for(settings.memory), LARGEST_FITTED_SIZE**2)
    elif settings.size:
        area = planning.area_within(settings.size**2)
    else:
        is_usual = not has_grid and settings.on_screen == BakeSettings.on_screen
        area = (
            planning.usual_area(2 * hull.radius * unit_scale, settings.quality)
            if is_usual
            else planning.USUAL_AREA
        )
    spends_all = is_sized or bool(settings.memory)
    return planning.plan_atlas(hull, planning.Wishes(layout, settings.quality, has_grid, area, spends_all))
