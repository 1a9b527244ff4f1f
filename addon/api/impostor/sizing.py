"""What the settings ask of a packed atlas, for a model of some size."""

import math

from ...atlas.clips import USUAL_MEBIBYTES
from ...atlas.maps import ALBEDO
from ...atlas.packed import held_mebibytes, is_within
from ...atlas.sheet import PoseSheet, Room, Sheet, possible_sizes
from ...core.impostor import planning
from ...core.impostor.hull import Hull
from ...errors import UsageError
from ...settings.bake import LARGEST_FITTED_SIZE, BakeSettings

_FEWEST_POSE_PIXELS = 32  # across a cell, unless fewer are asked for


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


def pose_sheet(settings: BakeSettings, poses: int) -> PoseSheet:
    """The largest that is of use, within the budget. What cannot fit is refused."""
    layout, cells, budget = settings.fitted_layout, settings.fewest_cells, settings.memory or USUAL_MEBIBYTES
    sheets = (PoseSheet.of(Sheet(sizes, layout.mip_levels), poses) for sizes in possible_sizes(()))
    pixels = min(layout.cell_texels, _FEWEST_POSE_PIXELS)
    enough = [each for each in sheets if planning.has_room(each.room, cells, pixels)]
    within = [each for each in enough if is_within(each.sheet.mebibytes, budget)]
    if not within:
        remedy = f", or a 'memory' of {math.ceil(enough[0].sheet.mebibytes)}" if enough else ""
        raise UsageError(
            f"{budget:g} MiB cannot hold {poses:,} poses of {cells} frames. "
            f"Ask for fewer poses or a smaller grid{remedy}."
        )
    # No pose needs more than a still impostor takes.
    still = (
        2 * held_mebibytes({ALBEDO.name: [layout.size] * 2}) if settings.size else planning.USUAL_MEBIBYTES
    )
    useful = [each for each in within if settings.memory or is_within(each.sheet.mebibytes, poses * still)]
    return (useful or within[:1])[-1]
