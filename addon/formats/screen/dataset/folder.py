"""A data set's folder, which fills image by image, perhaps from several machines.

An image's record goes in before its files, and its old files go before that. So whenever a run is killed,
each file is known to be ours, and an image is done only if all its files are there. The files that list the
whole set leave before any image changes, and come back when all are done.
"""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from ....core.screen.labels.image import ImageLabels
from ....core.screen.labels.keypoints import Skeleton
from ....errors import OctaviewError, UsageError
from ....files.json_file import encode_object, read_object
from ....files.locks import lock
from ....files.ownership import Standing, fingerprint, refusal, standing
from ....files.staging import lock_path, recover, staging_in, writing
from ...models.digests import digest
from . import coco, yolo
from .records import POSE, SPLITS, Record, Slot, read_lines

ANNOTATIONS, DATA_FILE, CONTACT_SHEET = "annotations.json", "data.yaml", "contact_sheet.png"
SPLIT_ANNOTATIONS = {split: f"annotations_{split}.json" for split in SPLITS}
POSE_DATA_FILE = f"{POSE}/{DATA_FILE}"
_LISTINGS = (ANNOTATIONS, *SPLIT_ANNOTATIONS.values(), DATA_FILE, POSE_DATA_FILE, CONTACT_SHEET)
_RECORDS = ".octaview.dataset"
_REMEDY = "Choose another folder, or allow overwriting (--overwrite)."


@dataclass
class Plan:
    """What all the runs into a folder go by."""

    marks: list[str]  # of the scene, as an `Origin` has them
    scene_stamp: str  # changes with the scene
    label_stamp: str  # and also with the settings
    classes: list[str]  # only ever added to
    listings: dict[str, str | None] = field(default_factory=dict)  # their digests


def read_plan(directory: Path) -> Plan | None:
    with suppress(UsageError, TypeError):
        return Plan(**read_object(directory / _RECORDS / "plan.json"))
    return None


