"""An image's record: what it was made from, the files that are its own, and its annotations."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ....files.ownership import fingerprint, is_intact

Split = Literal["train", "val"]
SPLITS: tuple[Split, ...] = ("train", "val")
POSE = "pose"  # the folder of the data set for poses


class Slot(NamedTuple):
    """An image's place in the data set. Its files are relative to the data set's folder."""

    name: str
    split: Split

    @property
    def image(self) -> str:
        return f"images/{self.split}/{self.name}.png"

    @property
    def labels(self) -> str:
        return f"labels/{self.split}/{self.name}.txt"

    @property
    def depth(self) -> str:
        return f"depth/{self.split}/{self.name}.npy"


@dataclass(frozen=True)
class Record:
    """The first line of its file. The others are `coco.annotation_lines`."""

    name: str
    split: Split
    label_stamp: str
    image_stamp: str  # empty if it has no image
    files: dict[str, str]  # their fingerprints
    entry: dict[str, Any]  # COCO's

    @property
    def slot(self) -> Slot:
        return Slot(self.name, self.split)

    @classmethod
    def read(cls, path: Path) -> Record | None:
        """None if it is missing or damaged."""
        try:
            with path.open("rb") as file:
                record = cls(**json.loads(file.readline()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        # Its files get removed in time, so it may name no others.
        slot = record.slot
        own = {slot.image, slot.labels, slot.depth, f"{POSE}/{slot.image}", f"{POSE}/{slot.labels}"}
        return (
            record if slot.name == path.stem and slot.split in SPLITS and own >= set(record.files) else None
        )

    def encoded(self, lines: Iterable[str]) -> bytes:
        return "".join([json.dumps(asdict(self)), "\n", *lines]).encode()

    def is_whole(self, folder: Path) -> bool:
        """A label file is empty where nothing shows."""
        return all(
            (folder / name).is_file() if content == fingerprint(b"") else is_intact(folder / name)
            for name, content in self.files.items()
        )


def read_lines(path: Path) -> list[str]:
    """A record's annotations."""
    return path.read_text(encoding="ascii").splitlines()[1:]
