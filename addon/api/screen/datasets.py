"""Images with their labels, as a folder that trains as it is."""

from __future__ import annotations

import uuid
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...blender.handlers import has_frame_handlers
from ...blender.scene.notes import unkeyed_notes
from ...blender.scene.reader import EvaluatedFrame, SceneReader
from ...blender.scene.swaps import paused_swaps
from ...blender.scratch import Scratch
from ...blender.screen.dataset.contact_sheet import MOST_TILES, ContactSheet
from ...blender.screen.dataset.labelling import Labeller
from ...blender.screen.pictures import Pictures, read_picture, unmatched_effects
from ...core.screen.positions import Shot
from ...errors import UsageError, listed
from ...files.places import relative_path
from ...files.png import encode_png
from ...files.version import version
from ...formats.screen.dataset.coco import parsed_annotations
from ...formats.screen.dataset.folder import CONTACT_SHEET, DatasetFolder, Plan, read_plan
from ...formats.screen.dataset.listings import stage_listings
from ...settings.dataset import DatasetSettings
from ...steps import Progress, Steps, finish
from .choosing import Pick
from .dataset_requests import Take, choose_cast, plan_takes, stamp
from .origin import labels_origin
from .requests import Frames, frames_of, scene_and_layer, scene_notes

_LOOKS = ("render", "depth_of_field")  # the settings that change an image, and no label


@dataclass
class Dataset:
    """What a run has done. The counts of the whole set are 0 until it `is_complete`."""

    directory: Path
    made: int = 0  # images, by this run
    is_complete: bool = False  # False while other shards are at work
    train: int = 0
    val: int = 0
    labels: int = 0
    classes: list[str] = field(default_factory=list)
    keypoints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def contact_sheet(self) -> Path:
        return self.directory / CONTACT_SHEET

    @property
    def summary(self) -> str:
        if not self.is_complete:
            return f"Made {self.made:,} image(s). The last shard to finish completes the data set"
        kept = self.train + self.val - self.made
        return (
            f"{self.train:,} image(s) for training and {self.val:,} for validation, with {self.labels:,} "
            f"label(s) of {len(self.classes):,} class(es)" + (f"; {kept:,} were already done" if kept else "")
        )


def dataset(directory: str | PathLike[str], objects: Iterable[Pick] | None = None, **options: Any) -> Dataset:
    """Render and label frames of a scene. `DatasetJob` lists the options."""
    return finish(DatasetJob(directory, objects, **options).steps())


