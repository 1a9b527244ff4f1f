"""Compare an impostor with its source."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.quality import QUALITIES, Quality
from ...blender.bake.measuring import ImpostorCamera, clean_pictures, subject_pictures, with_sunlight
from ...core.camera.view import View
from ...core.impostor import inspection
from ...core.impostor.lighting import LitScore
from ...core.impostor.scores import Picture, Score
from ...formats.impostor.report import Report, Shots, report_paths, write_report
from ...formats.impostor.sidecar import Sidecar
from ...settings.check import CheckSettings
from ...steps import Progress, Steps, finish
from .handle import Baked, Impostor
from .stages import Stage, on_stages

# Of the source, for the turntable and the orbits, whose figures are means over whole pictures.
_MOVING_SAMPLES = 16
_MOST_MOVING_PIXELS = 256
_USUAL_PIXELS = (16, 512)  # the least and the most, where none are asked for
_TURNTABLE_VIEWS = 24


class References(NamedTuple):
    views: list[View]
    sources: list[Picture]  # the source's, from those views
    camera: ImpostorCamera


def check(
    sidecar: Baked | str | Path,
    objects: Sequence[Object] | None = None,
    *,
    asset: str | None = None,
    output: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Report:
    """Measure an impostor against objects, or else against all that the current scene renders.

    With `output`, also write it as JSON and as a page. `settings` are the fields of CheckSettings.
    Of a set, name the `asset` whose source is open.
    """
    steps = check_steps(Impostor.open(sidecar, asset), objects, CheckSettings.from_values(settings), output)
    return finish(steps, on_progress)


def check_steps(
    impostor: Impostor,
    objects: Sequence[Object] | None,
    settings: CheckSettings,
    output: str | Path | None = None,
) -> Steps[Report]:
    sidecar = impostor.sidecar
    paths = report_paths(Path(output), impostor.name) if output else None
    layout = sidecar.atlas_layout
    directions = inspection.between_cells(layout, settings.directions)
    pixels = settings.pixels or usual_pixels(sidecar)
    routes = [(inspection.turntable(layout, _TURNTABLE_VIEWS), None), *inspection.orbits(layout)]
    orbits: list[References] = []
    poses: dict[int, int] = {}  # of each direction, by its index

    def take(stage: Stage) -> Steps[References]:
        scored = yield from _references(stage, directions[stage.share], pixels, "Rendering the source")
        poses.update(dict.fromkeys(range(len(directions))[stage.share], stage.pose))
        for route in () if orbits else routes:
            views = inspection.square_views(
                stage.center, stage.radius, min(pixels, _MOST_MOVING_PIXELS), *route
            )
            pictures = yield from subject_pictures(
                "Rendering its orbits", stage.subject, views, _MOVING_SAMPLES
            )
            orbits.append(References(views, pictures, stage.camera))
        return scored

    scored = yield from on_stages(impostor, objects, len(directions), take)

    def drawn(groups: Sequence[References], quality: Quality, times: int = 1) -> Steps[list[Picture]]:
        pictures = []
        for views, _, camera in groups:
            pictures += yield from camera.pictures(
                [inspection.shrunk(view, times) for view in views], quality
            )
        return pictures

    def failure() -> str:
        return max(each.camera.reason for each in scored)

    def shots_at(quality: Quality) -> Steps[Shots]:
        between, smaller, moving = (yield from drawn(scored, quality)), {}, []
        # Cycles has no mip levels, so it can say nothing about smaller sizes.
        for size, times in () if failure() else inspection.SMALLER.items():
            smaller[size] = yield from drawn(scored, quality, times)
        for orbit in orbits:
            moving.append((yield from drawn([orbit], quality)))
        return Shots(between, moving[0], moving[1:], smaller)

    # If the GPU fails on the way, Cycles starts again: figures from the two do not compare.
    levels, reason = {}, None
    while reason != failure():
        reason = failure()
        for each in scored:
            each.camera.reason = reason
        for quality in QUALITIES:
            levels[quality] = yield from shots_at(quality)
    sources = [picture for each in scored for picture in each.sources]
    smaller = {size: [each.shrunk(times) for each in sources] for size, times in inspection.SMALLER.items()}
    source = Shots(sources, orbits[0].sources, [orbit.sources for orbit in orbits[1:]], smaller)
    seen_from, shown = directions[list(poses)], list(poses.values()) if sidecar.clips else None
    report = Report(
        impostor.name, sidecar, impostor.overdraw_saved, seen_from, source, levels, failure(), shown
    )
    if paths:
        write_report(report, *paths)
    return report


def usual_pixels(sidecar: Sidecar) -> int:
    return int(np.clip(inspection.switch_pixels(sidecar.atlas_layout.cell_texels), *_USUAL_PIXELS))


class PublishedReport(NamedTuple):
    page: Path
    quality: Quality  # the level that ships
    wrong_pixels: float  # their share, at that level
    lit_wrong_pixels: float | None
    notes: tuple[str, ...]


def publish_report_steps(impostor: Impostor, objects: Sequence[Object]) -> Steps[PublishedReport]:
    """Check with the default settings, and write the report into the impostor's folder."""
    folder = impostor.path.parent
    report = yield from check_steps(impostor, objects, CheckSettings(), folder)
    page, quality = report_paths(folder, report.name)[1], report.quality
    figures = report.levels[quality]
    return PublishedReport(
        page, quality, figures["wrong_pixels"], figures.get("lit_wrong_pixels"), report.notes
    )


class Scores(NamedTuple):
    unlit: Score
    lit: LitScore | None  # None where Cycles drew the impostor


def score_steps(impostor: Impostor, objects: Sequence[Object] | None, quality: Quality) -> Steps[Scores]:
    """A quick look at one quality level."""
    sources, pictures = [], []
    for each in (yield from references(impostor, objects, 8)):
        sources += each.sources
        pictures += yield from each.camera.pictures(each.views, quality)
    return Scores(Score.of(sources, pictures), LitScore.of(sources, pictures))


def references(impostor: Impostor, objects: Sequence[Object] | None, count: int) -> Steps[list[References]]:
    """For a still impostor, or for some poses of an animated one."""
    directions = inspection.between_cells(impostor.sidecar.atlas_layout, count)

    def take(stage: Stage) -> Steps[References]:
        return _references(stage, directions[stage.share], usual_pixels(impostor.sidecar), "Measuring")

    return on_stages(impostor, objects, len(directions), take)


def _references(stage: Stage, directions: np.ndarray, pixels: int, doing: str) -> Steps[References]:
    views = inspection.scored_views(stage.center, stage.radius, pixels, directions)
    pictures = yield from clean_pictures(doing, stage.subject, views)
    if not stage.camera.reason:  # only the engines' shader gives the impostor's sunlight
        pictures = yield from with_sunlight(stage.subject, views, pictures)
    return References(views, pictures, stage.camera)
