"""The files that list a whole data set, from its records. Only one image is in memory at a time."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ....steps import Progress, Steps
from . import coco, yolo
from .folder import ANNOTATIONS, DATA_FILE, POSE_DATA_FILE, SPLIT_ANNOTATIONS, DatasetFolder
from .records import SPLITS, Split


class Listings(NamedTuple):
    staged: dict[str, Path]
    names: Sequence[str]  # of the images in them
    images: Counter[Split]
    labels: int


def stage_listings(folder: DatasetFolder) -> Steps[Listings]:
    """Of all the images that are done."""
    staged = {name: folder.staging / name for name in (ANNOTATIONS, *SPLIT_ANNOTATIONS.values())}
    classes, skeleton, numbering = folder.plan.classes, folder.skeleton, coco.Numbering()
    splits: dict[str, Split] = {}
    with ExitStack() as stack:
        files = {name: stack.enter_context(path.open("wb")) for name, path in staged.items()}
        begun: set[str] = set()

        def add(split: Split, items: str) -> None:
            for name in (ANNOTATIONS, SPLIT_ANNOTATIONS[split]) if items else ():
                files[name].write(("," * (name in begun) + items).encode())
                begun.add(name)

        def add_to_all(text: str) -> None:
            begun.clear()
            for file in files.values():
                file.write(text.encode())

        add_to_all(coco.head(classes, skeleton))
        for record in filter(None, map(folder.done_record, folder.names())):
            splits[record.name] = record.split
            add(record.split, json.dumps({"id": len(splits), **record.entry}))
        add_to_all(coco.AFTER_IMAGES)
        for number, (name, split) in enumerate(splits.items(), 1):
            add(split, numbering.annotations(number, folder.lines(name)))
            yield Progress("Listing", number, len(splits))
        add_to_all(coco.END)
    images = Counter(splits.values())
    used = [split for split in SPLITS if images[split]]
    data_files = {DATA_FILE: yolo.data_file(classes, used)}
    if skeleton.names:
        data_files[POSE_DATA_FILE] = yolo.data_file(classes, used, skeleton)
    for name, data in data_files.items():
        staged[name] = folder.staging / name.replace("/", "_")
        staged[name].write_bytes(data)
    return Listings(staged, list(splits), images, numbering.count)
