"""Compare an impostor with its source."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...atlas.quality import QUALITIES, Quality
from ...blender.bake.measuring import clean_pictures, subject_pictures, with_sunlight
from ...blender.gpu.pool import KeptPool
from ...core.impostor import inspection
from ...formats.impostor.report import Report, Shots, report_paths, write_report
from ...formats.impostor.verdict import OutOfDateError, Verdict
from ...settings.check import CheckSettings
from ...steps import Progress, Steps, finish
from .handle import Baked, Impostor
from .judging import Evidence, References, drawn, gather, sources_of, weigh
from .stages import Stage, on_stages

# Of the source, for the turntable and the orbits, whose figures are means over whole pictures.
_MOVING_SAMPLES = 16
_MOST_MOVING_PIXELS = 256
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
    pixels = settings.pixels or inspection.usual_pixels(layout)
    routes = [(inspection.turntable(layout, _TURNTABLE_VIEWS), None), *inspection.orbits(layout)]
    orbits: list[References] = []
    poses: dict[int, int] = {}  # of each direction, by its index

    scored: list[References] = []

    def take(stage: Stage) -> Steps[Evidence]:
        textures = KeptPool()
        if len(share := directions[stage.share]):
            scored.append((yield from _references(stage, share, pixels, textures)))
        poses.update(dict.fromkeys(range(len(directions))[stage.share], stage.pose))
        for route in () if orbits else routes:
            views = inspection.square_views(
                stage.center, stage.radius, min(pixels, _MOST_MOVING_PIXELS), *route
            )
            pictures = yield from subject_pictures(
                "Rendering its orbits", stage.subject, views, _MOVING_SAMPLES, textures=textures
            )
            orbits.append(References(views, pictures, stage.camera))
        del textures  # before the next are loaded
        return (yield from gather(sidecar, stage))

    evidence = yield from on_stages(impostor, objects, take)

    def failure() -> str:
        return max(each.between.camera.reason for each in evidence)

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
        for each in evidence:
            each.between.camera.reason = reason
        for quality in QUALITIES:
            levels[quality] = yield from shots_at(quality)
        verdict = (yield from weigh(sidecar, evidence)).verdict
    sources = sources_of(scored)
    smaller = {size: [each.shrunk(times) for each in sources] for size, times in inspection.SMALLER.items()}
    source = Shots(sources, orbits[0].sources, [orbit.sources for orbit in orbits[1:]], smaller)
    seen_from, shown = directions[list(poses)], list(poses.values()) if sidecar.clips else None
    report = Report(
        impostor.name, sidecar, verdict, impostor.overdraw_saved, seen_from, source, levels, failure(), shown
    )
    if paths:
        write_report(report, *paths)
    return report


class PublishedReport(NamedTuple):
    page: Path | None  # None if the source could not be compared
    verdict: Verdict
    notes: tuple[str, ...]


def publish_report_steps(impostor: Impostor, objects: Sequence[Object]) -> Steps[PublishedReport]:
    """Check with the default settings, and write the report into the impostor's folder."""
    folder = impostor.path.parent
    try:
        report = yield from check_steps(impostor, objects, CheckSettings(), folder)
    except OutOfDateError as error:
        return PublishedReport(None, error.verdict, ())
    return PublishedReport(report_paths(folder, report.name)[1], report.verdict, report.notes)


def references(impostor: Impostor, objects: Sequence[Object] | None, count: int) -> Steps[list[References]]:
    """For a still impostor, or for some poses of an animated one."""
    layout = impostor.sidecar.atlas_layout
    directions, pixels = inspection.between_cells(layout, count), inspection.usual_pixels(layout)
    return on_stages(
        impostor, objects, lambda stage: _references(stage, directions[stage.share], pixels, KeptPool())
    )


def _references(stage: Stage, directions: np.ndarray, pixels: int, textures: KeptPool) -> Steps[References]:
    views = inspection.scored_views(stage.center, stage.radius, pixels, directions)
    pictures = yield from clean_pictures("Rendering the source", stage.subject, views, textures=textures)
    if not stage.camera.reason:  # only the engines' shader gives the impostor's sunlight
        pictures = yield from with_sunlight(stage.subject, views, pictures, textures)
    return References(views, pictures, stage.camera)
