"""What the settings ask of a fitted atlas, for a model of some size."""

from ...atlas.sheet import Room
from ...core.impostor import planning
from ...core.impostor.hull import Hull
from ...settings.bake import LARGEST_FITTED_SIZE, BakeSettings


def plan_for(
    hull: Hull, settings: BakeSettings, unit_scale: float, room: Room | None = None
) -> planning.Plan:
    layout, has_grid = settings.fitted_layout, settings.keeps_grid
    if room:
        return planning.plan_atlas(hull, planning.Wishes.within(room, layout, settings.quality, has_grid))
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
    spends_all = settings.is_sized or bool(settings.memory)
    return planning.plan_atlas(hull, planning.Wishes(layout, settings.quality, has_grid, area, spends_all))