class DatasetFolder:
    """For one run. `image_stamp` stands for all that decides how an image looks."""

    def __init__(
        self, directory: Path, plan: Plan, image_stamp: str, skeleton: Skeleton, *, overwrite: bool
    ) -> None:
        self.directory, self.plan, self.skeleton = directory, plan, skeleton
        self._image_stamp, self._overwrite, self._records = image_stamp, overwrite, directory / _RECORDS

    @contextmanager
    def opened(self, slots: Collection[Slot]) -> Iterator[None]:
        """Take the folder for a data set that has these images, and keep others of the same kind."""
        with ExitStack() as stack:
            with writing(self.directory):
                recover(self._records)
                self.staging = stack.enter_context(staging_in(self._records))
                with lock(lock_path(self._records, "plan")):
                    self._adopt({slot.name for slot in slots})
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against the other shards. `plan` is then up to date."""
        with writing(self.directory), lock(lock_path(self._records, "plan")):
            plan = read_plan(self.directory)
            if not plan or plan.label_stamp != self.plan.label_stamp:
                raise OctaviewError(
                    f"Another run has taken over '{self.directory}'. "
                    "Give all shards the same file and options."
                )
            self.plan = plan
            yield

    def is_done(self, slot: Slot, *, with_image: bool) -> bool:
        record = self._record(slot.name)
        return bool(
            record
            and (record.slot, record.label_stamp) == (slot, self.plan.label_stamp)
            and (record.image_stamp == self._image_stamp or not with_image)
            and record.is_whole(self.directory)
        )

    def kept_image(self, slot: Slot) -> Path | None:
        """An earlier run's image that a new render would only repeat."""
        record = self._record(slot.name)
        if not record or record.image_stamp != self._image_stamp:
            return None
        path = self.directory / record.slot.image
        return path if standing(path, record.files.values()) is Standing.OURS else None

    def make_way(self, slots: Iterable[Slot], *, with_image: bool) -> None:
        """Refuse, before any work, to replace a file that is not ours. Then withdraw the listings."""
        with self.locked():
            for slot in slots:
                self._require(slot.name, [slot.labels, slot.image] if with_image else [slot.labels])
            self._withdraw_listings()

    def put(self, slot: Slot, labels: ImageLabels, image: bytes | None) -> None:
        numbers = self._numbers(labels.known_classes)
        files = {slot.labels: yolo.outline_labels(labels, numbers)}
        entry = {"file_name": slot.image, "split": slot.split, **coco.image_entry(labels)}
        if self.skeleton.names:
            files[f"{POSE}/{slot.labels}"] = yolo.pose_labels(labels, numbers)
        if labels.depths is not None:
            np.save(stream := io.BytesIO(), labels.depths)
            files[slot.depth], entry["depth_file"] = stream.getvalue(), slot.depth
        if image:
            files[slot.image] = image
        contents = {name: fingerprint(data) for name, data in files.items()}
        # Ultralytics finds a label by its image's real path, so the poses need the image under a second name.
        twin = f"{POSE}/{slot.image}" if image and self.skeleton.names else None
        if twin:
            contents[twin] = contents[slot.image]
        record = Record(*slot, self.plan.label_stamp, self._image_stamp if image else "", contents, entry)
        lines = coco.annotation_lines(labels, numbers, self.skeleton)
        with writing(self.directory), lock(lock_path(self._records, slot.name)):
            self._require(slot.name, contents)
            self._remove_files(slot.name)
            self._write(self._record_path(slot.name), record.encoded(lines))
            for name, data in files.items():
                self._write(self.directory / name, data)
            if twin:
                self._link(self.directory / slot.image, self.directory / twin)

    def names(self) -> list[str]:
        """Of all images with a record."""
        return sorted(path.stem for path in self._records.glob("*.record"))

    def done_record(self, name: str) -> Record | None:
        record = self._record(name)
        return record if record and self.is_done(record.slot, with_image=False) else None

    def lines(self, name: str) -> list[str]:
        return read_lines(self._record_path(name))

    def publish(self, listings: Mapping[str, Path]) -> None:
        """Move in these staged files, while `locked`. If none would change, the user's edits to them stay."""
        digests = {name: digest(path) for name, path in listings.items()}
        if digests == self.plan.listings and all((self.directory / name).exists() for name in digests):
            return
        self._withdraw_listings()
        self.plan.listings = digests
        self._save_plan()
        for name in sorted(listings, key=ANNOTATIONS.__eq__):
            (self.directory / name).parent.mkdir(exist_ok=True)
            listings[name].replace(self.directory / name)

    def _adopt(self, names: Collection[str]) -> None:
        earlier, plan = read_plan(self.directory), self.plan
        if earlier and earlier.label_stamp == plan.label_stamp:
            self.plan = earlier
            return
        others = [name for name in self.names() if name not in names]
        if earlier and self.names() and not self._overwrite:
            if earlier.scene_stamp != plan.scene_stamp and not set(earlier.marks) & set(plan.marks):
                raise OctaviewError(f"'{self.directory}' holds the data set of another scene. {_REMEDY}")
            if others:
                raise OctaviewError(
                    f"The scene or the options have changed, and '{self.directory}' holds {len(others):,} "
                    f"earlier image(s) that this run would not make again, such as '{others[0]}'. {_REMEDY}"
                )
        plan.listings = earlier.listings if earlier else {}
        for name in names:
            self._require(name, [])
        self._withdraw_listings()
        for name in others:
            self._remove_files(name)
            self._record_path(name).unlink()
        self._save_plan()

    def _numbers(self, classes: Sequence[str]) -> dict[str, int]:
        if not set(classes) <= set(self.plan.classes):
            with self.locked():
                self.plan.classes += sorted(set(classes).difference(self.plan.classes))
                self._save_plan()
        return {name: number for number, name in enumerate(self.plan.classes)}

    def _require(self, name: str, new_files: Iterable[str]) -> None:
        """That these and the image's old files are ours to replace."""
        record = self._record(name)
        known = record.files if record else {}
        for file in () if self._overwrite else {*known, *new_files}:
            found = standing(self.directory / file, [known[file]] if file in known else [])
            if found.is_theirs:
                raise refusal(self.directory / file, found, _REMEDY)

    def _withdraw_listings(self) -> None:
        names = [
            n for n in _LISTINGS if n != POSE_DATA_FILE or self.skeleton.names or n in self.plan.listings
        ]
        present = [name for name in names if os.path.lexists(self.directory / name)]
        for name in () if self._overwrite else present:
            if name not in self.plan.listings:
                raise refusal(self.directory / name, Standing.FOREIGN, _REMEDY)
            if digest(self.directory / name) != self.plan.listings[name]:
                raise refusal(self.directory / name, Standing.CHANGED, _REMEDY)
        for name in present:
            (self.directory / name).unlink()
        # Ultralytics trusts its cache while the labels' names and sizes are the same.
        for cache in (f"{root}/labels/{split}.cache" for root in (".", POSE) for split in SPLITS if present):
            (self.directory / cache).unlink(missing_ok=True)

    def _remove_files(self, name: str) -> None:
        record = self._record(name)
        for file in record.files if record else ():
            (self.directory / file).unlink(missing_ok=True)

    def _record(self, name: str) -> Record | None:
        return Record.read(self._record_path(name))

    def _record_path(self, name: str) -> Path:
        return self._records / f"{name}.record"

    def _save_plan(self) -> None:
        self._write(self._records / "plan.json", encode_object(asdict(self.plan)))

    def _write(self, path: Path, data: bytes) -> None:
        (self.staging / "next").write_bytes(data)
        self._move_in(path)

    def _link(self, source: Path, path: Path) -> None:
        try:
            (self.staging / "next").hardlink_to(source)
        except OSError:  # as on exFAT and some network drives
            shutil.copyfile(source, self.staging / "next")
        self._move_in(path)

    def _move_in(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.staging / "next").replace(path)
