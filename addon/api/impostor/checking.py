"""Compare an impostor with its source."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.maps import MEASURED_MAPS
from ...atlas.quality import QUALITIES, Quality
from ...blender.bake.measuring import ImpostorCamera, clean_pictures, subject_pictures, with_sunlight
from ...blender.bake.neutral_images import with_neutral_images
from ...blender.bake.subject import Subject
from ...blender.scratch import Scratch
from ...core.camera.view import View
from ...core.impostor import inspection
from ...core.impostor.lighting import LitScore
from ...core.impostor.scores import Picture, Score
from ...formats.impostor.report import Report, Shots, report_paths, write_report
from ...formats.impostor.sidecar import Sidecar
from ...settings.check import CheckSettings
from ...steps import Progress, Steps, finish
from .handle import Baked, Impostor
from .source_files import center_of, read_again

# Of the source, for the turntable and the orbits, whose figures are means over whole pictures.
_MOVING_SAMPLES = 16
_MOST_MOVING_PIXELS = 256
_USUAL_PIXELS = (16, 512)  # the least and the most, where none are asked for
_TURNTABLE_VIEWS = 24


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
    with Scratch() as scratch:
        subject, center, camera = yield from _set_up(scratch, impostor, objects)
        views = inspection.scored_views(center, sidecar.radius, pixels, directions)
        groups = [
            inspection.square_views(center, sidecar.radius, min(pixels, _MOST_MOVING_PIXELS), *route)
            for route in routes
        ]
        moving_views = [view for group in groups for view in group]
        sources = yield from _source_pictures("Rendering the source", subject, views, camera)
        moving_sources = yield from with_neutral_images(
            subject, subject_pictures("Rendering its orbits", subject, moving_views, _MOVING_SAMPLES)
        )

    def shots(between: list[Picture], smaller: dict[str, list[Picture]], moving: list[Picture]) -> Shots:
        remaining = iter(moving)
        turntable, *orbits = (list(islice(remaining, len(group))) for group in groups)
        return Shots(between, turntable, orbits, smaller)

    def shots_at(quality: Quality) -> Steps[Shots]:
        between, smaller = (yield from camera.pictures(views, quality)), {}
        # Cycles has no mip levels, so it can say nothing about smaller sizes.
        for size, times in () if camera.reason else inspection.SMALLER.items():
            smaller[size] = yield from camera.pictures([inspection.shrunk(v, times) for v in views], quality)
        return shots(between, smaller, (yield from camera.pictures(moving_views, quality)))

    # If the GPU fails on the way, Cycles starts again: figures from the two do not compare.
    levels, reason = {}, None
    while reason != camera.reason:
        reason = camera.reason
        for quality in QUALITIES:
            levels[quality] = yield from shots_at(quality)
    smaller = {size: [each.shrunk(times) for each in sources] for size, times in inspection.SMALLER.items()}
    source = shots(sources, smaller, moving_sources)
    report = Report(
        impostor.name, sidecar, impostor.overdraw_saved, directions, source, levels, camera.reason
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
    views, sources, camera = yield from references(impostor, objects, 8)
    pictures = yield from camera.pictures(views, quality)
    return Scores(Score.of(sources, pictures), LitScore.of(sources, pictures))


def references(
    impostor: Impostor, objects: Sequence[Object] | None, count: int
) -> Steps[tuple[list[View], list[Picture], ImpostorCamera]]:
    """The views that a check scores, the source's pictures, and a camera for the impostor's."""
    sidecar = impostor.sidecar
    directions = inspection.between_cells(sidecar.atlas_layout, count)
    with Scratch() as scratch:
        subject, center, camera = yield from _set_up(scratch, impostor, objects)
        views = inspection.scored_views(center, sidecar.radius, usual_pixels(sidecar), directions)
        return views, (yield from _source_pictures("Measuring", subject, views, camera)), camera


def _source_pictures(
    stage: str, subject: Subject, views: list[View], camera: ImpostorCamera
) -> Steps[list[Picture]]:
    pictures = yield from with_neutral_images(subject, clean_pictures(stage, subject, views))
    if camera.reason:  # only the engines' shader gives the impostor's sunlight
        return pictures
    return (yield from with_neutral_images(subject, with_sunlight(subject, views, pictures)))


def _set_up(
    scratch: Scratch, impostor: Impostor, objects: Sequence[Object] | None
) -> Steps[tuple[Subject, np.ndarray, ImpostorCamera]]:
    sidecar = impostor.sidecar
    images = impostor.read_own_maps(*MEASURED_MAPS)
    subject = yield from read_again(scratch, sidecar, objects)
    center = center_of(subject, sidecar)
    return subject, center, ImpostorCamera(sidecar.alone(), images, center)