class DatasetJob:
    """Checks a request at once, and carries it out in `steps`.

    Without `objects` it labels all that renders, and without `frames` it takes the scene's range. `shard` is
    (k, n) for every nth image from the kth. `settings` are the fields of DatasetSettings.

    Images in the folder are kept if they have the same `scene_stamp`. Nothing tells whether an open scene has
    changed, so it is taken as changed unless `resume` is set.
    """

    def __init__(
        self,
        directory: str | PathLike[str],
        objects: Iterable[Pick] | None = None,
        *,
        scene: Scene | None = None,
        cameras: Iterable[Object | str] | None = None,
        frames: Frames = "all",
        shard: tuple[int, int] = (1, 1),
        resume: bool = False,
        scene_stamp: str | None = None,
        overwrite: bool = False,
        **settings: Any,
    ) -> None:
        self._settings = asked = DatasetSettings.from_values(settings)
        self._scene, self._layer = scene, layer = scene_and_layer(scene)
        number, count = shard
        if not 1 <= number <= count:
            raise UsageError(f"{shard} is no shard. Write it like (3, 20), counting from 1.")
        if count > 1 and not (resume or scene_stamp):
            raise UsageError("Shards add to one data set, so they need resume=True.")
        self.takes = plan_takes(scene, cameras, frames_of(scene, frames), asked)
        self._own_takes = self.takes[number - 1 :: count]
        objects = [objects] if isinstance(objects, str) else objects if objects is None else list(objects)
        self._cast = choose_cast(scene, layer, objects, asked)

        directory = Path(directory).absolute()
        marks = labels_origin(directory, scene, "").marks
        earlier = read_plan(directory) if resume else None
        if earlier and (set(earlier.marks) & set(marks) or not bpy.data.filepath):
            scene_stamp = earlier.scene_stamp
        elif resume:  # the same for shards that start together
            scene_stamp = stamp(bpy.data.filepath and relative_path(bpy.data.filepath, directory), scene.name)
        scene_stamp = scene_stamp or uuid.uuid4().hex
        values = asdict(asked)
        del values["images"], values["renderer"]
        looks = [values.pop(name) for name in _LOOKS]
        names = objects and [getattr(each, "name", each) for each in objects]
        plan = Plan(
            list(marks), scene_stamp, stamp(version(), scene_stamp, names, values), list(asked.classes)
        )
        image_stamp, skeleton = stamp(version(), scene_stamp, looks), self._cast.markers.skeleton
        self._folder = DatasetFolder(directory, plan, image_stamp, skeleton, overwrite=overwrite)

    def steps(self) -> Steps[Dataset]:
        """Each image is written as it is done, and stays if the job is cancelled."""
        folder, with_image = self._folder, self._settings.images
        result = Dataset(folder.directory, notes=scene_notes(self._scene))
        with folder.opened([take.slot for take in self.takes]):
            waiting = [t for t in self._own_takes if not folder.is_done(t.slot, with_image=with_image)]
            if waiting:
                folder.make_way((take.slot for take in waiting), with_image=with_image)
            for camera, takes in groupby(waiting, lambda take: take.camera):
                with closing(self._make(camera, list(takes), result)) as making:
                    for _ in making:
                        yield Progress("Images" if with_image else "Labels", result.made, len(waiting))
            with folder.locked():
                if all(folder.is_done(take.slot, with_image=with_image) for take in self.takes):
                    yield from self._complete(result)
        result.notes += self._effect_notes() if with_image else []
        result.notes[:] = dict.fromkeys(result.notes)
        return result

    def _make(
        self, camera: Object | None, takes: Sequence[Take], result: Dataset
    ) -> Generator[None, None, None]:
        settings, folder = self._settings, self._folder
        reader = SceneReader(
            self._scene, self._layer, needed=self._cast.needed, camera=camera, is_still=False
        )
        # A handler may set the scene up differently each time, so there an image needs its own labels.
        kept = {} if has_frame_handlers() else {take: folder.kept_image(take.slot) for take in takes}
        fresh = [take for take in takes if settings.images and not kept.get(take)]

        def note_unkeyed(evaluated: EvaluatedFrame, _: Shot) -> None:
            result.notes += unkeyed_notes(reader, reader.roles, evaluated)

        with Scratch() as scratch:
            scratch.enter_context(paused_swaps())  # or a thing would change its class and box with distance
            labeller = Labeller(scratch, reader, self._cast, settings)
            unrendered = {take.frame: take for take in takes if kept.get(take) or not settings.images}
            for labels in scratch.enter_context(closing(labeller.each_frame(list(unrendered), note_unkeyed))):
                if labels:
                    image = kept.get(take := unrendered[labels.frame])
                    folder.put(take.slot, labels, image.read_bytes() if image else None)
                    result.made += 1
                yield
            if fresh:
                pictures = Pictures(scratch, reader, final=settings.render == "final")
                pictures.match_labels(depth_of_field=settings.depth_of_field)
            for take in fresh:

                def load(evaluated: EvaluatedFrame, shot: Shot) -> None:
                    note_unkeyed(evaluated, shot)
                    pictures.load(evaluated, shot)

                pictures.rehearse(take.frame)
                with closing(labeller.each_frame([take.frame], load)) as labelling:
                    for labels in labelling:
                        yield
                        if labels:
                            folder.put(take.slot, labels, self._png(pictures.develop()))
                            result.made += 1
            result.notes += labeller.notes

    def _png(self, picture: np.ndarray) -> bytes:
        channels = 4 if self._scene.render.film_transparent else 3
        return encode_png((picture[..., :channels] * 255 + 0.5).astype(np.uint8))

    def _effect_notes(self) -> list[str]:
        effects = unmatched_effects(self._scene, self._layer)
        cuts = [self._scene.camera, *(marker.camera for marker in self._scene.timeline_markers)]
        cameras = {camera for take in self.takes for camera in ([take.camera] if take.camera else cuts)}
        lenses = (getattr(camera.data, "dof", None) for camera in cameras if camera)
        if not self._settings.depth_of_field and any(lens and lens.use_dof for lens in lenses):
            effects.append("depth of field (--depth-of-field keeps it)")
        return (
            [f"So that they match their labels, the images are without {listed(effects)}."] if effects else []
        )

    def _complete(self, result: Dataset) -> Steps[None]:
        folder = self._folder
        staged, names, images, result.labels = yield from stage_listings(folder)
        with Scratch() as scratch:
            sheet = ContactSheet(scratch, folder.plan.classes, folder.skeleton)
            shown = np.linspace(0, len(names) - 1, min(len(names), MOST_TILES)).round().astype(int)
            for done, record in enumerate(filter(None, (folder.done_record(names[n]) for n in shown))):
                yield Progress("Contact sheet", done, len(shown))
                path = folder.directory / record.slot.image
                picture = read_picture(path, self._scene) if path.is_file() else None
                sheet.add(record.entry, parsed_annotations(folder.lines(record.name)), picture)
            staged[CONTACT_SHEET] = folder.staging / CONTACT_SHEET
            staged[CONTACT_SHEET].write_bytes(encode_png(sheet.pixels()))
        folder.publish(staged)
        result.is_complete, result.train, result.val = True, images["train"], images["val"]
        result.classes, result.keypoints = folder.plan.classes, list(folder.skeleton.names)
        if not result.labels:
            result.notes.append("Nothing is labelled: all is out of the picture, hidden or filtered out.")
        if not result.val:
            result.notes.append(
                "No image is kept for validation, so data.yaml validates on the training images."
            )
