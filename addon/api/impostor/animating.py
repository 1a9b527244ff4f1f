"""From a model's motions to the maps of an animated impostor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.clips import MOST_CLIPS, usual_poses
from ...atlas.maps import COVERAGE, DEPTH, PREVIEW
from ...blender.bake.extras import ExtrasFinder
from ...blender.bake.filling import bake_atlas
from ...blender.bake.motion.poses import MotionReader, Pose
from ...blender.bake.raster.renderer import Kept
from ...blender.scratch import Scratch
from ...core.impostor import planning
from ...core.impostor.cutoffs import packed_cutoffs
from ...core.impostor.figures import common_hull, placed
from ...core.impostor.pose_sheet import PoseMaps
from ...core.impostor.preview import preview_of
from ...errors import OctaviewError, listed
from ...formats.impostor.sidecar import Sidecar
from ...settings.bake import BakeSettings
from ...settings.motion import MotionSettings
from ...steps import Progress, Steps
from .atlas_baking import BakedMaps, described
from .posing import Performance, read_performance
from .sizing import pose_sheet


class _BakedPose(NamedTuple):
    sidecar: Sidecar
    reason: str
    preview: np.ndarray


def motion_reader(
    scratch: Scratch,
    objects: Sequence[Object],
    root: Object | None,
    extras: ExtrasFinder,
    settings: MotionSettings,
) -> MotionReader:
    reader = MotionReader(scratch, objects, root, extras, settings, usual_poses)
    if len(reader.chosen) > MOST_CLIPS:
        names = listed((repr(clip.name) for clip in reader.chosen if clip), 60)
        raise OctaviewError(f"An impostor plays {MOST_CLIPS} actions at most. Choose among {names}.")
    return reader


def read_animation(reader: MotionReader, settings: BakeSettings) -> Steps[Performance]:
    pose_sheet(settings, reader.fewest_poses)  # which refuses what cannot fit
    return read_performance(reader, allow_missing=settings.missing_textures)


def bake_poses(performance: Performance, settings: BakeSettings, unit_scale: float) -> Steps[BakedMaps]:
    """Each pose is baked as a plain atlas around the hull of them all, and packed into its region."""
    sheet, hull = pose_sheet(settings, len(performance.poses)), common_hull(performance.figures)
    wishes = planning.Wishes.within(sheet.room, settings.fitted_layout, settings.quality, settings.keeps_grid)
    plan = planning.plan_atlas(hull, wishes)
    plain = replace(settings, grid=max(plan.layout.grid, 2), size=plan.layout.size)
    maps, kept = PoseMaps(sheet, plan.layout, plan.packed), Kept()
    first: _BakedPose | None = None  # in which anything shows

    def bake(number: int, pose: Pose) -> Steps[None]:
        nonlocal first
        pose.subject.hull = placed(hull, pose.pivot)
        baked = yield from bake_atlas(pose.subject, plain, kept=kept, may_be_empty=True)
        flatness = baked.atlas.flatness
        images, strength = baked.atlas.finish(baked.cells, "coverage")
        del images[DEPTH.name]
        maps.add(number, images, strength)
        if not (first and first.preview[..., 3].any()):
            sidecar = replace(described(baked, pose.subject, plain), flatness=flatness)
            first = _BakedPose(sidecar, baked.reason, preview_of(images, plan.layout))

    yield from performance.each("Rendering poses", bake)
    yield Progress("Packing", 0, 1)
    if not (first and (covered := maps.covered_share)):
        raise OctaviewError("Nothing shows in any pose: it is fully transparent, or has no area.")
    (sidecar, reason, preview), (images, packed, strength) = first, maps.finish()
    images[PREVIEW.name] = preview
    sidecar = replace(
        sidecar,
        pivot=performance.poses[0].subject.pivot.tolist(),
        center=hull.center.tolist(),
        packed=replace(packed, sizes={**packed.sizes, PREVIEW.name: list(preview.shape[:2])}),
        clips=performance.clips,
        unit_scale=unit_scale,
        alpha_cutoffs=packed_cutoffs(
            images[COVERAGE.map][..., COVERAGE.index], covered, plan.layout.mip_levels
        ),
        emission_strength=strength or None,
    )
    return BakedMaps(images, sidecar.completed(), reason)
