"""Screen positions of objects and points."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...blender.scene.cameras import find_camera, unit_scale
from ...blender.scratch import Scratch
from ...blender.screen.annotation import Annotator
from ...blender.screen.pictures import Pictures
from ...blender.screen.points import file_points
from ...core.screen.positions import NamedPoints
from ...errors import UsageError, nearest_hint
from ...files.destinations import PNG_TEXT, results_writer
from ...files.png import encode_png
from ...formats.screen import datasets
from ...formats.screen_settings import (
    COMPOSITING_FORMATS,
    KINDS_WITH_BOXES,
    POSITION_FORMATS,
    AnnotationSettings,
    PositionFormat,
    ProjectSettings,
    UnrealViewport,
)
from ...steps import Progress, Steps, finish
from .choosing import Choice, Pick, choose
from .compositing import plate_of
from .findings import require_points, result_notes
from .measuring import Measurement
from .origin import labels_origin
from .project_files import File, name_files, require_format
from .requests import Frames, frames_of, scene_and_layer, scene_notes
from .track import Track

_FORMAT_OF_SUFFIX: dict[str, PositionFormat] = {
    ".json": "json",
    ".csv": "csv",
    ".nk": "nuke",
    ".setting": "fusion",
}


def project(objects: Iterable[Pick] | None = None, **options: Any) -> Track:
    """Project objects, or their names, as a render would show them. `ProjectJob` lists the options."""
    return finish(ProjectJob(objects, **options).steps())


class ProjectJob:
    """Checks a request at once, and carries it out in `steps`.

    `objects` may name collections too; `choose` says what is taken without them. `settings` are the fields
    of ProjectSettings. `format` defaults to the one that the suffix of `output` names, or else a table.
    """

    def __init__(
        self,
        objects: Iterable[Pick] | None = None,
        *,
        everything: bool = False,
        scene: Scene | None = None,
        camera: Object | str | None = None,
        frames: Frames = None,
        points_file: File = None,
        viewport: UnrealViewport | None = None,
        format: PositionFormat | None = None,
        output: File = None,
        annotate: File = None,
        background: File = None,
        drawing: AnnotationSettings | None = None,
        overwrite: bool = False,
        **settings: Any,
    ) -> None:
        asked = ProjectSettings.from_values(settings)
        scene, layer = scene_and_layer(scene)
        self.format = _checked_format(format, output)
        self.frames = frames_of(scene, frames, is_animation=self.format in COMPOSITING_FORMATS)
        is_labelling = self.format in ("coco", "yolo")
        if is_labelling:
            if points_file or asked.points not in KINDS_WITH_BOXES:
                raise UsageError(
                    f"{self.format.upper()} holds boxes. Project {', '.join(KINDS_WITH_BOXES)} for it."
                )
            if self.format == "yolo" and not output:
                datasets.require_single_frame(len(self.frames))
            if "visibility" not in settings:
                asked = replace(asked, visibility=True)
        found_camera = find_camera(scene, camera)
        if points_file:
            choice, points = Choice(), _listed_points(Path(points_file), objects, asked, scene)
        else:
            choice, points = (
                choose(scene, layer, objects, asked, labels=is_labelling, everything=everything),
                None,
            )
        with_boxes = self.format not in COMPOSITING_FORMATS or asked.visibility or bool(annotate)
        self._measurement = Measurement(
            scene, layer, found_camera, self.frames, viewport, asked, choice, points, is_labelling, with_boxes
        )
        self._drawing = drawing or AnnotationSettings()
        self._files = files = name_files(scene, self.frames, self.format, output, annotate, background)
        inputs = [Path(path) for path in (bpy.data.filepath, points_file, *files.backgrounds) if path]
        origin = labels_origin(files.results[0].parent, scene, camera) if output and is_labelling else None
        self._writer = results_writer(
            [*files.results, *files.annotations], inputs, overwrite=overwrite, origin=origin
        )
        if output:
            require_format(files.results[0], self.format)

    @property
    def remark(self) -> str:
        """Says so if the selection was taken unasked."""
        return self._measurement.choice.remark

    def steps(self) -> Steps[Track]:
        """Files are written at the very end, so a failed or cancelled job leaves none."""
        measurement, files = self._measurement, self._files
        track = Track(
            [], measurement.settings.coords, self.format, files.image_names, scene_notes(measurement.scene)
        )
        with Scratch() as scratch:
            yield from measurement.steps(track, is_annotated=bool(files.annotations))
            require_points(measurement, track.pixels)
            track.notes[:] = dict.fromkeys([*track.notes, *result_notes(measurement, track.pixels)])
            offset = measurement.settings.frame_offset
            track.plate = plate_of(measurement.scene, track.pixels[0].shot, self.frames, offset)
            if self.format in COMPOSITING_FORMATS:
                track.notes += track.composite.notes(self.format)
            pictures = [scratch.folder / str(index) for index in range(len(files.annotations))]
            if pictures:
                yield from self._annotate(scratch, track, pictures)
            track.save(self._writer, files.results, dict(zip(files.annotations, pictures, strict=True)))
        return track

    def _annotate(self, scratch: Scratch, track: Track, paths: list[Path]) -> Steps[None]:
        pictures = Pictures(scratch, self._measurement.scene_reader(), final=self._drawing.render == "final")
        annotator = Annotator(scratch, self._drawing, track.coords)
        for index, (positions, path) in enumerate(zip(track.pixels, paths, strict=True)):
            yield Progress("Annotating", index, len(paths))
            if self._files.backgrounds:
                picture = pictures.read_for(self._files.backgrounds[index], positions.shot)
            else:
                picture = pictures.render(positions.frame, positions.shot)
            path.write_bytes(encode_png(annotator.annotate(picture, positions), PNG_TEXT))


def _checked_format(format: PositionFormat | None, output: File) -> PositionFormat:
    format = format or _FORMAT_OF_SUFFIX.get(Path(output or "").suffix.lower(), "table")
    if format not in POSITION_FORMATS:
        raise UsageError(f"There is no format '{format}'. {nearest_hint(format, POSITION_FORMATS)}")
    return format


def _listed_points(
    file: Path, objects: Iterable[Pick] | None, settings: ProjectSettings, scene: Scene
) -> NamedPoints:
    if objects is not None or settings.points != "origins":
        raise UsageError("A points file takes the place of objects. Give one or the other.")
    return file_points(file, settings, unit_scale(scene))
