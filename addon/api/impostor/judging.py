"""Reach the verdict on an impostor. Its few views are always the same, so all interfaces agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.quality import QUALITIES, Quality
from ...blender.bake.measuring import ImpostorCamera, subject_pictures, with_sunlight
from ...blender.gpu.pool import KeptPool
from ...core.camera.view import View
from ...core.impostor import inspection
from ...core.impostor.directions import cell_directions
from ...core.impostor.lighting import LitScore
from ...core.impostor.scores import Picture, Score
from ...formats.impostor.findings import Findings
from ...formats.impostor.sidecar import Sidecar
from ...formats.impostor.verdict import OutOfDateError, Verdict, out_of_date, verdict_of
from ...steps import Steps
from .handle import Impostor
from .stages import Stage, on_stages, poses_compared
from .staleness import has_changed

_DIRECTIONS, _LIT_DIRECTIONS = 8, 3
_MOST_SAMPLES, _LEAST_SAMPLES, _SAMPLES_PER_PICTURE = 48, 16, 48 * 128**2
_FEWEST_JUDGED_PIXELS = 16  # anything passes for a speck


class References(NamedTuple):
    views: list[View]
    sources: list[Picture]  # the source's, from those views
    camera: ImpostorCamera


class Evidence(NamedTuple):
    """Of one stage."""

    between: References
    at_cells: References
    has_changed: bool


class Judgement(NamedTuple):
    verdict: Verdict
    findings: Findings
    unlit: Score
    lit: LitScore | None  # None where Cycles drew the impostor


def verdict_steps(impostor: Impostor, objects: Sequence[Object] | None) -> Steps[Verdict]:
    try:
        return (yield from judgement_steps(impostor, objects)).verdict
    except OutOfDateError as error:
        return error.verdict


def judgement_steps(impostor: Impostor, objects: Sequence[Object] | None) -> Steps[Judgement]:
    """Against objects, or else against all that the current scene renders."""
    evidence = yield from on_stages(impostor, objects, lambda stage: gather(impostor.sidecar, stage))
    return (yield from weigh(impostor.sidecar, evidence))


def gather(sidecar: Sidecar, stage: Stage) -> Steps[Evidence]:
    layout, count = sidecar.atlas_layout, max(_DIRECTIONS, poses_compared(sidecar))
    directions = inspection.between_cells(layout, count)
    # A ring may have fewer of them than there are poses to compare.
    directions = np.resize(directions, (max(len(directions), poses_compared(sidecar)), 3))[stage.share]
    own, pixels = cell_directions(layout), inspection.usual_pixels(layout)
    cells = list(dict.fromkeys((directions @ own.T).argmax(1).tolist()))
    views = inspection.scored_views(stage.center, stage.radius, pixels, np.vstack([directions, own[cells]]))
    samples = int(np.clip(_SAMPLES_PER_PICTURE // pixels**2, _LEAST_SAMPLES, _MOST_SAMPLES))
    textures = KeptPool()  # of its own, or the verdict would depend on what else was drawn
    pictures = yield from subject_pictures("Judging", stage.subject, views, samples, textures=textures)
    split = len(directions)
    sources, at_cells = pictures[:split], References(views[split:], pictures[split:], stage.camera)
    if not stage.camera.reason:  # only the engines' shader gives the impostor's sunlight
        most = -(-_LIT_DIRECTIONS // poses_compared(sidecar))
        sources = yield from with_sunlight(stage.subject, views[:split], sources, textures, most)
    changed = has_changed(stage, cells, *at_cells[:2])
    return Evidence(References(views[:split], sources, stage.camera), at_cells, changed)


def weigh(sidecar: Sidecar, evidence: Sequence[Evidence]) -> Steps[Judgement]:
    quality, layout = sidecar.shipped_quality, sidecar.atlas_layout
    between, at_cells = [each.between for each in evidence], [each.at_cells for each in evidence]
    pixels = min(round(layout.cell_texels), inspection.LARGEST_JUDGED)

    def wrong(groups: Sequence[References], level: Quality, times: int = 1) -> Steps[float]:
        sources = [each.shrunk(times) if times > 1 else each for each in sources_of(groups)]
        return Score.of(sources, (yield from drawn(groups, level, times))).wrong_pixels

    pictures = yield from drawn(between, quality)
    unlit, lit = Score.of(sources_of(between), pictures), LitScore.of(sources_of(between), pictures)
    by_level, by_size = {}, {}
    for level in list(QUALITIES)[QUALITIES[quality].number + 1 :]:
        by_level[level] = yield from wrong(between, level)
    for times in inspection.SMALLER.values() if lit else ():  # Cycles has no mip levels either
        if pixels // times >= _FEWEST_JUDGED_PIXELS:
            by_size[pixels // times] = yield from wrong(between, quality, times)
    own = yield from wrong(at_cells, quality)
    found = Findings(
        pixels, unlit.wrong_pixels, lit.lit_wrong_pixels if lit else None, own, by_level, by_size
    )
    is_current = not any(each.has_changed for each in evidence)
    return Judgement(verdict_of(sidecar, found) if is_current else out_of_date(sidecar), found, unlit, lit)


def sources_of(groups: Sequence[References]) -> list[Picture]:
    return [picture for each in groups for picture in each.sources]


def drawn(groups: Sequence[References], quality: Quality, times: int = 1) -> Steps[list[Picture]]:
    """The impostor from their views, that many times smaller."""
    pictures = []
    for views, sources, camera in groups:
        lit = times == 1 and any(each.sunlight is not None for each in sources)
        shrunk = [inspection.shrunk(view, times) for view in views]
        pictures += yield from camera.pictures(shrunk, quality, lit=lit)
    return pictures
