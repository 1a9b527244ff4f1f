"""Screen positions of objects and points."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import bpy

from ...blender.scene.cameras import find_camera, unit_scale
from ...blender.scene.instances import Drawable
from ...blender.scene.members import has_geometry, roles
from ...blender.scene.notes import absence_notes, displacement_notes, unkeyed_notes
from ...blender.scene.opening import require_file
from ...blender.scene.reader import EvaluatedFrame, SceneReader
from ...blender.scratch import Scratch
from ...blender.screen.annotation import Annotator
from ...blender.screen.pictures import Pictures, require_drawable
from ...blender.screen.points import PointReader, file_points
from ...blender.screen.shape_reader import Changes
from ...blender.screen.shots import camera_shot
from ...blender.screen.visibility.meter import VisibilityMeter
from ...core.camera.panorama import Panorama
from ...core.screen.positions import NamedPoints, Positions
from ...errors import OctaviewError, UsageError, listed, nearest_hint
from ...files.destinations import PNG_TEXT, numbered, results_writer
from ...files.png import encode_png
from ...formats.screen import datasets
from ...formats.screen_settings import (
    KINDS_WITH_BOXES,
    POSITION_FORMATS,
    AnnotationSettings,
    ProjectSettings,
    UnrealViewport,
)
from ...steps import Progress, Steps, finish
from .choosing import Choice, choose, no_box_notes
from .origin import labels_origin
from .requests import Frames, frames_of, scene_and_layer, scene_notes
from .track import Track, output_paths, require_format

MOST_ROWS = 10_000_000

File = str | PathLike[str] | None

_NOTHING_FOUND = {
    "bones": "None of the objects is an armature with bones. Choose one.",
    "instances": "None of the objects has rendered instances. Choose an object that makes some.",
}


def project(objects: Iterable[Any] | None = None, **options: Any) -> Track:
    """Project objects, or their names, as a render would show them. `ProjectJob` lists the options."""
    return finish(ProjectJob(objects, **options).steps())


class ProjectJob:
    """Checks a request at once, and carries it out in `steps`.

    `objects` may name collections too; `choose` says what is taken without them. `settings` are the fields
    of ProjectSettings. `format` defaults to the one that the suffix of `output` names, or else a table.
    """

    def __init__(
        self,
        objects: Iterable[Any] | None = None,
        *,
        everything: bool = False,
        scene: Any = None,
        camera: Any = None,
        frames: Frames = None,
        points_file: File = None,
        viewport: UnrealViewport | None = None,
        format: str | None = None,
        output: File = None,
        annotate: File = None,
        background: File = None,
        drawing: AnnotationSettings | None = None,
        overwrite: bool = False,
        **settings: Any,
    ) -> None:
        self._settings = ProjectSettings.from_values(settings)
        self._viewport, self._drawing = viewport, drawing or AnnotationSettings()
        self._scene, self._layer = scene_and_layer(scene)
        self.frames = frames_of(self._scene, frames)
        self._choose_format(format, output, points_file)
        if self._is_labelling and "visibility" not in settings:
            self._settings = replace(self._settings, visibility=True)
        self._camera = find_camera(self._scene, camera)
        self._choose_points(objects, points_file, everything)
        self._choose_files(output, annotate, background)
        inputs = [Path(path) for path in (bpy.data.filepath, points_file, *self._backgrounds) if path]
        is_data_set = output and self._is_labelling
        origin = labels_origin(self._outputs[0].parent, self._scene, camera) if is_data_set else None
        files = [*self._outputs, *self._annotations]
        self._writer = results_writer(files, inputs, overwrite=overwrite, origin=origin)
        if output:
            require_format(self._outputs[0], self.format)

    def _choose_format(self, format: str | None, output: File, points_file: File) -> None:
        suffix = Path(output or "").suffix.lower().lstrip(".")
        self.format = format or (suffix if suffix in ("json", "csv") else "table")
        if self.format not in POSITION_FORMATS:
            raise UsageError(f"There is no format '{format}'. {nearest_hint(self.format, POSITION_FORMATS)}")
        self._is_labelling = self.format in ("coco", "yolo")
        if self._is_labelling and (points_file or self._settings.points not in KINDS_WITH_BOXES):
            raise UsageError(
                f"{self.format.upper()} holds boxes. Project {', '.join(KINDS_WITH_BOXES)} for it."
            )
        if self.format == "yolo" and not output:
            datasets.require_single_frame(len(self.frames))

    def _choose_points(self, objects: Iterable[Any] | None, points_file: File, everything: bool) -> None:
        self._listed, self._choice = None, Choice()
        if points_file:
            if objects is not None or self._settings.points != "origins":
                raise UsageError("A points file takes the place of objects. Give one or the other.")
            self._listed = file_points(Path(points_file), self._settings, unit_scale(self._scene))
        else:
            self._choice = choose(
                self._scene,
                self._layer,
                objects,
                self._settings,
                labels=self._is_labelling,
                everything=everything,
            )

    def _choose_files(self, output: File, annotate: File, background: File) -> None:
        if annotate and Path(annotate).suffix.lower() != ".png":
            raise UsageError(f"Annotated pictures are PNG files. End '{annotate}' with .png.")
        self._annotations = numbered(Path(annotate), self.frames) if annotate else []
        self._backgrounds = []
        if background:
            still = "#" not in Path(background).name
            self._backgrounds = (
                [Path(background)] * len(self.frames) if still else numbered(Path(background), self.frames)
            )
            for path in self._backgrounds:
                require_file(path)
        # Labels belong to the clean images: those given, or else those that the scene renders.
        self._image_names = [path.name for path in self._backgrounds]
        if len(set(self._image_names)) < len(self.frames):
            render = self._scene.render
            self._image_names = [
                f"{frame:04}.png" if render.is_movie_format else Path(render.frame_path(frame=frame)).name
                for frame in self.frames
            ]
        self._outputs = (
            output_paths(Path(output), self.format, self.frames, self._image_names) if output else []
        )
        if {path.resolve() for path in self._outputs} & {path.resolve() for path in self._annotations}:
            raise UsageError("The results and the annotated picture have one name. Give each its own.")

    @property
    def remark(self) -> str:
        """Says so if the selection was taken unasked."""
        return self._choice.remark

    def steps(self) -> Steps[Track]:
        """Files are written at the very end, so a failed or cancelled job leaves none."""
        track = Track([], self._settings.coords, self.format, self._image_names, scene_notes(self._scene))
        with Scratch() as scratch:
            yield from self._measure(track)
            self._check(track)
            pictures = [scratch.folder / str(index) for index in range(len(self._annotations))]
            yield from self._annotate(scratch, track, pictures)
            track.save(self._writer, self._outputs, dict(zip(self._annotations, pictures, strict=True)))
        return track

    def _reader(self, objects: Iterable[Any] | None = None) -> SceneReader:
        """Of some objects, or else of all that renders."""
        shown = roles(self._scene, self._layer)
        is_whole = self._choice.is_everything
        # Where only what renders is wanted, no hidden object has to be evaluated.
        heads = (group.root for group in self._choice.groups if group.root)
        return SceneReader(
            self._scene,
            self._layer,
            shown if objects is None else {obj: shown[obj] for obj in objects if obj in shown},
            needed=[obj for obj in heads if not is_whole or obj.type == "ARMATURE" or not has_geometry(obj)],
            camera=self._camera,
            narrow=objects is not None,
            is_still=len(self.frames) == 1,
        )

    def _measure(self, track: Track) -> Steps[None]:
        settings, choice = self._settings, self._choice
        objects = [obj for group in choice.groups for obj in group.members]
        source = self._reader(None if settings.visibility or choice.is_everything else objects)
        by_pixels = self._is_labelling and settings.visibility

        def counts(drawable: Drawable) -> bool:
            if drawable.is_matte and (self._is_labelling or choice.is_everything):
                return False
            return not by_pixels or meter.shows(drawable)

        reader = PointReader(
            choice.groups,
            settings.points,
            source.roles,
            counts=counts,
            with_looks=by_pixels,
            rendered_only=choice.is_everything,
        )

        def read(evaluated: EvaluatedFrame) -> tuple[NamedPoints, Positions]:
            shot = camera_shot(evaluated.camera, self._scene, self._viewport)
            if self._annotations or settings.visibility:
                require_drawable(*shot.size)
            changes = Changes().add(evaluated.depsgraph) if evaluated.continues else None
            points = self._listed or reader.read(evaluated.depsgraph, changes)
            if len(points.xyz) * len(self.frames) > MOST_ROWS:
                raise OctaviewError(
                    f"{len(points.xyz):,} points over {len(self.frames):,} frames is more than the "
                    f"{MOST_ROWS:,} rows of one run. Ask for fewer frames or objects."
                )
            track.notes += unkeyed_notes(source, [*objects, evaluated.camera.original], evaluated)
            return points, Positions.measure(evaluated.frame, shot, points, indicators=settings.indicators)

        with Scratch() as scratch:
            measured: Generator[Positions | None, None, None]
            if settings.visibility:
                meter = VisibilityMeter(scratch, source, choice.groups, settings)
                measured = meter.each_frame(self.frames, read, track.notes)
            else:
                measured = source.each_frame(self.frames, lambda evaluated: read(evaluated)[1])
            for positions in scratch.enter_context(closing(measured)):
                track.pixels += [positions] if positions else []
                yield Progress("Projecting", len(track.pixels), len(self.frames))

    def _check(self, track: Track) -> None:
        if not any(len(positions.xy) for positions in track.pixels):
            subject = "The scene has no" if self._choice.is_everything else "The objects have no"
            fallback = f"{subject} rendered geometry. Add some, or choose objects and project their origins."
            causes = [
                _NOTHING_FOUND.get(self._settings.points, fallback),
                *absence_notes(self._scene, self._layer),
            ]
            if self._is_labelling:
                causes.append("Fog, shadow catchers, holdouts and what is fully transparent get no label.")
            raise OctaviewError(" ".join(causes))
        roots = (group.root for group in self._choice.groups if group.root)
        hidden = [obj.name for obj in roots if obj.hide_render and obj.type == "MESH"]
        if hidden and not self._choice.is_everything:
            track.notes.append(f"Disabled in renders, and so without geometry: {listed(hidden)}.")
        if self._settings.points in KINDS_WITH_BOXES and not self._settings.visibility:
            members = (obj for group in self._choice.groups for obj in group.members)
            track.notes += displacement_notes(members, self._scene.render.engine)
        track.notes[:] = dict.fromkeys([*track.notes, *no_box_notes(track.pixels, labels=self._is_labelling)])
        panoramic = any(isinstance(positions.shot.view, Panorama) for positions in track.pixels)
        if panoramic and self._scene.render.engine != "CYCLES":
            track.notes.append(
                "Only Cycles renders panoramic cameras. These are the pixels that it would give."
            )

    def _annotate(self, scratch: Scratch, track: Track, paths: list[Path]) -> Steps[None]:
        if not paths:
            return
        pictures = Pictures(scratch, self._reader(), final=self._drawing.render == "final")
        annotator = Annotator(scratch, self._drawing, track.coords)
        for index, (positions, path) in enumerate(zip(track.pixels, paths, strict=True)):
            yield Progress("Annotating", index, len(paths))
            if self._backgrounds:
                picture = pictures.read_for(self._backgrounds[index], positions.shot)
            else:
                picture = pictures.render(positions.frame, positions.shot)
            path.write_bytes(encode_png(annotator.annotate(picture, positions), PNG_TEXT))
